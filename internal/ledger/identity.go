package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"hongbao/internal/money"
	"hongbao/internal/sqldb"
	"hongbao/internal/timeline"
)

// Identity is what the stored data depends on. Every node must agree with it.
type Identity struct {
	ID       int64
	Timeline int64
	// Keyspace names the ledger's keys in Redis. A copy of the database gets one of its own, in another Home.
	Keyspace, FormerKeyspace int64
	Home                     string
	Zone                     string
	Currencies               money.Currencies
}

// Identity reads the ledger's identity, which is blank until the first ChangeIdentity.
func (l *Ledger) Identity(ctx context.Context) (Identity, error) {
	return readIdentity(l.db.Read(ctx), "")
}

func readIdentity(s sqldb.Session, lock string) (i Identity, err error) {
	var currencies []byte
	err = s.Scan("SELECT ledger_id, timeline, keyspace, former_keyspace, home, zone, currencies FROM hb_identity WHERE id = 1"+lock,
		nil, &i.ID, &i.Timeline, &i.Keyspace, &i.FormerKeyspace, &i.Home, &i.Zone, &currencies)
	if err != nil {
		return i, err
	}
	return i, json.Unmarshal(currencies, &i.Currencies)
}

// ChangeIdentity lets edit rewrite the identity under a lock. A blank one is given its names first.
func (l *Ledger) ChangeIdentity(ctx context.Context, edit func(*Identity) error) (i Identity, err error) {
	err = l.db.Write(ctx, func(tx sqldb.Session) error {
		if i, err = readIdentity(tx, tx.ForUpdate); err != nil {
			return err
		}
		if i.ID == 0 {
			i.ID, i.Timeline, i.Keyspace = timeline.NewID(), timeline.NewID(), timeline.NewID()
		}
		if err := edit(&i); err != nil {
			return err
		}
		currencies, err := json.Marshal(i.Currencies, json.Deterministic(true))
		if err != nil {
			return err
		}
		return tx.Exec("UPDATE hb_identity SET ledger_id = ?, timeline = ?, keyspace = ?, former_keyspace = ?, "+
			"home = ?, zone = ?, currencies = ? WHERE id = 1",
			i.ID, i.Timeline, i.Keyspace, i.FormerKeyspace, i.Home, i.Zone, string(currencies))
	})
	return i, err
}

// MoveTo notes where the database is. If that has changed it may be a clone, which must not touch the original's keys.
func (i *Identity) MoveTo(home string) {
	if i.Home != "" && i.Home != home {
		i.FormerKeyspace, i.Keyspace = i.Keyspace, timeline.NewID()
	}
	i.Home = home
}

// Agree takes in a node's zone and currencies, and refuses those that would give the stored data another meaning.
func (l *Ledger) Agree(ctx context.Context, zone string, currencies money.Currencies) (Identity, error) {
	if err := l.checkDropped(ctx, currencies); err != nil {
		return Identity{}, err
	}
	return l.ChangeIdentity(ctx, func(i *Identity) error {
		if i.Zone != "" && i.Zone != zone {
			return fmt.Errorf("--time-zone is %s, but the books keep their days in %s: give that, or change it with `hongbao zone %[1]s`", zone, i.Zone)
		}
		for _, code := range slices.Sorted(maps.Keys(currencies)) {
			if stored, known := i.Currencies[code]; known && stored != currencies[code] {
				return fmt.Errorf("--currencies has %s:%d, but the books keep it as %[1]s:%[3]d, and its decimal places cannot change",
					code, currencies[code], stored)
			}
		}
		i.Zone, i.Currencies = zone, currencies
		return nil
	})
}

// checkDropped lets a currency go only if it was never used. That takes a scan, so it asks only after a change.
func (l *Ledger) checkDropped(ctx context.Context, currencies money.Currencies) error {
	stored, err := l.Identity(ctx)
	if err != nil || maps.Equal(stored.Currencies, currencies) {
		return err
	}
	codes := sqldb.Arguments(slices.Collect(maps.Keys(currencies)))
	var dropped string
	query := "SELECT currency FROM hb_wallets WHERE currency NOT IN " + sqldb.Parameters(len(codes)) + " LIMIT 1"
	if err := l.db.Read(ctx).Scan(query, codes, &dropped); err != nil || dropped == "" {
		return err
	}
	return fmt.Errorf("--currencies lacks %s, in which the books have wallets: add it again, with its decimal places", dropped)
}
