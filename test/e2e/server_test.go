package e2e

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

const maxAmount = 1<<53 - 1

// server is a node under test. Its methods fail the test when a call that should work does not.
type server struct {
	*harness.Node
	storage *harness.Storage
	api     *client.Client
	t       *testing.T
	flags   []string // that a second node needs too
}

func newServer(t *testing.T, storage *harness.Storage, node *harness.Node) *server {
	// Repeats would hide a 503 from a healthy server.
	return &server{Node: node, storage: storage, api: node.Client(client.WithoutRetries()), t: t}
}

// run runs a subtest against the same node.
func (s *server) run(name string, test func(*testing.T, *server)) {
	s.t.Run(name, func(t *testing.T) { test(t, &server{Node: s.Node, storage: s.storage, api: s.api, t: t}) })
}

// as returns the server as the holder of another credential sees it.
func (s *server) as(credential string) *server {
	return &server{Node: s.Node, storage: s.storage, api: client.New(s.URL, credential, client.WithoutRetries()), t: s.t}
}

// nodes is this node and, where the stores can be shared, a second one. Otherwise it is this node twice.
func (s *server) nodes() [2]*server {
	s.t.Helper()
	if s.storage.Redis == nil {
		return [2]*server{s, s}
	}
	return [2]*server{s, newServer(s.t, s.storage, s.storage.Serve(s.t, s.flags...))}
}

func (s *server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *server) deposit(user string, amount int64) client.Receipt {
	s.t.Helper()
	receipt, err := s.api.Deposit(s.t.Context(), client.Transfer{UserID: user, Amount: amount})
	s.must(err)
	return receipt
}

// send deposits the packet's amount for its sender, then sends it.
func (s *server) send(order client.SendRequest) client.Packet {
	s.t.Helper()
	_, err := s.api.Deposit(s.t.Context(), client.Transfer{UserID: order.SenderID, Amount: order.Amount, Currency: order.Currency})
	s.must(err)
	packet, err := s.api.Send(s.t.Context(), order)
	s.must(err)
	return packet
}

func (s *server) cancel(packetID string) client.Packet {
	s.t.Helper()
	packet, err := s.api.Cancel(s.t.Context(), packetID)
	s.must(err)
	return packet
}

func (s *server) token(user string) string {
	s.t.Helper()
	token, err := s.api.Token(s.t.Context(), client.TokenRequest{UserID: user, ExpiresIn: 3600})
	s.must(err)
	return token.Token
}

func (s *server) grab(packetID, user string) client.Result {
	s.t.Helper()
	result, err := s.api.Grab(s.t.Context(), client.GrabRequest{PacketID: packetID, UserID: user})
	s.must(err)
	return result
}

func (s *server) wantGrab(packetID, user, outcome string) client.Result {
	s.t.Helper()
	result := s.grab(packetID, user)
	if result.Outcome != outcome {
		s.t.Fatalf("grab by %q: got %+v, want %s", user, result, outcome)
	}
	return result
}

// grabAtOnce makes one request for each user, all at the same time. Only a crowd that has had to wait may be told to come again.
func (s *server) grabAtOnce(packetID string, users []string) []client.Result {
	s.t.Helper()
	results, started := make([]client.Result, len(users)), time.Now()
	s.must(atOnce(len(users), func(i int) (err error) {
		testenv.Within(testenv.Patience, func() bool {
			results[i], err = s.api.Grab(s.t.Context(), client.GrabRequest{PacketID: packetID, UserID: users[i]})
			return !isUnavailable(err, "") || time.Since(started) < queueWait
		})
		return err
	}))
	return results
}

func (s *server) grabBatch(packetID string, users []string) []client.Result {
	s.t.Helper()
	grabs := make([]client.GrabRequest, len(users))
	for i, user := range users {
		grabs[i] = client.GrabRequest{PacketID: packetID, UserID: user}
	}
	return s.batch(grabs...)
}

func (s *server) batch(grabs ...client.GrabRequest) []client.Result {
	s.t.Helper()
	results, err := s.api.GrabBatch(s.t.Context(), grabs)
	s.must(err)
	return results
}

// readList repeats a read for as long as it gives way to grabs. Its answer may not say that it lacks recent wins.
func (s *server) readList(read func() (settling bool, err error)) {
	s.t.Helper()
	testenv.Eventually(s.t, "a list gets its turn", func() bool {
		s.t.Helper()
		settling, err := read()
		if isUnavailable(err, "give way") {
			return false
		}
		s.mustBeCurrent(settling, err)
		return true
	})
}

func (s *server) mustBeCurrent(settling bool, err error) {
	s.t.Helper()
	s.must(err)
	if settling {
		s.t.Fatal("the answer says that it may lack recent wins")
	}
}

func (s *server) packet(id string) client.Packet {
	s.t.Helper()
	packet, err := s.api.Packet(s.t.Context(), id, "")
	s.mustBeCurrent(packet.Settling, err)
	return packet
}

func (s *server) wallet(user, currency string) client.Wallet {
	s.t.Helper()
	wallet, err := s.api.Wallet(s.t.Context(), user, currency)
	s.mustBeCurrent(wallet.Settling, err)
	return wallet
}

func (s *server) wantBalance(user string, want int64) {
	s.t.Helper()
	if got := s.wallet(user, "").Balance; !got.IsInt64() || got.Int64() != want {
		s.t.Errorf("%q has %s, want %d", user, got, want)
	}
}

func (s *server) claims(packetID string, pageSize int) []client.Claim {
	s.t.Helper()
	return allPages(s, pageSize, func(page client.Page) (client.List[client.Claim], error) {
		return s.api.Claims(s.t.Context(), packetID, page)
	})
}

func (s *server) entries(user string, pageSize int) []client.Entry {
	s.t.Helper()
	return allPages(s, pageSize, func(page client.Page) (client.List[client.Entry], error) {
		return s.api.Entries(s.t.Context(), user, "", page)
	})
}

// wantEntries compares a wallet's history, newest first, with lines such as "send -100".
func (s *server) wantEntries(user string, want ...string) {
	s.t.Helper()
	var got []string
	for _, entry := range s.entries(user, 1000) {
		got = append(got, fmt.Sprint(entry.Type, " ", entry.Amount))
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("entries of %q: got %q, want %q", user, got, want)
	}
}

func allPages[Item any](s *server, size int, read func(client.Page) (client.List[Item], error)) (items []Item) {
	s.t.Helper()
	for page := (client.Page{Limit: size}); ; {
		var list client.List[Item]
		s.readList(func() (settling bool, err error) {
			list, err = read(page)
			return list.Settling, err
		})
		if len(list.Items) > size || (list.NextCursor != "" && list.NextCursor == page.Cursor) {
			s.t.Fatalf("page %+v: got %d items and the cursor %q", page, len(list.Items), list.NextCursor)
		}
		items = append(items, list.Items...)
		if page.Cursor = list.NextCursor; page.Cursor == "" {
			return items
		}
	}
}

// wantLedgerMatches holds the answers that clients saw against a closed packet's claims and the
// winners' wallets, which must hold nothing else. Every user who grabbed must have an answer.
func (s *server) wantLedgerMatches(packetID string, answers []client.Result) {
	s.t.Helper()
	claims := map[string]client.Claim{}
	var claimed int64
	for _, claim := range s.claims(packetID, 1000) {
		if _, twice := claims[claim.UserID]; twice {
			s.t.Errorf("%q was paid twice", claim.UserID)
		}
		claims[claim.UserID] = claim
		claimed += claim.Amount
		s.wantBalance(claim.UserID, claim.Amount)
	}

	told := map[string]bool{}
	for _, answer := range answers {
		if !answer.Holds() {
			continue
		}
		told[answer.UserID] = true
		if claim := claims[answer.UserID]; claim.ClaimID != answer.ClaimID || claim.Amount != answer.Amount {
			s.t.Errorf("the answer was %+v, but the ledger has %+v", answer, claim)
		}
	}
	if len(told) != len(claims) {
		s.t.Errorf("%d users were told that they won, but the ledger has %d claims", len(told), len(claims))
	}

	packet := s.packet(packetID)
	if packet.ClaimedCount != len(claims) || packet.ClaimedAmount != claimed || claimed+packet.RefundedAmount != packet.Amount {
		s.t.Errorf("%d claims add up to %d, but the packet is %+v", len(claims), claimed, packet)
	}
}

func wantRefusal(t *testing.T, err error, status int, code string) {
	t.Helper()
	if got, ok := errors.AsType[*client.Error](err); !ok || got.Status != status || got.Code != code {
		t.Errorf("got %v, want %d %s", err, status, code)
	}
}

// atOnce makes count calls at the same time, and returns the first error.
func atOnce(count int, call func(i int) error) error {
	var group errgroup.Group
	start := make(chan struct{})
	for i := range count {
		group.Go(func() error {
			<-start
			return call(i)
		})
	}
	close(start)
	return group.Wait()
}

func users(count int) []string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = fmt.Sprint("user-", i)
	}
	return ids
}
