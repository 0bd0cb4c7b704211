package witness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"time"
)

const (
	// A short first try leaves requests behind on a stalled node, to take effect after their repeats.
	firstTimeout, longestTimeout = 700 * time.Millisecond, 10 * time.Second
	retryPause                   = 50 * time.Millisecond
	patience                     = 2 * time.Minute
)

// unknown stands for the status of a request whose outcome the client cannot tell.
const unknown = 0

type request struct {
	method    string // POST if empty
	path, key string
	body      any
	nodes     []string // where it may go; any node if empty
}

type object = map[string]any

// try sends a request once. It decodes a success into answer.
func (c *Crowd) try(r request, timeout time.Duration, answer any) (status int) {
	var body []byte
	if r.body != nil {
		body, _ = json.Marshal(r.body) // maps of strings and numbers
	}
	if len(r.nodes) == 0 {
		r.nodes = c.Nodes
	}
	url := r.nodes[rand.IntN(len(r.nodes))] + r.path
	call, _ := http.NewRequest(cmp.Or(r.method, http.MethodPost), url, bytes.NewReader(body))
	call.GetBody = nil // or net/http would repeat it unseen
	call.Header.Set("Authorization", "Bearer "+c.APIKey)
	call.Header.Set("Content-Type", "application/json")
	if r.key != "" {
		call.Header.Set("Idempotency-Key", r.key)
	}
	response, err := (&http.Client{Transport: &c.transport, Timeout: timeout}).Do(call)
	if err != nil {
		return unknown
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch status = response.StatusCode; {
	case err != nil || status == http.StatusServiceUnavailable:
		return unknown
	case status == http.StatusConflict:
	case status >= http.StatusMultipleChoices || json.Unmarshal(text, answer) != nil:
		c.record(func() { c.found.add(OddAnswer, "%s %s: %d %s", r.path, body, status, text) })
	}
	return status
}

// insist repeats a request until it is answered. doubted is whether any try went unanswered.
func (c *Crowd) insist(r request, answer any) (status int, doubted bool) {
	deadline := time.Now().Add(patience)
	for timeout := firstTimeout; time.Now().Before(deadline); timeout = min(timeout*5/4, longestTimeout) {
		if status = c.try(r, timeout, answer); status != unknown {
			c.record(func() { c.totals.Answers++ })
			return status, doubted
		}
		if c.abandoned.Load() {
			return unknown, true
		}
		doubted = true
		c.record(func() { c.totals.Unknown++ })
		time.Sleep(retryPause)
	}
	c.record(func() { c.found.add(Unanswered, "%s %v, repeated for %s", r.path, r.body, patience) })
	return unknown, true
}
