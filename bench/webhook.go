package main

import (
	"bytes"
	"encoding/base64"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// webhook verifies every delivery, and counts the claims in it.
type webhook struct {
	*httptest.Server
	claims atomic.Int64
}

// startWebhook shows each delivery to visit.
func startWebhook(key []byte, visit func(delivery []byte) error) *webhook {
	verifier, _ := standardwebhooks.NewWebhookRaw(key)
	hook := &webhook{}
	hook.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := bytes.NewBuffer(make([]byte, 0, r.ContentLength+bytes.MinRead))
		_, err := body.ReadFrom(r.Body)
		if err != nil || verifier.Verify(body.Bytes(), r.Header) != nil || visit(body.Bytes()) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		hook.claims.Add(int64(bytes.Count(body.Bytes(), []byte(`"claim.created"`))))
	}))
	return hook
}

func (w *webhook) awaitClaims(count int) error {
	for started := time.Now(); w.claims.Load() < int64(count); time.Sleep(10 * time.Millisecond) {
		if time.Since(started) > time.Minute {
			return errors.New("the webhook did not get every claim")
		}
	}
	return nil
}

func webhookArgs(url string, key []byte) []string {
	return []string{"--webhook-url", url, "--webhook-secret", "whsec_" + base64.StdEncoding.EncodeToString(key)}
}
