package e2e

import (
	"fmt"
	"strings"
	"testing"

	"hongbao/client"
	"hongbao/test/harness"
)

func TestAuditNamesARowAlteredByHand(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "sender-ann", Amount: 1000, Count: 5, Split: "equal"}).ID
		s.wantGrab(id, "winner-bo", client.Won)
		s.cancel(id)
		s.deposit("saver-cy", 50)
		s.awaitUnwritten(0)
		s.Stop()

		wantNamed := func(name, update string) {
			s.storage.AlterLedger(t, update)
			audit := s.storage.Command("audit").Run(t)
			if audit.ExitCode() != 1 || !strings.Contains(audit.Stdout(), name) {
				t.Errorf("%s: the audit exited with %d:\n%s", update, audit.ExitCode(), audit.Output())
			}
		}
		tests := []struct{ table, column, where, named string }{
			{"hb_wallets", "balance", "user_id = 'winner-bo'", "winner-bo"},
			{"hb_wallets", "carry", "user_id = 'saver-cy'", "saver-cy"},
			{"hb_entries", "amount", "user_id = 'saver-cy'", "saver-cy"},
			{"hb_entries", "amount", "type = 'refund'", "sender-ann"},
			{"hb_packets", "amount", "amount > 0", id},
			{"hb_progress", "claimed_count", "claimed_count > 0", id},
			{"hb_progress", "refunded_amount", "claimed_count > 0", id},
		}
		for _, test := range tests {
			update := fmt.Sprintf("UPDATE %s SET %s = %[2]s + %%d WHERE %s", test.table, test.column, test.where)
			wantNamed(test.named, fmt.Sprintf(update, 1))
			s.storage.AlterLedger(t, fmt.Sprintf(update, -1))
		}
		wantNamed(id, "UPDATE hb_claim_runs SET claims = REPLACE(claims, ',200,', ',201,')")
		s.storage.AlterLedger(t, "UPDATE hb_claim_runs SET claims = REPLACE(claims, ',201,', ',200,')")
	})
}

func TestAuditPassesBesideABusyServer(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		const count = 20_000
		crowd := s.newCrowd(s.send(client.SendRequest{SenderID: "ann", Amount: 100 * count, Count: count}).ID)
		crowd.admit(usersPerRound)

		audit := s.storage.Command("audit").Start(t)
		for audit.Running() && crowd.admitted < count {
			crowd.admit(1)
		}

		crowd.finish()
		if audit.Wait() != 0 {
			t.Errorf("the audit exited with %d:\n%s", audit.ExitCode(), audit.Output())
		}
	})
}

func TestAuditWithoutALedgerDoesNotPass(t *testing.T) {
	harness.Each(t, harness.Stacks, func(t *testing.T, storage *harness.Storage) {
		if audit := storage.Command("audit").Run(t); audit.ExitCode() != 2 {
			t.Errorf("the audit exited with %d:\n%s", audit.ExitCode(), audit.Output())
		}
	})
}
