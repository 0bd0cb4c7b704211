package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	firstBackoff   = 50 * time.Millisecond
	longestBackoff = 2 * time.Second
	// A server that asks for a longer pause than this gets no repeat: the caller decides.
	longestRetryAfter = 30 * time.Second
	maxAnswerBytes    = 64 << 20
)

type request struct {
	method         string
	path           string
	query          url.Values
	body           any
	idempotencyKey string
}

func keyOrRandom(key string) string {
	return cmp.Or(key, rand.Text())
}

// call sends r, and decodes its JSON answer.
func call[Answer any](ctx context.Context, c *Client, r request) (answer Answer, err error) {
	var body []byte
	err = c.repeat(ctx, r, func(resp *http.Response) (err error) {
		defer resp.Body.Close()
		body, err = io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes))
		return err
	})
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return answer, fmt.Errorf("read the answer to %s %s: %w", r.method, r.path, err)
	}
	return answer, nil
}

// repeat sends r until its outcome is known or the repeats run out. accept takes over a 2xx answer.
func (c *Client) repeat(ctx context.Context, r request, accept func(*http.Response) error) error {
	req, err := c.build(ctx, r)
	if err != nil {
		return err
	}
	backoff := firstBackoff
	for repeats := 0; ; repeats++ {
		retryAfter, err := c.attempt(req, accept)
		if err == nil || repeats >= c.retries || !outcomeUnknown(err) || retryAfter > longestRetryAfter {
			return err
		}
		// Jitter keeps a crowd that was refused together from coming back together.
		pause := retryAfter + backoff/2 + mathrand.N(backoff/2) //nolint:gosec // Jitter is no secret.
		select {
		case <-time.After(pause):
			backoff = min(2*backoff, longestBackoff)
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		}
	}
}

func (c *Client) build(ctx context.Context, r request) (*http.Request, error) {
	var body []byte
	if r.body != nil {
		var err error
		if body, err = json.Marshal(r.body); err != nil {
			return nil, fmt.Errorf("encode %s %s: %w", r.method, r.path, err)
		}
	}
	req, err := http.NewRequestWithContext(ctx, r.method, c.baseURL+r.path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = r.query.Encode()
	req.Header.Set("Authorization", "Bearer "+c.credential)
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if r.idempotencyKey != "" {
		req.Header.Set("Idempotency-Key", r.idempotencyKey)
	}
	return req, nil
}

func (c *Client) attempt(template *http.Request, accept func(*http.Response) error) (retryAfter time.Duration, err error) {
	req := template.Clone(template.Context())
	if req.Body, err = template.GetBody(); err != nil {
		return 0, err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return 0, err
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return 0, accept(resp)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes))
	if err != nil {
		return 0, err
	}
	return parseRetryAfter(resp.Header.Get("Retry-After")), parseProblem(resp.StatusCode, body)
}

func outcomeUnknown(err error) bool {
	problem, answered := errors.AsType[*Error](err)
	return !answered || problem.Status == http.StatusServiceUnavailable
}

func parseRetryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
