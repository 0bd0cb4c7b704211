package browser

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

const officeMarkup = `<img src=x onerror=alert(1)></b>&amp;`

// office is a console that is signed in, on a server of its own.
type office struct {
	*venue
	*Page
	t       *testing.T
	storage *harness.Storage
}

func inOffice(t *testing.T, test func(o *office), refusals ...string) {
	t.Helper()
	t.Parallel()
	EachLanguage(t, func(t *testing.T, language string) {
		storage := harness.Embedded.New(t)
		node := storage.Serve(t)
		p := New(t, Options{Language: language, Size: Desktop, Refusals: refusals}) // after the server, so that it closes first
		p.Go(node.URL + "/console")
		link := regexp.MustCompile(`#setup=(\w+)`).FindStringSubmatch(node.Stdout())[1]
		Eval[bool](p, fmt.Sprintf(`fetch("/console/api/setup", {method: "POST", headers: {"X-Hongbao-Console": "1"},
			body: JSON.stringify({link: %q, name: "mei", password: "correct horse battery"})}).then(answer => answer.ok)`, link))
		p.Reload()
		p.Wait(".shell")
		test(&office{&venue{Client: node.Client(), t: t, url: node.URL, language: language}, p, t, storage})
	})
}

func (o *office) visit(path string) { Eval[string](o.Page, "location.hash = "+Quote("#/"+path)) }

// atBothSizes checks a screen on a desktop and on a phone, and that no markup became an element.
func atBothSizes(p *Page, name string) {
	p.t.Helper()
	if Eval[bool](p, `document.querySelector('img[src="x"]') !== null`) {
		p.t.Errorf("screen %s shows markup as an element", name)
	}
	p.Screen(name)
	p.Resize(Phone)
	p.Screen(name)
	p.Resize(Desktop)
}

func (o *office) screens(name string) {
	o.t.Helper()
	atBothSizes(o.Page, "console-"+name)
}

// choose picks an option of a select, or sets a date, whose pickers are outside the page.
func (o *office) choose(selector, value string) {
	o.t.Helper()
	o.Wait(selector)
	Eval[bool](o.Page, fmt.Sprintf(`(e => (e.value = %s, e.dispatchEvent(new Event("input"))))(document.querySelector(%s))`, Quote(value), Quote(selector)))
}

func (o *office) saved() client.Settings {
	o.t.Helper()
	settings, err := o.Settings(o.t.Context())
	testenv.Require(o.t, err)
	return settings
}

func TestConsoleShowsAUsersWalletHistoryAndYear(t *testing.T) {
	inOffice(t, func(o *office) {
		user := o.say("Alex", "李想")
		o.ok(o.Deposit(o.t.Context(), client.Transfer{UserID: user, Amount: 100_000, Reference: "pay-1001"}))
		o.grab(o.packet(client.SendRequest{Amount: 8888, Count: 1, Message: o.say("Happy New Year", "新春快乐")}), user)
		o.ok(o.Cancel(o.t.Context(), o.packet(client.SendRequest{SenderID: user, Amount: 2000, Count: 5})))
		o.grab(o.packet(client.SendRequest{SenderID: officeMarkup, Amount: 29, Count: 1, Message: officeMarkup}), officeMarkup)

		o.visit("users")
		o.Wait(".lookup")
		o.screens("users")
		o.Type("[name=user]", " "+user+" ")
		o.Click(".lookup .primary")
		o.WaitText(".wallet", "¥1,108.88")
		o.WaitText(".figures > :first-child", "¥88.88")
		o.WaitText("tbody tr:first-child", "+¥20.00")
		o.screens("user")

		o.Type("[name=user]", officeMarkup)
		o.Click(".lookup .primary")
		o.WaitText(".wallet h2", officeMarkup)
		o.WaitText(".figures", "¥0.29") // until then, what is below it moves
		o.Click("[name=claims]")
		o.WaitText("tbody td:nth-child(1)", officeMarkup)
		o.WaitText("tbody td:nth-child(2)", officeMarkup)
		o.screens("user-markup")

		o.ok(o.PutSettings(o.t.Context(), client.Settings{History: new(false)}))
		o.visit("users/nobody")
		o.WaitText(".wallet", "¥0.00")
		o.Until(`document.querySelectorAll("[role=alert] .empty").length === 2`)
		o.screens("user-failed")
	}, "503")
}

func TestConsoleShowsStatementsAndAuditsTheBooks(t *testing.T) {
	inOffice(t, func(o *office) {
		offer := client.SendRequest{SenderID: officeMarkup, Amount: 100_000, Count: 4, Split: "equal", Campaign: o.say("new-year", "春节活动")}
		o.grab(o.packet(offer), "bob", "carol", "dave")
		o.ok(o.Cancel(o.t.Context(), o.packet(offer)))
		o.packet(client.SendRequest{Amount: 500, Count: 1, Campaign: officeMarkup})

		show := func(campaign string) {
			o.Type("[name=campaign]", campaign)
			o.Click(".lookup .primary")
		}
		o.visit("statements")
		o.choose("[name=date]", "2020-01-01")
		show(offer.Campaign)
		o.Until(`location.hash.includes("2020") && document.querySelector("main .empty")`)
		o.screens("statement-empty")
		o.choose("[name=date]", "")
		show(offer.Campaign)
		for i, amount := range []string{"¥2,000.00", "¥750.00", "¥1,000.00", "¥250.00"} {
			o.WaitText(fmt.Sprintf(".figures > :nth-child(%d)", i+1), amount)
		}
		o.screens("statement")
		lines := Eval[string](o.Page, `fetch(document.querySelector("a[download]").href).then(answer => answer.text())`)
		if strings.Count(lines, "\n") != 7 || !strings.Contains(lines, ",carol,25000,250.00,") {
			o.t.Errorf("the download is:\n%s", lines)
		}
		show(officeMarkup)
		o.WaitText(".card h2", officeMarkup)

		o.visit("audit")
		o.Wait("[name=audit]")
		o.screens("audit-idle")
		o.Click("[name=audit]")
		o.Wait(".notice.good")
		o.WaitText("tbody", "¥2,005.00")
		o.screens("audit")
		o.storage.AlterLedger(o.t, "UPDATE hb_wallets SET balance = balance + 1 WHERE user_id = '"+officeMarkup+"'")
		o.Click("[name=audit]")
		o.WaitText(".findings", officeMarkup)
		o.screens("audit-findings")
	})
}

func TestConsoleSavesSettingsWithoutOverwritingAnotherChange(t *testing.T) {
	inOffice(t, func(o *office) {
		const largest = `[name="CNY.max_packet_amount"]`
		o.visit("settings")
		o.Click("[name=sending]")
		o.Type("[name=user_rate]", "３０")
		o.Type(largest, "1,5")
		o.Wait(largest + "[aria-invalid=true]")
		o.Wait(".save-bar .primary:disabled")
		o.screens("settings-invalid")
		o.Type(largest, "￥1,000.29")

		o.ok(o.PutSettings(o.t.Context(), client.Settings{IPRate: new(77), DenyUsers: []string{officeMarkup}}))
		o.Click(".save-bar .primary")
		o.WaitText("dialog", "¥1,000.29")
		o.screens("settings-confirm")
		o.Click("[name=confirm]")
		o.Wait("main > .notice.bad")
		if !*o.saved().Sending {
			o.t.Error("a change was saved over one that the operator had not seen")
		}

		o.Click(".save-bar .primary")
		o.Click("[name=confirm]")
		o.Wait(".notice.good")
		o.screens("settings")
		if got := o.saved(); *got.Sending || *got.UserRate != 30 || *got.IPRate != 77 || got.SendLimits["CNY"].MaxPacketAmount != 100_029 {
			o.t.Errorf("got %+v", got)
		}

		o.visit("log")
		o.WaitText("tbody tr:nth-child(1)", "user_rate: 20 to 30")
		o.WaitText("tbody tr:nth-child(1)", "mei")
		o.WaitText("tbody tr:nth-child(2)", officeMarkup)
		o.screens("log")
	}, "409")
}
