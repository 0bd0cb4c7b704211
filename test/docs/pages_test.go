//go:build unix

package docs

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

const guide = "docs/integrating.md"

func webhookSecret(seed string) string {
	return "whsec_" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat(seed, 32)))
}

func TestReadmeCommandsPayBob(t *testing.T) {
	t.Parallel()
	commands, term := textsOf(blocksOf(t, "README.md"), "Use it", "sh"), newTerminal(t)
	_, printed := term.start(commands[0]) // it serves, so the reader opens a second shell
	testenv.Eventually(t, "the server listens", func() bool { return strings.Contains(printed(), "listening on http://"+term.address) })

	got := term.run(commands[1:]...)
	_, won, _ := strings.Cut(got, `"outcome":"won"`)
	_, won, _ = strings.Cut(won, `"amount":`)
	won, _, _ = strings.Cut(won, ",")
	wantShown(t, got, `{…"balance":10000,…}{"outcome":"won",…}{"user_id":"bob","currency":"CNY","balance":`+won+`,…}`)
}

func TestGuideCommandsPrintWhatItShows(t *testing.T) {
	t.Parallel()
	blocks, seen := blocksOf(t, guide), map[string]bool{"Set up": true}
	for _, b := range blocks {
		if b.language != "sh" || seen[b.section] {
			continue
		}
		seen[b.section] = true
		t.Run(b.section, func(t *testing.T) {
			t.Parallel()
			needPrograms(t, "openssl")
			commands := strings.Join(textsOf(blocks, b.section, "sh"), "")
			if strings.Contains(commands, "python3") {
				needPrograms(t, "python3", "javac")
			}
			if strings.Contains(commands, "sqlite3") {
				needPrograms(t, "sqlite3")
			}
			var servers []string
			if strings.Contains(commands, "RABBITMQ_URL") {
				servers = brokerAndDatabase(t)
			}
			term := newTerminal(t)
			term.swaps = append(term.swaps, servers...)
			saveSnippets(t, blocks, term.dir)
			wantShown(t, term.run(append(textsOf(blocks, "Set up", "sh"), commands)...), textsOf(blocks, b.section, "text")...)
		})
	}
	if len(seen) == 1 {
		t.Error("found no commands")
	}
}

// brokerAndDatabase starts both, and pairs the guide's addresses with theirs.
func brokerAndDatabase(t *testing.T) []string {
	needPrograms(t, "mysql")
	db, err := url.Parse(testenv.MariaDBURL(t))
	testenv.Require(t, err)
	password, _ := db.User.Password()
	return []string{
		"amqp://guest:guest@127.0.0.1:5672/", testenv.NewRabbitMQ(t).URL(),
		"shop:secret@tcp(127.0.0.1:3306)/shop", mysqlDSN(db),
		"-h 127.0.0.1 -P 3306 -u shop -psecret -D shop",
		fmt.Sprintf("--no-defaults -h 127.0.0.1 -P %s -u %s -p%s -D %s", db.Port(), db.User.Username(), password, db.Path[1:]),
	}
}

type signedRequest struct {
	id, timestamp, signature string
	body                     []byte
}

// captureWebhook returns a request that the server signed with an old secret and the given one.
func captureWebhook(t *testing.T, secret string) signedRequest {
	requests := make(chan signedRequest, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		select {
		case requests <- signedRequest{r.Header.Get("webhook-id"), r.Header.Get("webhook-timestamp"), r.Header.Get("webhook-signature"), body}:
		default:
		}
	}))
	t.Cleanup(receiver.Close)
	node := harness.Embedded.New(t).Serve(t, "--webhook-url", receiver.URL, "--webhook-secret", webhookSecret("o")+","+secret)
	_, err := node.Client().Send(t.Context(), client.SendRequest{SenderID: "李", Amount: 100, Count: 1, Funding: client.FundingExternal, Metadata: []byte(`"🧧"`)})
	testenv.Require(t, err)
	testenv.Eventually(t, "the webhook is called", func() bool { return len(requests) > 0 })
	return <-requests
}

func TestWebhookSnippetsAcceptOnlyWhatTheServerJustSigned(t *testing.T) {
	t.Parallel()
	needPrograms(t, "python3", "javac")
	dir, secret := t.TempDir(), webhookSecret("n")
	saveSnippets(t, blocksOf(t, guide), dir)
	output(t, exec.Command("javac", dir+"/CheckWebhook.java"))

	genuine := captureWebhook(t, secret)
	altered, stale := genuine, genuine
	altered.body = bytes.Replace(genuine.body, []byte(`"amount":100`), []byte(`"amount":900`), 1)
	signer, err := standardwebhooks.NewWebhook(secret)
	testenv.Require(t, err)
	then := time.Now().Add(-10 * time.Minute)
	stale.timestamp = strconv.FormatInt(then.Unix(), 10)
	stale.signature, err = signer.Sign(stale.id, then, stale.body)
	testenv.Require(t, err)

	for _, program := range [][]string{{"python3", "check_webhook.py"}, {"java", "CheckWebhook"}} {
		verdict := func(r signedRequest) string {
			cmd := exec.Command(program[0], program[1], r.id, r.timestamp, r.signature)
			cmd.Dir, cmd.Env, cmd.Stdin = dir, environment("HONGBAO_WEBHOOK_SECRET="+secret, "CLASSPATH=."), bytes.NewReader(r.body)
			return output(t, cmd)
		}
		want(t, program[1]+" on the server's request", verdict(genuine), "genuine")
		want(t, program[1]+" on an altered body", verdict(altered), "refused")
		want(t, program[1]+" on an old request", verdict(stale), "refused")
	}
}
