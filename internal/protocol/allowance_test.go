package protocol

import (
	"crypto/rand"
	"testing"
	"time"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/settings"
	"hongbao/internal/testenv/rig"
)

func TestDailyLimitStartsAgainAtMidnightInTheConfiguredZone(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		node := s.NodeWith(rig.Options{Zone: time.FixedZone("Shanghai", 8*3600), Now: func() time.Time { return s.Now().UTC() }})
		_, err := node.Settings.Change(t.Context(), "test", settings.Settings{SendLimits: map[string]settings.SendLimit{"CNY": {DailyCount: 1}}})
		must(t, err)
		s.Post(&ledger.Move{Entry: ledger.Entry{Wallet: rig.Wallet("ann"), No: packet.NewNo(s.Now()), Type: ledger.Deposit, Amount: 100}})
		order := packet.DefaultOrder()
		order.SenderID, order.Amount, order.Count = "ann", 1, 1

		midnightUTC := s.Now().Truncate(24 * time.Hour).Add(24 * time.Hour)
		for _, try := range []struct {
			after   time.Duration
			allowed bool
		}{
			{15 * time.Hour, true},
			{16*time.Hour - time.Minute, false},
			{16 * time.Hour, true},
			{24 * time.Hour, false},
			{40*time.Hour - time.Minute, false},
			{40 * time.Hour, true},
		} {
			s.Skip(midnightUTC.Add(try.after).Sub(s.Now()))
			if _, err := node.Send(t.Context(), rand.Text(), order); (err == nil) != try.allowed || err != nil && !problem.Is(err, problem.LimitExceeded) {
				t.Errorf("%s after midnight in UTC: got %v, want allowed %t", try.after, err, try.allowed)
			}
		}
	})
}
