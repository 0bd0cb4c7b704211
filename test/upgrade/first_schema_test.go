package upgrade

import (
	"strings"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func TestMigrateUpgradesTheFirstLedgerSchema(t *testing.T) {
	harness.Each(t, harness.Stacks, func(t *testing.T, storage *harness.Storage) {
		b := &books{Storage: storage, t: t}
		node, url := serveFormer(t, storage)
		b.use(url)
		id := b.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2, Funding: "external"})
		first := b.grab(id, "bo", client.Won)
		node.Kill()
		for _, table := range []string{"settings", "actions", "feed", "sinks", "operators", "logins", "spending"} {
			b.TellDatabase(t, "DROP TABLE hb_"+table)
		}
		b.TellDatabase(t, "DELETE FROM hb_ledger_version WHERE version_id > 1")
		if !strings.HasPrefix(b.DatabaseURL, "mysql:") { // there a migration must be safe to run again
			b.TellDatabase(t, "DROP INDEX hb_packets_by_opening")
		}
		wantMention(t, b.Run(t, "audit").Output(), "version 1")

		b.Operate(t, "migrate")
		b.CheckBooks(t)
		b.Operate(t, "migrate")

		b.use(b.Serve(t).URL)
		_, err := b.api.PutSettings(t.Context(), client.Settings{UserRate: new(7)})
		testenv.Require(t, err)
		want(t, "the first claim", b.grab(id, "bo", client.AlreadyWon).ClaimID, first.ClaimID)
		want(t, "the two shares", first.Amount+b.grab(id, "cy", client.Won).Amount, 100)
		want(t, "the claimed amount", b.packet(id).ClaimedAmount, 100)
	})
}

func TestHoldDoesNotUpgradeAFolderThatIsInUse(t *testing.T) {
	t.Parallel()
	b := &books{Storage: harness.Embedded.New(t), t: t}
	_, url := serveFormer(t, b.Storage)
	b.use(url)
	id := b.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2, Funding: "external"})
	wantMention(t, b.Run(t, "hold").Output(), "is in use")
	b.grab(id, "bo", client.Won)
}
