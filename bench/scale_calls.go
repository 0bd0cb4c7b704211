package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	mathrand "math/rand/v2"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"hongbao/client"
)

const (
	consoleAPI       = "/console/api"
	crowdConnections = 256
)

// A request is written with a {name} for each of the trial's names.
type request struct {
	line  string // the method and the path
	body  string
	token string // instead of the API key
	// cookie, if set, is used instead of the trial's login, and gets any new one.
	cookie *string
}

func get(path string) request        { return request{line: "GET " + path} }
func post(path, body string) request { return request{line: "POST " + path, body: body} }

func (r request) viaConsole() request {
	r.line = strings.Replace(r.line, " ", " "+consoleAPI, 1)
	return r
}

var placeholder = regexp.MustCompile(`\{[a-z_]+\}`)

func (t *trial) expand(r request) request {
	replace := func(text string, escape func(string) string) string {
		return placeholder.ReplaceAllStringFunc(text, func(name string) string {
			value, known := t.names[strings.Trim(name, "{}")]
			t.require(known, "nothing is called %s", name)
			return escape(value)
		})
	}
	r.line, r.body = replace(r.line, url.PathEscape), replace(r.body, strings.Clone)
	return r
}

// call sends a request that must succeed, and decodes its answer unless that is nil.
func (t *trial) call(r request, answer any) { t.callExpanded(t.expand(r), answer) }

func (t *trial) callExpanded(r request, answer any) {
	if !t.ok() {
		return
	}
	out, in := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(out)
	defer fasthttp.ReleaseResponse(in)
	method, path, _ := strings.Cut(r.line, " ")
	out.Header.SetMethod(method)
	out.SetRequestURI(t.url + path)
	out.SetBodyString(r.body)
	out.Header.SetContentType("application/json")
	out.Header.Set("Idempotency-Key", rand.Text())
	// The guards stay on, and each request comes from an address of its own.
	out.Header.Set("X-Forwarded-For", fmt.Sprintf("10.%d.%d.%d", mathrand.N(256), mathrand.N(256), mathrand.N(256)))
	cookie := cmp.Or(r.cookie, &t.cookie)
	if strings.HasPrefix(path, consoleAPI) {
		out.Header.Set("X-Hongbao-Console", "1")
		out.Header.Set("Cookie", *cookie)
	} else {
		out.Header.Set("Authorization", "Bearer "+cmp.Or(r.token, t.apiKey))
	}
	t.check(t.http.Do(out, in))
	if in.StatusCode() >= fasthttp.StatusMultipleChoices {
		t.fail(fmt.Errorf("%s answered %s", r.line, in.Body()))
	}
	if r.cookie != nil {
		*cookie, _, _ = strings.Cut(string(in.Header.Peek("Set-Cookie")), ";")
	}
	if answer != nil {
		t.check(json.Unmarshal(in.Body(), answer))
	}
}

// inCrowd does the numbers below count, many at a time.
func (t *trial) inCrowd(count, connections int, do func(n int)) {
	var next atomic.Int64
	var crowd sync.WaitGroup
	for range connections {
		crowd.Go(func() {
			for n := int(next.Add(1)) - 1; n < count && t.ok(); n = int(next.Add(1)) - 1 {
				do(n)
			}
		})
	}
	crowd.Wait()
}

func itoa(n int) string { return strconv.Itoa(n) }

func (t *trial) encode(value any) string {
	text, err := json.Marshal(value)
	t.check(err)
	return string(text)
}

// offer is the body of a send. more is further fields, each after a comma.
func offer(sender string, shares int, more string) string {
	return fmt.Sprintf(`{"sender_id":%q,"amount":%d,"count":%d,"message":"恭喜发财，大吉大利"%s}`, sender, 100*shares, shares, more)
}

// create makes so many packets or rains, and returns their ids.
func (t *trial) create(count int, r request) []string {
	ids, r := make([]string, count), t.expand(r)
	t.inCrowd(count, min(count, crowdConnections), func(n int) {
		var made struct{ ID string }
		t.callExpanded(r, &made)
		ids[n] = made.ID
	})
	return ids
}

func (t *trial) send(shares int, more string) string {
	return t.create(1, post("/v1/packets", offer("{merchant}", shares, more)))[0]
}

// win makes a grab that must win. With a token, the user is empty.
func (t *trial) win(id, user, token string) {
	r := post("/v1/packets/"+id+"/grab", `{"user_id":"`+user+`"}`)
	if r.token = token; token != "" {
		r.body = "{}"
	}
	var result struct{ Outcome string }
	t.callExpanded(r, &result)
	t.require(result.Outcome == client.Won, "a grab was answered %s", result.Outcome)
}

// winInBatches makes so many grabs, which must all win, and waits for their settlement.
func (t *trial) winInBatches(count int, grab func(n int) client.GrabRequest) {
	const batchSize, connections = 500, 4
	t.inCrowd((count+batchSize-1)/batchSize, connections, func(batch int) {
		t.winBatch(min(batchSize, count-batch*batchSize), func(n int) client.GrabRequest { return grab(batch*batchSize + n) })
	})
	t.awaitSettlement()
}

func (t *trial) winBatch(count int, grab func(n int) client.GrabRequest) {
	grabs := make([]client.GrabRequest, count)
	for n := range grabs {
		grabs[n] = grab(n)
	}
	var answer struct{ Results []client.Result }
	t.callExpanded(post("/v1/grabs", t.encode(map[string]any{"grabs": grabs})), &answer)
	for _, result := range answer.Results {
		t.require(result.Holds(), "a grab was answered %s", result.Outcome)
	}
}

func (t *trial) awaitSettlement() {
	for ; t.ok(); time.Sleep(10 * time.Millisecond) {
		metrics, err := t.scrape(t.ctx)
		t.check(err)
		t.scrapes++
		if wins, known := metrics["hongbao_unwritten_wins"]; known && wins == 0 {
			return
		}
	}
}

func (t *trial) setUpOperator(name, link string) (cookie string) {
	r := post("/setup", fmt.Sprintf(`{"link":%q,"name":%q,"password":"{password}"}`, link, name)).viaConsole()
	r.cookie = &cookie
	t.call(r, nil)
	return cookie
}

// signUp makes the operator, and fills the wallets that send.
func (t *trial) signUp() {
	t.cookie = t.setUpOperator("bench", t.setUpToken)
	for _, sender := range []string{"{merchant}", "{regular}", "campaigns"} {
		t.call(post("/v1/wallets/"+sender+"/deposits", `{"amount":1000000000000000}`), nil)
	}
}

// route is a case that times one request.
func route(name string, p promise, r request) scaleCase {
	return scaleCase{name: name, promise: p, run: func(t *trial) {
		if p == linear {
			t.restart()
		}
		expanded := t.expand(r)
		t.watchTypical(func(int) { t.callExpanded(expanded, nil) })
	}}
}

// routeOnNew is a case that times a request on packets or rains that are made for it. It calls each {new}.
func routeOnNew(name string, creation, r request) scaleCase {
	return scaleCase{name: name, run: func(t *trial) {
		ids := t.create(mostRepeats, creation)
		t.watchTypical(func(repeat int) {
			t.names["new"] = ids[repeat]
			t.call(r, nil)
		})
	}}
}
