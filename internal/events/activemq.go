package events

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// maxIdle is how long a connection may have been unused. Artemis closes one that is silent for a minute.
const maxIdle = 30 * time.Second

// ActiveMQ sends persistent text messages over STOMP, a transaction for each batch, and waits for its receipt.
type ActiveMQ struct {
	address *url.URL
	name    string
	isTopic bool

	connection net.Conn
	frames     *bufio.ReadWriter
	isArtemis  bool
	usedAt     time.Time
}

// NewActiveMQ takes stomp:// or stomp+ssl://user:password@host:port/queue. The path may also be /queue/name or /topic/name.
func NewActiveMQ(address string) (*ActiveMQ, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "stomp" && u.Scheme != "tcp" && u.Scheme != "stomp+ssl" ||
		strings.ContainsAny(u.Path, ":\\\r\n\x00") {
		return nil, errors.New("--activemq-url: must look like stomp://user:password@host:61613/queue-name, on the broker's STOMP port")
	}
	name, isTopic := strings.CutPrefix(u.Path, "/topic/")
	if !isTopic {
		name = strings.TrimPrefix(strings.TrimPrefix(name, "/queue/"), "/")
	}
	return &ActiveMQ{address: u, name: cmp.Or(name, defaultDestination), isTopic: isTopic}, nil
}

// Send implements Sink.
func (a *ActiveMQ) Send(ctx context.Context, messages []Message) (_ int, err error) {
	if time.Since(a.usedAt) > maxIdle {
		a.Close()
	}
	a.usedAt = time.Now()
	fresh := a.connection == nil
	if fresh {
		if a.connection, err = a.dial(ctx); err != nil {
			return 0, err
		}
		a.frames = bufio.NewReadWriter(bufio.NewReader(a.connection), bufio.NewWriterSize(a.connection, 64<<10))
	}
	connection := a.connection
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	if fresh {
		if err := a.logIn(); err != nil {
			return 0, err
		}
	}
	if err := a.transact(messages); err != nil {
		return 0, err
	}
	return len(messages), nil
}

func (a *ActiveMQ) logIn() error {
	password, _ := a.address.User.Password()
	a.write("CONNECT", nil, "accept-version:1.2", "host:"+a.address.Hostname(),
		"login:"+a.address.User.Username(), "passcode:"+password)
	greeting, err := a.await("CONNECTED")
	a.isArtemis = strings.Contains(header(greeting, "server"), "Artemis")
	return err
}

func (a *ActiveMQ) transact(messages []Message) error {
	// The broker syncs its disk for each receipt, so only the last message asks for one. Should it
	// refuse an earlier message, it fails the whole transaction.
	const transaction, receipt = "transaction:batch", "receipt:1"
	destination, kind := a.destination()
	a.write("BEGIN", nil, transaction)
	for i, m := range messages {
		// Without content-length, a JMS listener gets a TextMessage.
		headers := []string{
			"destination:" + destination, "destination-type:" + kind,
			"persistent:true", "type:" + m.Type.String(), "event_id:" + m.ID(), transaction,
		}
		if i == len(messages)-1 {
			headers = append(headers, receipt)
		}
		a.write("SEND", m.JSON, headers...)
	}
	if _, err := a.await("RECEIPT"); err != nil {
		return err
	}
	a.write("COMMIT", nil, transaction, receipt)
	_, err := a.await("RECEIPT")
	return err
}

// destination is where a JMS consumer of the name listens. ActiveMQ Classic tells a queue by its prefix. Artemis takes
// that for a part of the name, and without the kind it would make a topic, and drop what nobody is subscribed to.
func (a *ActiveMQ) destination() (name, kind string) {
	prefix, kind := "/queue/", "ANYCAST"
	if a.isTopic {
		prefix, kind = "/topic/", "MULTICAST"
	}
	if a.isArtemis {
		return a.name, kind
	}
	return prefix + a.name, kind
}

func (a *ActiveMQ) dial(ctx context.Context) (net.Conn, error) {
	dialer, host := &net.Dialer{Timeout: dialTimeout}, net.JoinHostPort(a.address.Hostname(), cmp.Or(a.address.Port(), "61613"))
	if a.address.Scheme == "stomp+ssl" {
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", host)
	}
	return dialer.DialContext(ctx, "tcp", host)
}

// write buffers a frame. An error shows at the flush in await.
func (a *ActiveMQ) write(command string, body []byte, headers ...string) {
	frame := append(a.frames.AvailableBuffer(), command+"\n"+strings.Join(headers, "\n")+"\n\n"...)
	_, _ = a.frames.Write(append(appendASCII(frame, body), 0))
}

// appendASCII escapes all but ASCII in a JSON text, since ActiveMQ hands Java listeners an exception for an emoji.
func appendASCII(to, text []byte) []byte {
	for _, r := range string(text) {
		if r < utf8.RuneSelf {
			to = append(to, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			to = fmt.Appendf(to, `\u%04x`, unit)
		}
	}
	return to
}

// await reads the next frame, which must be the given command.
func (a *ActiveMQ) await(command string) (frame string, err error) {
	if err := a.frames.Flush(); err != nil {
		return "", err
	}
	if frame, err = a.frames.ReadString(0); err != nil {
		return "", fmt.Errorf("no %s from ActiveMQ's STOMP port: %w", command, err)
	}
	if got, _, _ := strings.Cut(strings.TrimLeft(frame, "\r\n"), "\n"); strings.TrimSpace(got) != command {
		return "", fmt.Errorf("ActiveMQ answered %.20q instead of %s: %.200s", got, command, header(frame, "message"))
	}
	return frame, nil
}

func header(frame, name string) string {
	_, rest, _ := strings.Cut(frame, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// Close implements Sink. The broker rolls back an open transaction.
func (a *ActiveMQ) Close() {
	if a.connection != nil {
		_ = a.connection.Close()
		a.connection = nil
	}
}
