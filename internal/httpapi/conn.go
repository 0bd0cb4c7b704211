package httpapi

import (
	"net"
	"time"
)

// deadlineSlack is how far a connection's timers may be from the deadline asked for.
const deadlineSlack = 500 * time.Millisecond

type lazyListener struct{ net.Listener }

func (l lazyListener) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &lazyConn{Conn: connection}, nil
}

// lazyConn moves its timers only when they are about to matter. The server sets three deadlines for
// each request, and arming them all costs a twentieth of a grab.
type lazyConn struct {
	net.Conn
	read, write lazyDeadline
}

type lazyDeadline struct{ wanted, armed time.Time }

func (d *lazyDeadline) arm(set func(time.Time) error) {
	if d.wanted.Sub(d.armed).Abs() > deadlineSlack {
		d.armed = d.wanted
		_ = set(d.wanted) // fails only on a closed connection, as the read or write then does
	}
}

func (c *lazyConn) SetReadDeadline(t time.Time) error  { c.read.wanted = t; return nil }
func (c *lazyConn) SetWriteDeadline(t time.Time) error { c.write.wanted = t; return nil }
func (c *lazyConn) SetDeadline(t time.Time) error      { c.read.wanted, c.write.wanted = t, t; return nil }

func (c *lazyConn) Read(p []byte) (int, error) {
	c.read.arm(c.Conn.SetReadDeadline)
	return c.Conn.Read(p)
}

func (c *lazyConn) Write(p []byte) (int, error) {
	c.write.arm(c.Conn.SetWriteDeadline)
	return c.Conn.Write(p)
}

// closeWrite tells the client that the answer is complete, and leaves the connection open for reading.
func (c *lazyConn) closeWrite() {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
}
