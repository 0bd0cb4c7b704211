package protocol

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/testenv/rig"
)

// alteration is a change of a table, and what takes it back. In the finding, ID stands for the small packet's.
type alteration struct{ table, change, undo, where, finding string }

const (
	ofSmall     = "packet_no = (SELECT MIN(packet_no) FROM hb_packets)"
	claimsOfAnn = `wallet "ann" (CNY): its claims differ`
)

// plusOne raises a column.
func plusOne(table, column, where, finding string) alteration {
	return alteration{table, column + " = " + column + " + 1", column + " = " + column + " - 1", where, finding}
}

// inClaims replaces some text in the packets' claims.
func inClaims(old, other, finding string) alteration {
	const replace = "claims = REPLACE(claims, '%s', '%s')"
	return alteration{"hb_claim_runs", fmt.Sprintf(replace, old, other), fmt.Sprintf(replace, other, old), "", finding}
}

var alterations = []alteration{
	plusOne("hb_wallets", "balance", "user_id = 'ann'", `wallet "ann" (CNY): the balance is 101`),
	plusOne("hb_wallets", "carry", "user_id = 'ann'", "CNY total"),
	plusOne("hb_wallets", "bucket", "user_id = 'ann'", `wallet "ann" (CNY): it is in the wrong bucket`),
	{"hb_wallets", "user_id = 'eve'", "user_id = 'ann'", "balance = 100", `wallet "ann" (CNY): the balance is 0`},
	{"hb_wallets", "has_older = 0", "has_older = 1", "user_id = 'busy'", "1 wallets have claims in hb_history, but 0 say so"},
	plusOne("hb_history", "amount", "", `wallet "busy" (CNY): its claims differ`),
	plusOne("hb_history", "claimed_at", "", `wallet "busy" (CNY): its claims differ`),
	{"hb_buckets", "written = written + 9", "written = written - 9", "", `wallet "bob" (CNY): the balance is 0`},
	{"hb_buckets", "written = written + 9", "written = written - 9", "bucket = 0", "hb_buckets goes up to 9"},
	plusOne("hb_credit_head", "seq", "", "hb_credits ends at 3, but hb_credit_head is at 4"),
	{"hb_credits", "seq = -seq", "seq = -seq", "", `wallet "bob" (CNY): the balance is 0`},
	plusOne("hb_entries", "amount", "type = 'deposit'", `wallet "sender"`),
	plusOne("hb_entries", "amount", "type = 'refund'", "ID: it shows 203 refunded, but the sender got 204"),
	{"hb_entries", "user_id = 'eve'", "user_id = 'sender'", "", `ID: its refund entry is in the CNY wallet of "eve"`},
	inClaims(`"ann",0,100`, `"ann",0,101`, "ID: it shows 100 claimed in 1 claims, but its 1 claims add up to 101"),
	inClaims(`"ann",0`, `"ann",1`, claimsOfAnn),
	inClaims("ann", "eve", `wallet "eve"`),
	plusOne("hb_claim_runs", "claimed_at", ofSmall, claimsOfAnn),
	plusOne("hb_claim_runs", "first_slot", ofSmall, "ID: some claims differ from the shares"),
	plusOne("hb_claim_runs", "packet_no", "", "does not exist, but has rows in hb_claims"),
	plusOne("hb_shares", "packet_no", "", "in 257 shares, but its 0 stored shares"),
	plusOne("hb_packets", "amount", "", "ID: it is 304 in 3 shares"),
	plusOne("hb_packets", "amount", "", `wallet "sender"`),
	plusOne("hb_progress", "claimed_count", ofSmall, "ID: it shows 100 claimed in 2 claims"),
	plusOne("hb_progress", "refunded_amount", ofSmall, "which leaves -1"),
	plusOne("hb_progress", "slot_mark", ofSmall, "ID: its claims are not on the slots that it shows as taken"),
	plusOne("hb_progress", "due_at", ofSmall, "ID: it is cancelled, which does not fit its due_at"),
	{"hb_progress", "state = 'open'", "state = 'cancelled'", ofSmall, "ID: it is open"},
}

func TestAuditNamesEachKindOfAlteredRow(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		small := s.Send(3)
		s.Skip(time.Second)
		large := s.Send(packet.SmallShares + 1)
		settleNow(t, s, small, s.Win("ann", 0))
		settleNow(t, s, large, drops(s, "busy", 1, busyWins)...)
		writeWallets(t, s)
		settleNow(t, s, large, s.Win("bob", 0)) // stays a credit
		_, err := s.Node().Cancel(t.Context(), small)
		must(t, err)
		for _, a := range alterations {
			if findings := s.Findings(); findings != "" {
				t.Fatalf("before %q in %s the audit found:\n%s", a.change, a.table, findings)
			}
			where := " WHERE " + cmp.Or(a.where, "1 = 1")
			s.Exec(s.LedgerDB, "UPDATE "+a.table+" SET "+a.change+where)
			findings := strings.ReplaceAll(s.Findings(), string(small.ID), "ID")
			if !strings.Contains(findings, a.finding) {
				t.Errorf("after %q in %s, want %q among:\n%s", a.change, a.table, a.finding, findings)
			}
			s.Exec(s.LedgerDB, "UPDATE "+a.table+" SET "+a.undo+where)
		}
		s.Exec(s.LedgerDB, "UPDATE hb_wallets SET recent = ?", []byte{})
		if findings := s.Findings(); !strings.Contains(findings, claimsOfAnn) {
			t.Errorf("without the rows' claims, the audit found only:\n%s", findings)
		}
	})
}

func TestAuditNamesAUserWithTwoSlotsOfALargePacket(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(packet.SmallShares + 1)
		settleNow(t, s, p, s.Win("ann", 0))
		settleNow(t, s, p, s.Win("ann", 1))
		if findings := s.Findings(); !strings.Contains(findings, string(p.ID)+": a user holds two of its slots") {
			t.Errorf("the audit found only:\n%s", findings)
		}
	})
}
