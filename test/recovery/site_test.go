package recovery

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// site is an installation with its integrator and its operator.
type site struct {
	*witness
	storage *harness.Storage
	node    *harness.Node
	api     *client.Client // of node. It repeats a call that got 503
	once    *client.Client // the same, but it does not
	drops   sync.Map       // the drop that each of a crowd tried for, by rain and user
}

func newSite(t *testing.T, storage *harness.Storage) *site {
	t.Helper()
	s := &site{witness: newWitness(t), storage: storage}
	s.node = s.startNode()
	s.api = s.clientOf(s.node)
	s.once = s.clientOf(s.node, client.WithoutRetries())
	return s
}

func (s *site) startNode() *harness.Node {
	s.t.Helper()
	return s.storage.Serve(s.t, s.webhook.Flags()...)
}

func (s *site) clientOf(node *harness.Node, options ...client.Option) *client.Client {
	witnessed := client.WithHTTPClient(&http.Client{Transport: s.witness, Timeout: testenv.Patience})
	return node.Client(append(options, witnessed)...)
}

// get returns the status and the body of a route as they are.
func get(t *testing.T, node *harness.Node, route string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, node.URL+route, nil)
	testenv.Require(t, err)
	request.Header.Set("Authorization", "Bearer "+harness.APIKey)
	response, err := http.DefaultClient.Do(request)
	testenv.Require(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	testenv.Require(t, err)
	return response.StatusCode, strings.TrimSpace(string(text))
}

func awaitGauge(t *testing.T, node *harness.Node, name, value string) {
	t.Helper()
	line := regexp.MustCompile("(?m)^" + name + " " + value + "$")
	testenv.Eventually(t, name+" is "+value, func() bool {
		_, metrics := get(t, node, "/metrics")
		return line.MatchString(metrics)
	})
}

// send sends ann's packet of equal shares of 100, for which she has paid outside.
func (s *site) send(count int) (id string) {
	s.t.Helper()
	return s.sendOrder(client.SendRequest{
		SenderID: "ann", Amount: 100 * int64(count), Count: count, Split: "equal", Funding: client.FundingExternal,
	})
}

func (s *site) sendOrder(order client.SendRequest) (id string) {
	s.t.Helper()
	sent, err := s.api.Send(s.t.Context(), order)
	testenv.Require(s.t, err)
	return sent.ID
}

func (s *site) packet(id string) client.Packet {
	s.t.Helper()
	packet, err := s.api.Packet(s.t.Context(), id, "")
	testenv.Require(s.t, err)
	return packet
}

func (s *site) wantGrabs(outcome, id string, users ...string) {
	s.t.Helper()
	for _, user := range users {
		result, err := s.api.Grab(s.t.Context(), client.GrabRequest{PacketID: id, UserID: user})
		testenv.Require(s.t, err)
		want(s.t, user+"'s grab", result.Outcome, outcome)
	}
}

func (s *site) wantNoWinYet(id, user string) {
	s.t.Helper()
	_, err := s.once.Grab(s.t.Context(), client.GrabRequest{PacketID: id, UserID: user})
	wantStatus(s.t, user+"'s grab", err, http.StatusServiceUnavailable)
}

func (s *site) cancel(id string) {
	s.t.Helper()
	_, err := s.api.Cancel(s.t.Context(), id)
	testenv.Require(s.t, err)
}

func (s *site) deposit(user string, amount int64) {
	s.t.Helper()
	_, err := s.api.Deposit(s.t.Context(), client.Transfer{UserID: user, Amount: amount})
	testenv.Require(s.t, err)
}

func (s *site) withdraw(user string, amount int64) {
	s.t.Helper()
	_, err := s.api.Withdraw(s.t.Context(), client.Transfer{UserID: user, Amount: amount})
	testenv.Require(s.t, err)
}

func (s *site) balance(user string) int64 {
	s.t.Helper()
	wallet, err := s.api.Wallet(s.t.Context(), user, "")
	testenv.Require(s.t, err)
	return wallet.Balance.Int64()
}

// deliver waits until the webhook has the events of everything so far.
func (s *site) deliver() {
	s.t.Helper()
	s.node.AwaitDelivered(s.t, "webhook")
}

// restore does as docs/recovery.md says, up to the start of a node on hold.
func (s *site) restore(backup string) {
	s.t.Helper()
	s.deliver()
	s.node.Kill()
	s.storage.Restore(s.t, backup)
	if s.storage.DatabaseURL != "" {
		s.storage.Operate(s.t, "hold")
	}
	s.node.Restart()
}

func (s *site) recover(lines []string, flags ...string) *harness.Process {
	s.t.Helper()
	file := filepath.Join(s.t.TempDir(), "evidence.jsonl")
	testenv.Require(s.t, os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return s.storage.Run(s.t, "recover", append(flags, file)...)
}

// recoverAll enters all the evidence, which must leave nothing unreconciled, and ends the hold.
func (s *site) recoverAll(flags ...string) {
	s.t.Helper()
	wantExit(s.t, s.recover(s.evidence(), append(flags, "--complete")...), 0)
	s.resume()
}

func (s *site) resume() {
	s.t.Helper()
	s.storage.Operate(s.t, "resume")
	awaitGauge(s.t, s.node, "hongbao_held", "0")
}
