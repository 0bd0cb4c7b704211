package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	dialTimeout    = 5 * time.Second
	maxAnswerBytes = 1 << 20
)

var (
	errUnreadable = errors.New("the answer is not HTTP with a Content-Length of at most 1 MB")
	errShed       = errors.New("HTTP 503")
)

// conn is a keep-alive HTTP/1.1 connection that can only GET and POST. The generator shares its
// cores with the server, and a general client would cost as much as the work it measures.
type conn struct {
	address  string
	headers  string // from the end of the path to the last header that never changes
	deadline time.Time
	socket   net.Conn
	out, in  []byte
	used     int // bytes of in that belong to the last answer
}

func fixedHeaders(host, credential string) string {
	return " HTTP/1.1\r\nHost: " + host + "\r\nAuthorization: Bearer " + credential + "\r\nContent-Type: application/json"
}

func (c *conn) dial(ctx context.Context) (err error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	if c.socket, err = dialer.DialContext(ctx, "tcp", c.address); err != nil {
		return err
	}
	return c.socket.SetDeadline(c.deadline)
}

// setDeadline bounds the whole run at once, which is cheaper than a timer for each request.
func (c *conn) setDeadline(deadline time.Time) {
	c.deadline = deadline
	_ = c.socket.SetDeadline(deadline) // A broken socket shows at the next write.
}

func (c *conn) close() {
	if c.socket != nil {
		_ = c.socket.Close()
		c.socket, c.in, c.used = nil, c.in[:0], 0
	}
}

// post returns the body of a 2xx answer, which is valid until the next call.
func (c *conn) post(ctx context.Context, path string, idempotencyKey, body []byte) ([]byte, error) {
	c.queue(path, c.headers, idempotencyKey, body)
	return c.exchange(ctx)
}

// get is like post.
func (c *conn) get(ctx context.Context, path string) ([]byte, error) {
	c.out = append(append(append(append(c.out, "GET "...), path...), c.headers...), "\r\n\r\n"...)
	return c.exchange(ctx)
}

// queue adds a request to those that the next flush sends.
func (c *conn) queue(path, headers string, idempotencyKey, body []byte) {
	c.out = append(append(append(c.out, "POST "...), path...), headers...)
	if idempotencyKey != nil {
		c.out = append(append(c.out, "\r\nIdempotency-Key: "...), idempotencyKey...)
	}
	c.out = strconv.AppendInt(append(c.out, "\r\nContent-Length: "...), int64(len(body)), 10)
	c.out = append(append(c.out, "\r\n\r\n"...), body...)
}

func (c *conn) flush() error {
	_, err := c.socket.Write(c.out)
	c.out = c.out[:0]
	return err
}

// exchange sends the one request that is queued, and reads its answer.
func (c *conn) exchange(ctx context.Context) ([]byte, error) {
	if c.socket == nil {
		if err := c.dial(ctx); err != nil {
			c.out = c.out[:0]
			return nil, err
		}
	}
	var head, answer []byte
	err := c.flush()
	if err == nil {
		head, answer, err = c.receive()
	}
	if err != nil || bytes.Contains(head, []byte("Connection: close")) {
		c.close()
	}
	if err != nil {
		return nil, err
	}
	return answer, checkStatus(head, answer)
}

// receive reads the next answer, and keeps whatever came behind it.
func (c *conn) receive() (head, body []byte, err error) {
	c.in, c.used = c.in[:copy(c.in, c.in[c.used:])], 0
	for len(c.in) <= maxAnswerBytes {
		if head, body, whole := bytes.Cut(c.in, []byte("\r\n\r\n")); whole {
			length, found := numberAfter(head, "Content-Length: ")
			if !found {
				break
			}
			if len(body) >= int(length) {
				c.used = len(c.in) - len(body) + int(length)
				return head, body[:length], nil
			}
		}
		c.in = slices.Grow(c.in, 1024)
		n, err := c.socket.Read(c.in[len(c.in):cap(c.in)])
		if err != nil {
			return nil, nil, err
		}
		c.in = c.in[:len(c.in)+n]
	}
	return nil, nil, errUnreadable
}

func checkStatus(head, body []byte) error {
	switch status, _ := numberAfter(head, " "); {
	case status == http.StatusServiceUnavailable:
		return fmt.Errorf("%w: %s", errShed, bytes.TrimSpace(body))
	case status < http.StatusOK || status >= http.StatusMultipleChoices:
		return fmt.Errorf("HTTP %d: %s", status, bytes.TrimSpace(body))
	}
	return nil
}
