package protocol

import (
	"errors"
	"testing"

	"hongbao/internal/sqldb"
	"hongbao/internal/testenv/rig"
)

func TestNothingRunsOrCommitsAfterAFailedStatement(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		const insert = "INSERT INTO hb_wallets (bucket, user_id, currency, balance, carry, recent) " +
			"VALUES (0, ?, 'CNY', 1, 0, ?)"
		err := s.LedgerDB.Write(t.Context(), func(tx sqldb.Session) error {
			must(t, tx.Exec(insert, "ann", []byte{}))
			first := tx.Exec(insert, "ann", []byte{})
			second := tx.Exec(insert, "bob", []byte{})
			if first == nil || !errors.Is(second, first) {
				t.Errorf("the statement after %v gave %v", first, second)
			}
			return nil
		})
		if wallets := s.Number(s.LedgerDB, "SELECT COUNT(*) FROM hb_wallets WHERE user_id IN ('ann', 'bob')"); !errors.Is(err, sqldb.ErrDuplicate) || wallets != 0 {
			t.Errorf("the transaction gave %v and left %d wallets", err, wallets)
		}
	})
}
