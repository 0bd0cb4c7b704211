package protocol

import (
	"strings"
	"testing"

	"hongbao/internal/packet"
	"hongbao/internal/testenv/rig"
)

// alterations are undone after each audit. In a finding, ID stands for the packet's.
var alterations = []struct{ change, undo, finding string }{
	{"hb_wallets SET balance = balance + 1 WHERE user_id = 'ann'", "hb_wallets SET balance = balance - 1 WHERE user_id = 'ann'", `wallet "ann" (CNY): the balance is 101`},
	{"hb_wallets SET carry = 1 WHERE user_id = 'ann'", "hb_wallets SET carry = 0", "CNY total"},
	{"hb_wallets SET user_id = 'eve' WHERE user_id = 'ann'", "hb_wallets SET user_id = 'ann' WHERE user_id = 'eve'", `wallet "ann" (CNY): the balance is 0`},
	{"hb_entries SET amount = amount + 1 WHERE type = 'deposit'", "hb_entries SET amount = amount - 1 WHERE type = 'deposit'", `wallet "sender"`},
	{"hb_entries SET amount = amount + 1 WHERE type = 'send'", "hb_entries SET amount = amount - 1 WHERE type = 'send'", "ID: its amount is 303, but the sender paid 302"},
	{"hb_entries SET amount = 1 WHERE type = 'refund'", "hb_entries SET amount = 203 WHERE type = 'refund'", "ID: it shows 203 refunded, but the sender got 1"},
	{"hb_entries SET user_id = 'eve' WHERE type = 'refund'", "hb_entries SET user_id = 'sender'", `ID: its refund entry is in the CNY wallet of "eve"`},
	{"hb_claims SET amount = 101", "hb_claims SET amount = 100", "ID: it shows 100 claimed in 1 claims, but its 1 claims add up to 101"},
	{"hb_claims SET slot = 2", "hb_claims SET slot = 0", "ID: some claims differ from the shares"},
	{"hb_claims SET user_id = 'eve'", "hb_claims SET user_id = 'ann'", `wallet "eve"`},
	{"hb_claims SET packet_no = packet_no + 1", "hb_claims SET packet_no = packet_no - 1", "does not exist, but has rows in hb_claims"},
	{"hb_shares SET packet_no = packet_no + 1", "hb_shares SET packet_no = packet_no - 1", "ID: it is 303 in 3 shares, but its 0 stored shares"},
	{"hb_packets SET amount = 304", "hb_packets SET amount = 303", "ID: it is 304 in 3 shares"},
	{"hb_progress SET claimed_count = 2", "hb_progress SET claimed_count = 1", "ID: it shows 100 claimed in 2 claims"},
	{"hb_progress SET refunded_amount = 200", "hb_progress SET refunded_amount = 203", "which leaves 3"},
	{"hb_progress SET state = 'open'", "hb_progress SET state = 'cancelled'", "ID: it is open"},
	{"hb_progress SET due_at = 1", "hb_progress SET due_at = 0", "ID: it is cancelled, which does not fit its due_at"},
}

func TestAuditNamesEachKindOfAlteredRow(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		_, err := s.Ledger.Settle(t.Context(), map[packet.No][]packet.Win{p.No: {s.Win("ann", 0)}})
		must(t, err)
		_, err = s.Node().Cancel(t.Context(), p)
		must(t, err)
		for _, a := range alterations {
			if findings := s.Findings(); findings != "" {
				t.Fatalf("before %q the audit found:\n%s", a.change, findings)
			}
			s.Exec(s.LedgerDB, "UPDATE "+a.change)
			if findings := strings.ReplaceAll(s.Findings(), string(p.ID), "ID"); !strings.Contains(findings, a.finding) {
				t.Errorf("after %q, want %q among:\n%s", a.change, a.finding, findings)
			}
			s.Exec(s.LedgerDB, "UPDATE "+a.undo)
		}
	})
}
