//go:build unix

package docs

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

const (
	startingBalance = 10_000
	familyPackets   = "/groups/family/packets"
	gift            = `{"message_id":"m1","amount":900,"count":3}`
)

type groupChat struct {
	t            *testing.T
	storage      *harness.Storage
	node         *harness.Node
	address, dir string
}

func newGroupChat(t *testing.T) *groupChat {
	c := &groupChat{t: t, storage: harness.Embedded.New(t), address: freeAddress(t), dir: t.TempDir()}
	c.node = c.storage.Serve(t, "--webhook-url", "http://"+c.address+"/hongbao-events", "--webhook-secret", webhookSecret("c"))
	return c
}

func (c *groupChat) start(hongbaoURL string) *testenv.Process {
	process := startExample(c.t, "groupchat", c.dir,
		"CHAT_LISTEN="+c.address, "HONGBAO_URL="+hongbaoURL, "HONGBAO_API_KEY="+harness.APIKey, "HONGBAO_WEBHOOK_SECRET="+webhookSecret("c"))
	testenv.Eventually(c.t, "the chat listens", func() bool { return c.call("alice", "GET /wallet", "", nil) == http.StatusOK })
	return process
}

// call returns the status, or 0 if there was no answer.
func (c *groupChat) call(user, route, body string, into any) int {
	method, path, _ := strings.Cut(route, " ")
	request, _ := http.NewRequestWithContext(c.t.Context(), method, "http://"+c.address+path, strings.NewReader(body))
	request.Header.Set("X-User", user)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	if into != nil {
		testenv.Require(c.t, json.NewDecoder(response.Body).Decode(into))
	}
	return response.StatusCode
}

func (c *groupChat) gain(user string) int64 {
	var wallet struct{ Balance int64 }
	want(c.t, "status", c.call(user, "GET /wallet", "", &wallet), http.StatusOK)
	return wallet.Balance - startingBalance
}

type bubble struct {
	PacketID string `json:"packet_id"`
	MyShare  int64  `json:"my_share"`
}

func (c *groupChat) bobsHistory() (bubbles []bubble) {
	want(c.t, "status", c.call("bob", "GET "+familyPackets, "", &bubbles), http.StatusOK)
	return bubbles
}

func TestChatPaysEachEventOnce(t *testing.T) {
	t.Parallel()
	c := newGroupChat(t)
	chat, api := c.start(c.node.URL), c.node.Client()
	var sent, again bubble
	c.call("alice", "POST "+familyPackets, gift, &sent)
	c.call("alice", "POST "+familyPackets, gift, &again)
	want(t, "a second tap", again, sent)
	want(t, "alice's gain", c.gain("alice"), -900)

	var bob, carol client.Result
	grab := "POST " + familyPackets + "/" + sent.PacketID + "/grab"
	want(t, "an outsider's grab", c.call("dave", grab, "", nil), http.StatusNotFound)
	c.call("bob", grab, "", &bob)
	c.call("carol", grab, "", &carol)
	want(t, "outcomes", bob.Outcome+" "+carol.Outcome, "won won")
	want(t, "bob's bubble", c.bobsHistory()[0], bubble{sent.PacketID, bob.Amount})

	chat.Kill()
	other, err := api.Send(t.Context(), client.SendRequest{SenderID: "bob", Amount: 50, Count: 1, Funding: client.FundingExternal})
	testenv.Require(t, err)
	for _, id := range []string{other.ID, sent.PacketID} { // the chat never took the other packet's money
		_, err = api.Cancel(t.Context(), id)
		testenv.Require(t, err)
	}
	c.start(c.node.URL)
	testenv.Eventually(t, "alice has her refund", func() bool { return c.gain("alice") != -900 })
	replay(t, api, "webhook")
	unsigned := `{"events":[{"event_id":"x","type":"claim.created","data":{"funding":"external","campaign":"group-chat","user_id":"bob","amount":5}}]}`
	want(t, "an unsigned event", c.call("", "POST /hongbao-events", unsigned, nil), http.StatusUnauthorized)
	want(t, "gains", [3]int64{c.gain("alice"), c.gain("bob"), c.gain("carol")}, [3]int64{-bob.Amount - carol.Amount, bob.Amount, carol.Amount})
}

func TestChatsOwnEventsRecoverHongbaoAndNobodyIsPaidTwice(t *testing.T) {
	t.Parallel()
	c := newGroupChat(t)
	c.start(c.node.URL)
	backup := c.storage.Backup(t)
	var sent bubble
	var bob client.Result
	c.call("alice", "POST "+familyPackets, gift, &sent)
	c.call("bob", "POST "+familyPackets+"/"+sent.PacketID+"/grab", "", &bob)
	testenv.Eventually(t, "bob is paid", func() bool { return c.gain("bob") != 0 })
	c.node.Kill()
	c.storage.Restore(t, backup)
	c.node.Restart()

	query := exec.Command(harness.Program(t, "sqlite3"), "-cmd", ".timeout 5000", "chat.db", "SELECT body FROM events")
	query.Dir = c.dir
	evidence := filepath.Join(t.TempDir(), "evidence.jsonl")
	testenv.Require(t, os.WriteFile(evidence, []byte(output(t, query)), 0o600))
	c.storage.Operate(t, "recover", evidence, "--complete")
	c.storage.Operate(t, "resume")

	testenv.Eventually(t, "alice has her refund", func() bool { return c.gain("alice") != -900 })
	want(t, "gains", [2]int64{c.gain("alice"), c.gain("bob")}, [2]int64{-bob.Amount, bob.Amount})
	want(t, "bob's bubble", c.bobsHistory()[0], bubble{sent.PacketID, bob.Amount})
}

func TestChatKeepsNoMoneyForARefusedPacket(t *testing.T) {
	t.Parallel()
	c := newGroupChat(t)
	c.start(c.node.URL)
	for range 2 {
		var sent struct{ State string }
		c.call("alice", "POST "+familyPackets, `{"message_id":"m1","amount":2,"count":3}`, &sent)
		want(t, "too little for each share", sent.State, "refused")
	}
	for _, amount := range []string{"-5", "10001"} {
		want(t, amount, c.call("alice", "POST "+familyPackets, `{"message_id":"m2","count":1,"amount":`+amount+`}`, nil), http.StatusUnprocessableEntity)
	}
	want(t, "alice's gain", c.gain("alice"), 0)
}

func TestChatSendsOnePacketAfterACrashInMidSend(t *testing.T) {
	t.Parallel()
	for name, arrives := range map[string]bool{"before the request arrives": false, "before the answer returns": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, held := newGroupChat(t), make(chan struct{}, 1)
			target, err := url.Parse(c.node.URL)
			testenv.Require(t, err)
			silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				if arrives {
					httputil.NewSingleHostReverseProxy(target).ServeHTTP(httptest.NewRecorder(), r)
				}
				_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice the hang-up
				held <- struct{}{}
				<-r.Context().Done()
			}))
			t.Cleanup(silent.Close)
			chat := c.start(silent.URL)
			go c.call("alice", "POST "+familyPackets, gift, nil)
			testenv.Eventually(t, "the chat sends", func() bool { return len(held) > 0 })
			chat.Kill()

			c.start(c.node.URL)
			testenv.Eventually(t, "the packet shows", func() bool { return len(c.bobsHistory()) > 0 })
			packets, err := c.node.Client().Packets(t.Context(), client.Filter{}, client.Page{})
			testenv.Require(t, err)
			want(t, "packets", len(packets.Items), 1)
			want(t, "the packet", c.bobsHistory()[0].PacketID, packets.Items[0].ID)
			want(t, "alice's gain", c.gain("alice"), -900)
		})
	}
}
