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

var errUnreadable = errors.New("the answer is not HTTP with a Content-Length of at most 1 MB")

// conn is a keep-alive HTTP/1.1 connection that can only POST. The generator shares its
// cores with the server, and a general client would cost as much as the work it measures.
type conn struct {
	address  string
	headers  string // from the end of the path to the last header that never changes
	deadline time.Time
	socket   net.Conn
	out, in  []byte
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
		c.socket = nil
	}
}

// post returns the body of a 2xx answer, which is valid until the next call.
func (c *conn) post(ctx context.Context, path string, idempotencyKey, body []byte) ([]byte, error) {
	if c.socket == nil {
		if err := c.dial(ctx); err != nil {
			return nil, err
		}
	}
	out := append(append(append(c.out[:0], "POST "...), path...), c.headers...)
	if idempotencyKey != nil {
		out = append(append(out, "\r\nIdempotency-Key: "...), idempotencyKey...)
	}
	out = strconv.AppendInt(append(out, "\r\nContent-Length: "...), int64(len(body)), 10)
	c.out = append(append(out, "\r\n\r\n"...), body...)

	head, answer, err := c.exchange()
	if err != nil {
		c.close()
		return nil, err
	}
	if bytes.Contains(head, []byte("Connection: close")) {
		c.close()
	}
	if status, _ := numberAfter(head, " "); status < http.StatusOK || status >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("HTTP %d: %s", status, bytes.TrimSpace(answer))
	}
	return answer, nil
}

func (c *conn) exchange() (head, body []byte, err error) {
	if _, err := c.socket.Write(c.out); err != nil {
		return nil, nil, err
	}
	for c.in = c.in[:0]; len(c.in) <= maxAnswerBytes; {
		c.in = slices.Grow(c.in, 1024)
		n, err := c.socket.Read(c.in[len(c.in):cap(c.in)])
		if err != nil {
			return nil, nil, err
		}
		c.in = c.in[:len(c.in)+n]
		head, body, whole := bytes.Cut(c.in, []byte("\r\n\r\n"))
		if !whole {
			continue
		}
		length, found := numberAfter(head, "Content-Length: ")
		if !found {
			break
		}
		if len(body) >= int(length) {
			return head, body, nil
		}
	}
	return nil, nil, errUnreadable
}
