package testenv

import (
	"bytes"
	"net"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"
)

// Proxy stands before a test's server, where it can hold a request, lose a reply or stall everything.
// It knows no protocol: a request is what one read returns, which on loopback is a short statement whole.
type Proxy struct {
	t      testing.TB
	url    string
	relays sync.WaitGroup

	mu     sync.Mutex
	target string
	links  map[net.Conn]bool // the open connections to a server
	traps  []*Trap
	healed chan struct{} // of the last partition, if any
}

// NewProxy listens on loopback until the test ends, and relays to the server of a URL from this package.
func NewProxy(t testing.TB, serverURL string) *Proxy {
	t.Helper()
	address, err := url.Parse(serverURL)
	Require(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Require(t, err)
	p := &Proxy{t: t, target: address.Host, links: map[net.Conn]bool{}}
	address.Host = listener.Addr().String()
	p.url = address.String()
	p.relays.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.relays.Go(func() { p.relay(client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.relays.Wait()
	})
	return p
}

// URL is the server's URL with the proxy's address.
func (p *Proxy) URL() string { return p.url }

// Retarget sends new connections to another host and port. Open ones stay with the old server.
func (p *Proxy) Retarget(address string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = address
}

// CutOff ends every connection, and turns new ones away until Retarget.
func (p *Proxy) CutOff() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = ""
	for link := range p.links {
		_ = link.Close()
	}
}

// Trap catches one request: the first by which a single connection has sent each of its texts in
// turn, in any case. So "INSERT INTO t", "COMMIT" catches the commit of that insert.
type Trap struct {
	t        testing.TB
	texts    [][]byte
	keep     func(reply []byte) int // nil: hold the request instead
	sprung   chan struct{}
	released chan struct{}
	release  sync.Once
}

// Hold keeps a request from the server until Release.
func (p *Proxy) Hold(texts ...string) *Trap { return p.set(nil, texts) }

// DropReply lets the server carry out a request, and hangs up in place of the reply.
func (p *Proxy) DropReply(texts ...string) *Trap {
	return p.set(func([]byte) int { return 0 }, texts)
}

// CutReply passes on as many bytes of a reply as keep returns, and hangs up.
func (p *Proxy) CutReply(keep func(reply []byte) int, texts ...string) *Trap {
	return p.set(keep, texts)
}

func (p *Proxy) set(keep func([]byte) int, texts []string) *Trap {
	trap := &Trap{t: p.t, keep: keep, sprung: make(chan struct{}), released: make(chan struct{})}
	for _, text := range texts {
		trap.texts = append(trap.texts, bytes.ToLower([]byte(text)))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.traps = append(p.traps, trap)
	return trap
}

// Await returns once the request is held, or its reply lost.
func (trap *Trap) Await() {
	trap.t.Helper()
	select {
	case <-trap.sprung:
	case <-time.After(Patience):
		trap.t.Fatalf("no connection sent %q", trap.texts)
	}
}

// Sprung is closed once the request is held, or its reply lost. Unlike Await, it lets a test give up.
func (trap *Trap) Sprung() <-chan struct{} { return trap.sprung }

// Release lets a held request go on.
func (trap *Trap) Release() { trap.release.Do(func() { close(trap.released) }) }

// Partition stalls all traffic without closing a connection, until heal is called.
func (p *Proxy) Partition() (heal func()) {
	healed := make(chan struct{})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.healed = healed
	return sync.OnceFunc(func() { close(healed) })
}

// catch returns the trap that a request springs, if any. matched is its connection's progress through each.
func (p *Proxy) catch(request []byte, matched map[*Trap]int) *Trap {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, trap := range p.traps {
		if !bytes.Contains(bytes.ToLower(request), trap.texts[matched[trap]]) {
			continue
		}
		if matched[trap]++; matched[trap] == len(trap.texts) {
			p.traps = slices.Delete(p.traps, i, i+1)
			return trap
		}
	}
	return nil
}

// link connects to the target. It holds the lock meanwhile, so that CutOff misses no connection.
func (p *Proxy) link() (net.Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.target == "" {
		return nil, net.ErrClosed
	}
	server, err := net.Dial("tcp", p.target)
	if err == nil {
		p.links[server] = true
	}
	return server, err
}

func (p *Proxy) unlink(server net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.links, server)
	_ = server.Close()
}

func (p *Proxy) relay(client net.Conn) {
	defer client.Close()
	server, err := p.link()
	if err != nil {
		return
	}
	defer p.unlink(server)
	ended, cuts, matched := make(chan struct{}, 2), make(chan *Trap, 1), map[*Trap]int{}
	p.relays.Go(func() {
		p.pump(client, func(request []byte) bool {
			return p.spring(p.catch(request, matched), cuts) && send(server, request)
		})
		ended <- struct{}{}
	})
	p.relays.Go(func() {
		p.pump(server, func(reply []byte) bool {
			select {
			case trap := <-cuts:
				send(client, reply[:trap.keep(reply)])
				close(trap.sprung)
				return false
			default:
				return send(client, reply)
			}
		})
		ended <- struct{}{}
	})
	p.wait(ended)
}

// spring reports whether the request should go on to the server.
func (p *Proxy) spring(trap *Trap, cuts chan<- *Trap) bool {
	switch {
	case trap == nil:
	case trap.keep == nil:
		close(trap.sprung)
		return p.wait(trap.released)
	default:
		select {
		case cuts <- trap:
		default: // an earlier trap is about to end this connection
		}
	}
	return true
}

// pump hands on what it reads until either side gives up. A hang-up, too, waits for a partition to heal.
func (p *Proxy) pump(from net.Conn, pass func([]byte) bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		p.mu.Lock()
		healed := p.healed
		p.mu.Unlock()
		if healed != nil && !p.wait(healed) || err != nil || !pass(buffer[:n]) {
			return
		}
	}
}

// wait reports false if the test ends first.
func (p *Proxy) wait(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	case <-p.t.Context().Done():
		return false
	}
}

func send(to net.Conn, data []byte) bool {
	_, err := to.Write(data)
	return err == nil
}
