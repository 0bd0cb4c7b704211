package testenv

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
)

// Splitter is a read/write-splitting endpoint. Like the most eager real ones, it sends a SELECT to the replica
// even inside a transaction, unless that has written or locked something and is not read-only.
type Splitter struct {
	// URL is the primary's, with the splitter's address.
	URL string
	// Off sends everything to the primary.
	Off atomic.Bool
	// Transactions counts those that have begun.
	Transactions atomic.Int64

	primary, replica *url.URL
}

// NewSplitter listens on loopback until the test ends. Any database of the same kind can play the replica.
func NewSplitter(t testing.TB, primaryURL, replicaURL string) *Splitter {
	t.Helper()
	primary, err := url.Parse(primaryURL)
	Require(t, err)
	replica, err := url.Parse(replicaURL)
	Require(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Require(t, err)
	own := *primary
	own.Host = listener.Addr().String()
	s := &Splitter{URL: own.String(), primary: primary, replica: replica}
	var relays sync.WaitGroup
	relays.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(t.Context(), func() { _ = client.Close() })
			relays.Go(func() { s.relay(t.Context(), client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		relays.Wait()
	})
	return s
}

// relay lets the client sign in to the primary itself. A request is what one read returns, as in Proxy.
func (s *Splitter) relay(ctx context.Context, client net.Conn) {
	defer client.Close()
	primary, err := net.Dial("tcp", s.primary.Host)
	if err != nil {
		return
	}
	defer primary.Close()
	replica, err := signIn(ctx, s.replica)
	if err != nil {
		return
	}
	defer replica.Close()
	go func() { _, _ = io.Copy(client, replica) }()
	go func() {
		_, _ = io.Copy(client, primary)
		_ = client.Close()
	}()

	var open, readOnly, pinned bool // of the transaction
	buffer := make([]byte, 64<<10)
	for {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		const headerBytes = 5 // in both protocols; an unnamed PostgreSQL statement adds a zero
		statement := bytes.ToUpper(bytes.TrimLeft(buffer[min(n, headerBytes):n], "\x00"))
		starts := func(word string) bool { return bytes.HasPrefix(statement, []byte(word)) }
		has := func(words string) bool { return bytes.Contains(statement, []byte(words)) }
		locks := has(" FOR UPDATE") || has(" SHARE MODE") || has("_LOCK")
		server := primary
		switch {
		case starts("BEGIN") || starts("START TRANSACTION"):
			open, readOnly = true, has("READ ONLY")
			s.Transactions.Add(1)
		case starts("COMMIT") || starts("ROLLBACK"):
			open, pinned = false, false
		case !starts("SELECT") || locks:
			pinned = open && !readOnly
		case !pinned && !s.Off.Load():
			server = replica
		}
		if !send(server, buffer[:n]) {
			return
		}
	}
}

// signIn has a driver open a connection, and takes it over.
func signIn(ctx context.Context, database *url.URL) (raw net.Conn, err error) {
	if database.Scheme == "postgres" {
		connection, err := pgconn.Connect(ctx, database.String())
		if err != nil {
			return nil, err
		}
		return connection.Conn(), connection.SyncConn(ctx)
	}
	config := mysql.NewConfig()
	config.Addr, config.DBName, config.User = database.Host, database.Path[1:], database.User.Username()
	config.Passwd, _ = database.User.Password()
	config.DialFunc = func(_ context.Context, network, address string) (net.Conn, error) {
		raw, err = net.Dial(network, address)
		return raw, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	connection, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return ownedConn{raw, connection}, nil
}

// ownedConn is closed through the driver that opened it.
type ownedConn struct {
	net.Conn
	owner io.Closer
}

func (c ownedConn) Close() error { return c.owner.Close() }
