package browser

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// steer presses pause, resume or cancel, and confirms it.
func (o *office) steer(verb string) {
	o.t.Helper()
	o.Click(named(verb))
	o.Click(confirmButton)
	o.Until(`!document.querySelector("dialog")`)
}

func (o *office) wantRain(id, state string) client.Packet {
	o.t.Helper()
	rain, err := o.Rain(o.t.Context(), id, "")
	if err != nil || rain.State != state {
		o.t.Fatalf("the rain is %q (%v), want %s", rain.State, err, state)
	}
	return rain
}

// download clicks a link, and returns the file that the browser saves.
func (o *office) download(selector string) string {
	o.t.Helper()
	folder := o.t.TempDir()
	o.Call("Page.setDownloadBehavior", map[string]any{"behavior": "allow", "downloadPath": folder}, nil)
	o.Click(selector)
	var content []byte
	testenv.Eventually(o.t, "the file is saved", func() bool {
		if files, _ := filepath.Glob(filepath.Join(folder, "*.csv")); len(files) == 1 {
			content, _ = os.ReadFile(files[0])
		}
		return len(content) > 0
	})
	return string(content)
}

func (o *office) setUp(link string) {
	o.t.Helper()
	o.Go(link)
	o.fill("name", "mei", "password", "correct horse battery", "repeated", "correct horse")
	o.Click(submitButton)
	o.WaitText(".field-error", o.say("differ", "不一致"))
	o.screens("set-up")
	o.fill("repeated", "correct horse battery")
	o.Click(submitButton)
	o.Wait(".shell")
	o.Until(`!location.href.includes("setup")`)
}

func TestConsoleRunsARainFromSetUpToStatement(t *testing.T) {
	t.Parallel()
	EachLanguage(t, func(t *testing.T, language string) {
		p := New(t, Options{Language: language, Size: Desktop})
		storage := harness.Embedded.New(t)
		node := storage.Serve(t)
		o := &office{&venue{Client: node.Client(), t: t, url: node.URL, language: language}, p, t, storage}
		link := regexp.MustCompile(`(http://\S+#setup=\w+)\s`)
		testenv.Eventually(t, "the set-up link is printed", func() bool { return link.MatchString(node.Stdout()) })
		o.setUp(link.FindStringSubmatch(node.Stdout())[1])
		o.fund(new("campaigns"), 100_000_000)

		o.Click(`nav [href="#/rains"]`)
		o.Wait(".empty")
		o.screens("rains-empty")
		o.Click(`.empty [href="#/rains/new"]`)
		o.Wait("form.order") // the list has a campaign field too
		campaign := o.say("New Year's Eve", "除夕红包雨")
		o.fill("campaign", campaign, "amount-0", "100,000", "count-0", "100000", "maxAmount", "8.88", "players", "300,000")
		o.WaitText(".chance", "2.38%") // the example of docs/rain.md
		o.Wait(".histogram")
		o.WaitText(".balance", "¥1,000,000.00")
		o.screens("rain-form")
		o.fill("duration", "1000", "drops", "1000", "chance", "100", "amount-0", "1,000.50", "count-0", "1000")
		o.Click(named("add-round"))
		second := time.Now().Add(48 * time.Hour).Truncate(time.Minute)
		o.choose(named("opensAt-1"), second.In(time.FixedZone("Shanghai", 8*3600)).Format("2006-01-02T15:04"))
		o.Click(submitButton)
		o.WaitText(".total", "¥2,001.00人民币贰仟零壹元整")
		o.screens("rain-review")
		o.Click(confirmButton)
		o.Until(`document.querySelectorAll(".sent img")[1]?.naturalWidth`)
		o.screens("rain-sent")
		ids := Eval[[]string](p, `[...document.querySelectorAll("[name=link]")].map(field => field.value.replace(location.origin + "/r/", ""))`)
		if later := o.wantRain(ids[1], "scheduled"); !later.OpensAt.Equal(second) {
			t.Errorf("the second round opens at %s, want %s", later.OpensAt, second)
		}
		testenv.Eventually(t, "bob wins", func() bool {
			drop := int(time.Since(o.wantRain(ids[0], "open").OpensAt)/time.Second) - 1 // one falls each second
			result, err := o.Catch(t.Context(), client.CatchRequest{RainID: ids[0], UserID: "bob", Drop: max(drop, 0)})
			return err == nil && result.Holds()
		})

		o.Click(".sent .card-head a")
		o.WaitText(".table", "bob")
		o.Wait(".chart canvas")
		o.screens("rain")
		for _, step := range [][2]string{{"pause", "paused"}, {"resume", "open"}, {"cancel", "cancelled"}} {
			o.steer(step[0])
			o.wantRain(ids[0], step[1])
		}
		o.WaitText(".lead", o.say("Cancelled", "已取消"))
		o.Click(`.facts [href^="#/campaigns/"]`)
		o.Wait(named("statement"))
		o.Click(named("cancel"))
		o.Wait(confirmButton)
		o.screens("campaign-cancel")
		o.Click(confirmButton)
		o.Wait(".lead .badge.good")
		o.wantRain(ids[1], "cancelled")
		o.screens("campaign")
		lines := o.download(named("statement"))
		if strings.Count(lines, ",send,") != 2 || strings.Count(lines, ",refund,") != 2 || strings.Count(lines, ",bob,") != 1 {
			t.Errorf("the statement is:\n%s", lines)
		}
		storage.CheckBooks(t)
	})
}

func TestConsoleShowsMarkupAsText(t *testing.T) {
	inOffice(t, func(o *office) {
		const campaign = markup + "?#%"
		id := o.packet(client.SendRequest{
			SenderID: markup, Amount: 8800, Count: 2, Message: markup, Campaign: campaign,
			Metadata: json.RawMessage(`{"note":"` + markup + `"}`),
		})
		o.grab(id, markup, "bob")
		o.visit("packets")
		o.WaitText(".packet-heading a", markup)
		o.WaitText(".packet-heading small", markup+" · "+campaign)
		o.screens("packets")
		o.Click(".packet-heading a")
		for _, place := range []string{"h1", ".facts a", ".facts pre", ".table a"} {
			o.WaitText(place, markup)
		}
		o.screens("packet")
		o.visit("campaigns")
		o.WaitText(`.table [href^="#/campaigns/"]`, campaign)
		o.screens("campaigns")
		o.Click(".table a")
		o.WaitText("h1", campaign)
		o.WaitText(".figures", "¥88.00")
		o.screens("campaign-markup")
		o.visit("packets/missing")
		o.Wait("[role=alert] .empty")
		o.screens("packet-missing")
	}, "404")
}

func TestConsoleAsksForALoginAndKeepsTheFormWhenOneExpires(t *testing.T) {
	inOffice(t, func(o *office) {
		o.fund(new("campaigns"), 8800)
		o.visit("packets/new")
		o.fill("amount-0", "88", "count-0", "8")
		o.Wait(".histogram")
		o.Click(submitButton)
		o.Wait(confirmButton)
		o.Call("Network.clearBrowserCookies", nil, nil)
		Eval[bool](o.Page, `document.querySelector("dialog [name=confirm]").click(), true`) // a refresh may have met the expiry first
		o.WaitText(".gate .notice", o.say("expired", "已过期"))
		o.screens("expired")
		o.signIn("wrong password")
		o.WaitText(".gate .notice", o.say("is wrong", "密码错误"))
		o.signIn("correct horse battery")
		o.WaitText(".sum", "¥88.00")

		o.Resize(Phone)
		o.Click(named("menu"))
		o.Screen("console-menu")
		o.Click(named("sign-out"))
		o.Wait(".gate form")
		o.Click(named("language"))
		o.WaitText(".gate h1", o.say("登录", "Sign in"))
		o.Click(named("language"))
		o.WaitText(".gate h1", o.say("Sign in", "登录"))
		o.Resize(Desktop)
		o.screens("sign-in")
	}, "401")
}

// twoNodes answers in turn as a node that has counted much and one that has counted little. Each has 50 grabs a second.
func twoNodes() spoiler {
	var polls atomic.Int64
	start := time.Now()
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		poll := polls.Add(1)
		count := poll%2*1_000_000 + poll*100
		_, _ = fmt.Fprintf(w, `{"node":"N%d","time":%q,"grabs":{"won":%d,"missed":%d},"requests":%d,"latency_bounds":[0.01,0.02],"latency_counts":[0,%[5]d],
			"stores":{"ledger":true,"journal":true,"redis":false},"backlog_wins":7,"backlog_seconds":1.5,"frozen_packets":2,"held":true,
			"sinks":[{"name":"webhook","attended":true,"backlog":12,"oldest_at":%[2]q,"failures":3,"last_error":"status 502"}]}`,
			poll%2, start.Add(time.Duration(poll)*2*time.Second).Format(time.RFC3339), count/5, count-count/5, count)
	}
}

func TestConsoleOverviewKeepsNodesApartAndRestsWhileHidden(t *testing.T) {
	inOffice(t, func(o *office) {
		o.grab(o.packet(client.SendRequest{Amount: 800, Count: 8}), "ann", "bob", "cai")
		o.WaitText(".figures", o.say("3 on this node", "累计 3"))
		o.screens("overview")

		network := o.behindBadNetwork()
		answer, release := twoNodes(), make(chan struct{})
		network.set("/stats", func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			select {
			case <-release:
				answer(w, r, server)
			case <-r.Context().Done():
			}
		})
		o.reopen("")
		o.Wait(".shell .skeleton")
		o.screens("overview-loading")
		close(release)
		o.Until(`[...document.querySelectorAll(".figures dd")].map(figure => figure.firstChild.data).join() === "50,10,20 ms,7"`)
		o.WaitText(".facts", "status 502")
		if notices := o.Count(".notice"); notices != 2 {
			o.t.Errorf("%d notices, want those of the store and the frozen packets", notices)
		}
		o.screens("overview-trouble")

		// The page reads document.hidden when a poll is due, so the first look marks a poll that it skipped.
		asked := Eval[int](o.Page, `new Promise(resolve => Object.defineProperty(document, "hidden", {configurable: true, get() {
			const real = fetch;
			globalThis.polls = 0;
			globalThis.fetch = (...request) => (polls++, real(...request));
			setTimeout(() => resolve(polls));
			return true;
		}}))`)
		if asked != 0 {
			o.t.Errorf("a hidden page polled %d times", asked)
		}
		Eval[bool](o.Page, `delete document.hidden, document.dispatchEvent(new Event("visibilitychange"))`)
		o.Until("polls > 0")
		network.set("/stats", loseAnswer)
		o.WaitText(".notice", o.say("unavailable", "暂时不可用"))
	}, "net::ERR")
}
