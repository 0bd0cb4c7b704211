package upgrade

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func TestFormerBooksAndTheirBackupOpenWhole(t *testing.T) {
	harness.Each(t, harness.Stacks, func(t *testing.T, storage *harness.Storage) {
		written := writeBooks(t, storage)
		backup := written.backUp()

		t.Run("after kills", func(t *testing.T) {
			b := *written
			b.t = t
			b.killAfterFirstPage()
			for _, step := range []string{"users' claims", "balances", "packets' claims", "entries", "unsettled wins"} {
				b.killDuring(step)
			}
			b.use(b.Serve(t, serveFlags...).URL)
			b.checkStored()
			b.checkGoingOn()
		})
		t.Run("from a backup", func(t *testing.T) {
			b := *written
			b.t, b.Storage = t, backup
			if b.DatabaseURL == "" {
				b.Operate(t, "restore", b.DataDir+".zip")
			} else {
				b.Operate(t, "hold")
			}
			evidence := filepath.Join(t.TempDir(), "nothing-was-lost")
			testenv.Require(t, os.WriteFile(evidence, nil, 0o600))
			b.Operate(t, "recover", evidence, "--complete", "--release-gaps")
			b.Operate(t, "resume")
			b.use(b.Serve(t, serveFlags...).URL)
			b.checkStored()
		})
	})
}

// backUp returns other stores with a copy of the database, or with a zip beside their data folder.
func (b *books) backUp() *harness.Storage {
	if b.DatabaseURL != "" {
		return b.Clone(b.t)
	}
	backup := harness.Embedded.New(b.t)
	if output, err := former(b.t, b.Command("backup"), backup.DataDir+".zip").CombinedOutput(); err != nil {
		b.t.Fatalf("backup: %v\n%s", err, output)
	}
	return backup
}

// startMigration runs `migrate` with its log in a pipe.
func (b *books) startMigration(log *os.File) *testenv.Process {
	defer log.Close()
	cmd := exec.Command(harness.Binary(b.t), b.Command("migrate").Args...)
	cmd.Env, cmd.Stderr = harness.Environ(), log
	return spawn(b.t, cmd)
}

// killAfterFirstPage gives the migration a log that is full, so that it cannot get past its first line of progress.
func (b *books) killAfterFirstPage() {
	reader, log, err := os.Pipe()
	testenv.Require(b.t, err)
	defer reader.Close()
	for full := false; !full; {
		testenv.Require(b.t, log.SetWriteDeadline(time.Now().Add(50*time.Millisecond)))
		written, _ := log.Write(make([]byte, 1<<20))
		full = written > 0
	}
	migration, ledger := b.startMigration(log), b.Ledger(b.t)
	testenv.Eventually(b.t, "a page is copied", func() bool {
		var step string
		return ledger.QueryRowContext(b.t.Context(), "SELECT step FROM hb_ledger_copy").Scan(&step) == nil
	})
	migration.Kill()
	wantMention(b.t, b.Run(b.t, "audit").Output(), "run `hongbao migrate`")
}

func (b *books) killDuring(step string) {
	reader, log, err := os.Pipe()
	testenv.Require(b.t, err)
	defer reader.Close()
	testenv.Require(b.t, reader.SetReadDeadline(time.Now().Add(testenv.Patience)))
	defer b.startMigration(log).Kill()
	for lines := bufio.NewScanner(reader); lines.Scan(); {
		if !strings.Contains(lines.Text(), "upgrading the database") {
			b.t.Fatalf("migrate logged: %s", lines.Text())
		}
		if strings.Contains(lines.Text(), step) {
			return
		}
	}
}

func (b *books) checkStored() {
	t := b.t
	for path, before := range b.answers {
		if after := b.call("GET", path, ""); !keeps(after, before) {
			t.Errorf("%s was\n%.1500s\nand is\n%.1500s", path, fmt.Sprint(before), fmt.Sprint(after))
		}
	}
	for _, win := range b.unsettledWins {
		want(t, "the balance of "+win.UserID, b.balance(win.UserID, "USD"), win.Amount)
		want(t, "a second tap", b.grab(b.unsettled, win.UserID, client.AlreadyWon).ClaimID, win.ClaimID)
	}
	want(t, "the packet with a damaged row", b.packet(b.damaged).State, client.StateFrozen)

	receipt, err := b.api.Deposit(t.Context(), keyedDeposit)
	testenv.Require(t, err)
	want(t, "a repeated deposit", receipt.EntryID, b.depositID)
	want(t, "a repeated send", b.send(keyedSend), b.guarded)
	b.call("POST", "/console/api/login", "{"+operatorLogin+"}")

	events := b.readEvents("").Items
	for i, before := range b.events.Items {
		after := events[i]
		after.Data.Recovery, after.Data.Count = "", 0 // the release before had neither
		if !reflect.DeepEqual(after, before) {
			t.Fatalf("event %d was %+v, and is %+v", i, before, after)
		}
	}
	wantMention(t, b.Operate(t, "frozen", b.frozen, "--settle"), "Paid 1 wins and refunded 300")
	b.Operate(t, "frozen", b.damaged, "--settle")
	b.CheckBooks(t)
}

// keeps reports whether JSON has all that it had. Objects may have gained fields.
func keeps(after, before any) bool {
	switch before := before.(type) {
	case map[string]any:
		fields, _ := after.(map[string]any)
		for name, value := range before {
			if !keeps(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := after.([]any)
		same := len(items) == len(before)
		for i := 0; same && i < len(items); i++ {
			same = keeps(items[i], before[i])
		}
		return same
	default:
		return after == before
	}
}

// checkGoingOn uses what was live.
func (b *books) checkGoingOn() {
	t, ctx := b.t, b.t.Context()
	claims := 0
	for _, event := range b.readEvents(b.events.ResumeCursor).Items {
		if event.Data.PacketID == b.unsettled && event.Type == "claim.created" {
			claims++
		}
	}
	want(t, "events of the unsettled wins, after the old cursor", claims, len(b.unsettledWins))

	b.grab(b.guarded, "gil", client.WrongPassphrase)
	knowing := client.GrabRequest{PacketID: b.guarded, UserID: "gil", Passphrase: keyedSend.Passphrase}
	result, err := b.api.Grab(ctx, knowing)
	testenv.Require(t, err)
	want(t, "the outcome with the passphrase", result.Outcome, client.Won)

	rain, err := b.api.Resume(ctx, b.paused)
	testenv.Require(t, err)
	want(t, "the resumed rain", rain.State, client.StateOpen)

	b.grab(b.large, "user-20000", client.AlreadyWon)
	for i := largeClaims; i < largeCount; i++ {
		b.grab(b.large, fmt.Sprint("late-", i), client.Won)
	}
	b.grab(b.large, "too late", client.SoldOut)
	b.readEvents(b.events.ResumeCursor) // waits for settlement
	want(t, "the large packet", b.packet(b.large).State, client.StateFinished)

	_, err = b.api.Withdraw(ctx, client.Transfer{UserID: "busy", Amount: b.balance("busy", "CNY")})
	testenv.Require(t, err)
	b.CheckBooks(t)
}

func wantMention(t *testing.T, text, mention string) {
	t.Helper()
	if !strings.Contains(text, mention) {
		t.Fatalf("%q is not in:\n%s", mention, text)
	}
}
