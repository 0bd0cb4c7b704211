package upgrade

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/internal/packet"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// largeClaims is more than a page of the copy.
const largeClaims, largeCount = 20_100, 20_110

const operatorLogin = `"name":"olga","password":"correct horse battery"`

var (
	keyedDeposit = client.Transfer{UserID: "ann", Amount: 9_000_000, IdempotencyKey: "deposit-1"}
	keyedSend    = client.SendRequest{SenderID: "ann", Amount: 500, Count: 5, Passphrase: "恭喜发财", IdempotencyKey: "send"}
)

// books is what the release before has stored, and what it answered.
type books struct {
	*harness.Storage
	t   *testing.T
	url string // of the node that runs now
	api *client.Client

	depositID                                          string
	large, guarded, paused, frozen, damaged, unsettled string         // packet ids
	answers                                            map[string]any // by path
	events                                             client.Feed
	unsettledWins                                      []client.Result
}

func (b *books) use(url string) { b.url, b.api = url, client.New(url, harness.APIKey) }

// writeBooks leaves the storage as a node of the release before does when it is killed.
func writeBooks(t *testing.T, storage *harness.Storage) *books {
	b := &books{Storage: storage, t: t, answers: map[string]any{}}
	node, url := serveFormer(t, storage)
	b.use(url)
	b.fillWallets()
	b.fillLargePacket()
	b.makeBusyUser()
	b.leavePacketsInEachState()
	b.addOperator()
	b.unsettled = b.send(client.SendRequest{SenderID: "ulf", Amount: 900, Count: 9, Currency: "USD"})
	b.damaged = b.send(client.SendRequest{SenderID: "ulf", Amount: 200, Count: 2, Currency: "USD"})
	b.noteAnswers()

	release := b.stallSettlement()
	for _, user := range []string{"una", "uri", "ute"} {
		b.unsettledWins = append(b.unsettledWins, b.grab(b.unsettled, user, client.Won))
	}
	b.grab(b.damaged, "dan", client.Won)
	node.Kill()
	release()
	b.TellJournal(t, "UPDATE hb_journal SET wins = SUBSTR(wins, 1, 3) WHERE packet_no = "+number(b.damaged),
		"INSERT INTO hb_journal (packet_no, win_count, wins) SELECT packet_no, win_count, wins FROM hb_journal"+
			" WHERE packet_no = "+number(b.unsettled)) // a win may be appended twice
	return b
}

func number(id string) string {
	no, _ := packet.ID(id).No()
	return fmt.Sprint(no)
}

func (b *books) fillWallets() {
	receipt, err := b.api.Deposit(b.t.Context(), keyedDeposit)
	testenv.Require(b.t, err)
	b.depositID = receipt.EntryID
	for _, user := range []string{"ann", "ulf"} {
		_, err = b.api.Deposit(b.t.Context(), client.Transfer{UserID: user, Amount: 50_000, Currency: "USD"})
		testenv.Require(b.t, err)
	}
	_, err = b.api.Withdraw(b.t.Context(), client.Transfer{UserID: "ann", Amount: 7, Reference: "bank"})
	testenv.Require(b.t, err)
}

// fillLargePacket leaves gaps, as a node does that dies: in each page of the copy, and between the two.
func (b *books) fillLargePacket() {
	b.large = b.send(client.SendRequest{SenderID: "ann", Amount: 100 * largeCount, Count: largeCount, Split: "equal"})
	var wins []packet.Win
	for slot := 0; len(wins) < largeClaims; slot++ {
		if slot != 7 && slot != 20_001 && slot != 20_050 {
			wins = append(wins, forged(fmt.Sprint("user-", slot), slot))
		}
	}
	b.forgeWins(b.large, wins...)
	b.awaitClaims(b.large, largeClaims)
}

func (b *books) stallSettlement() (release func()) {
	tx, err := b.Ledger(b.t).BeginTx(b.t.Context(), nil)
	testenv.Require(b.t, err)
	_, err = tx.ExecContext(b.t.Context(), "UPDATE hb_progress SET state = state")
	testenv.Require(b.t, err)
	return func() { testenv.Require(b.t, tx.Rollback()) }
}

func (b *books) awaitClaims(id string, count int) {
	testenv.Eventually(b.t, "the wins are settled", func() bool { return b.packet(id).ClaimedCount == count })
}

// makeBusyUser gives one user more claims than a wallet's row holds, of both fundings and currencies.
func (b *books) makeBusyUser() {
	for i := range 45 {
		request := client.SendRequest{SenderID: "ann", Amount: int64(100 + i), Count: 2, Campaign: "spring"}
		if i%3 == 0 {
			request.Funding = "external"
		}
		if i%5 == 0 {
			request.Currency = "USD"
		}
		id := b.send(request)
		b.grab(id, "busy", client.Won)
		if i%2 == 0 {
			b.grab(id, "friend", client.Won)
		}
	}
}

func (b *books) leavePacketsInEachState() {
	ctx := b.t.Context()
	b.guarded = b.send(keyedSend)
	cancelled := b.send(client.SendRequest{SenderID: "ann", Amount: 300, Count: 3})
	b.grab(cancelled, `小明 "\`, client.Won)
	_, err := b.api.Cancel(ctx, cancelled)
	testenv.Require(b.t, err)

	rain, err := b.api.CreateRain(ctx,
		client.RainRequest{SenderID: "ann", Amount: 1000, Count: 10, Duration: 600, Drops: 20, WinChance: 1})
	testenv.Require(b.t, err)
	_, err = b.api.Pause(ctx, rain.ID)
	testenv.Require(b.t, err)
	b.paused = rain.ID

	b.frozen = b.send(client.SendRequest{SenderID: "ann", Amount: 500, Count: 5, Split: "equal"})
	b.grab(b.frozen, "bo", client.Won)
	b.awaitClaims(b.frozen, 1)
	b.forgeWins(b.frozen, forged("cy", 0), forged("di", 1))
	testenv.Eventually(b.t, "the packet freezes", func() bool { return b.packet(b.frozen).State == client.StateFrozen })
}

func forged(user string, slot int) packet.Win {
	return packet.Win{Claimant: packet.Claimant{User: user}, Slot: slot, Amount: 100, AtUs: time.Now().UnixMicro()}
}

// forgeWins appends a row to the journal of the release before.
func (b *books) forgeWins(id string, wins ...packet.Win) {
	blob := "x'%x'"
	if strings.HasPrefix(b.DatabaseURL, "postgres") {
		blob = `'\x%x'`
	}
	b.TellJournal(b.t, fmt.Sprintf("INSERT INTO hb_journal (packet_no, win_count, wins) VALUES (%s, %d, "+blob+")",
		number(id), len(wins), packet.AppendWins(nil, wins)))
}

func (b *books) addOperator() {
	printed, err := former(b.t, harness.Command{Args: append([]string{"operator"}, b.Command("link").Args...)}).Output()
	testenv.Require(b.t, err)
	link := regexp.MustCompile(`setup=(\w+)`).FindSubmatch(printed)[1]
	b.call("POST", "/console/api/setup", fmt.Sprintf(`{"link":%q,%s}`, link, operatorLogin))
}

// noteAnswers reads what must look the same after the upgrade. A list's second page is asked for by its cursor.
func (b *books) noteAnswers() {
	paths := []string{
		"/v1/packets/" + b.large + "?user_id=user-77", "/v1/packets/" + b.large + "/claims?limit=300",
		"/v1/packets/" + b.frozen, "/v1/packets/" + b.guarded, "/v1/rains/" + b.paused,
		"/v1/packets?sender_id=ann&limit=40", "/v1/users/busy/claims?limit=35",
	}
	for _, user := range []string{"ann", "busy", "user-0", "user-9999", "user-20100"} {
		for _, currency := range []string{"CNY", "USD"} {
			query := "?currency=" + currency
			paths = append(paths, "/v1/wallets/"+user+query, "/v1/wallets/"+user+"/entries"+query+"&limit=25",
				"/v1/users/"+user+"/summary"+query)
		}
	}
	b.events = b.readEvents("")
	for _, path := range paths {
		answer := b.call("GET", path, "")
		b.answers[path] = answer
		if cursor, _ := answer["next_cursor"].(string); cursor != "" {
			b.answers[path+"&cursor="+cursor] = b.call("GET", path+"&cursor="+cursor, "")
		}
	}
}

// readEvents reads the feed to its end.
func (b *books) readEvents(cursor string) (all client.Feed) {
	for {
		feed, err := b.api.Events(b.t.Context(), time.Time{}, client.Page{Limit: 1000, Cursor: cursor})
		testenv.Require(b.t, err)
		all.Items = append(all.Items, feed.Items...)
		cursor, all.ResumeCursor = feed.ResumeCursor, feed.ResumeCursor
		if feed.NextCursor == "" && !feed.Settling {
			return all
		}
	}
}

// call makes a request that must succeed, with the API key or as the console's script does.
func (b *books) call(method, path, body string) (answer map[string]any) {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.url+path, strings.NewReader(body))
	testenv.Require(b.t, err)
	request.Header.Set("Content-Type", "application/json")
	if strings.HasPrefix(path, "/console") {
		request.Header.Set("X-Hongbao-Console", "1")
	} else {
		request.Header.Set("Authorization", "Bearer "+harness.APIKey)
	}
	response, err := http.DefaultClient.Do(request)
	testenv.Require(b.t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusNoContent {
		testenv.Require(b.t, json.NewDecoder(response.Body).Decode(&answer))
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		b.t.Fatalf("%s %s: %d %v", method, path, response.StatusCode, answer)
	}
	delete(answer, "server_time")
	return answer
}

func (b *books) send(request client.SendRequest) (id string) {
	b.t.Helper()
	sent, err := b.api.Send(b.t.Context(), request)
	testenv.Require(b.t, err)
	return sent.ID
}

func (b *books) grab(id, user, outcome string) client.Result {
	b.t.Helper()
	result, err := b.api.Grab(b.t.Context(), client.GrabRequest{PacketID: id, UserID: user})
	testenv.Require(b.t, err)
	want(b.t, "the outcome for "+user, result.Outcome, outcome)
	return result
}

func (b *books) packet(id string) client.Packet {
	b.t.Helper()
	found, err := b.api.Packet(b.t.Context(), id, "")
	testenv.Require(b.t, err)
	return found
}

func (b *books) balance(user, currency string) int64 {
	b.t.Helper()
	wallet, err := b.api.Wallet(b.t.Context(), user, currency)
	testenv.Require(b.t, err)
	return wallet.Balance.Int64()
}
