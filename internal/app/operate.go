package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/settings"
	"hongbao/internal/sqldb"
)

// CommandActor names a command in the log of actions.
const CommandActor = "command line"

// Books is the databases as an operator's command sees them, beside live servers or without any.
type Books struct {
	databases
	Ledger  *ledger.Ledger
	journal *journal.Journal
}

// WithBooks opens databases that a server has made, and closes them after use.
func WithBooks(ctx context.Context, storage Storage, use func(*Books) error) error {
	if storage.DatabaseURL == "" && !storage.has(ledgerFile) {
		return fmt.Errorf("%s holds no ledger: give the --data-dir or --database-url that the server uses", storage.DataDir)
	}
	return storage.withBooks(ctx, (*sqldb.DB).CheckSchema, use)
}

// Migrate creates or upgrades the schemas.
func Migrate(ctx context.Context, storage Storage) error {
	unlock, err := storage.lockDataDir()
	if err != nil {
		return err
	}
	return errors.Join(storage.withBooks(ctx, (*sqldb.DB).Migrate, func(*Books) error { return nil }), unlock())
}

func (s Storage) withBooks(ctx context.Context, prepare preparation, use func(*Books) error) error {
	d, err := s.open(ctx, prepare)
	if err != nil {
		return err
	}
	return errors.Join(use(&Books{d, ledger.New(d.ledger, time.Now), journal.New(d.journal)}), d.close())
}

// Hold stops grabs, refunds and events on books that have gone back in time. It also voids every live
// pool, since Redis and running nodes may remember wins that these books do not.
func Hold(ctx context.Context, storage Storage) error {
	if storage.DatabaseURL == "" {
		return WithBooks(ctx, storage, func(b *Books) error { return b.hold(ctx) })
	}
	// A restored database may be of an older release, and starting a server to upgrade it would pay at once.
	return storage.withBooks(ctx, (*sqldb.DB).Migrate, func(b *Books) error { return b.hold(ctx) })
}

func (b *Books) hold(ctx context.Context) error {
	if err := cmp.Or(b.setHeld(ctx, true), b.Ledger.NewEra(ctx)); err != nil {
		return err
	}
	for _, state := range []packet.State{packet.Scheduled, packet.Open} {
		err := b.Ledger.EachPage(ctx, ledger.Filter{State: state}, journal.MaxPackets, func(page []packet.Status) error {
			return b.journal.Void(ctx, packet.Nos(page))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Resume ends a hold.
func (b *Books) Resume(ctx context.Context) error { return b.setHeld(ctx, false) }

func (b *Books) setHeld(ctx context.Context, held bool) error {
	live, err := settings.Load(ctx, b.Ledger, settings.Defaults(0, 0), nil)
	if err == nil {
		_, err = live.Change(ctx, CommandActor, settings.Settings{Held: &held})
	}
	return err
}

// Frozen lists the frozen packets.
func (b *Books) Frozen(ctx context.Context) ([]packet.Status, error) {
	return b.Ledger.List(ctx, ledger.Filter{State: packet.Frozen}, math.MaxInt64, 1000)
}

// Dispute weighs a frozen packet's wins. With settle, it also pays those that it can and closes the packet.
func (b *Books) Dispute(ctx context.Context, id packet.ID, settle bool) (ledger.Dispute, error) {
	no, _ := id.No()
	statuses, err := b.Ledger.Statuses(ctx, []packet.No{no})
	if err != nil || len(statuses) == 0 || statuses[0].ID != id || statuses[0].State != packet.Frozen {
		return ledger.Dispute{}, cmp.Or(err, fmt.Errorf("%q is not a frozen packet; `hongbao frozen` lists them", id))
	}
	wins, err := b.journal.SetAside(ctx, no)
	if err != nil {
		return ledger.Dispute{}, err
	}
	if settle {
		return b.Ledger.Thaw(ctx, CommandActor, no, wins)
	}
	return b.Ledger.Judge(ctx, no, wins)
}
