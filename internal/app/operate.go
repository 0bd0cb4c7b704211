package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"hongbao/internal/admin"
	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/timeline"
	"hongbao/internal/upgrade"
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
	return storage.withMadeBooks(ctx, func(b *Books) error {
		err := storage.checkPair(ctx, timeline.NewPair(b.ledger, b.databases.journal))
		if errors.Is(err, timeline.ErrWentBack) {
			return fmt.Errorf("%w; put the newer one back, or run `hongbao hold`", err)
		}
		if err != nil {
			return err
		}
		return use(b)
	})
}

func (s Storage) withMadeBooks(ctx context.Context, use func(*Books) error) error {
	if s.DatabaseURL == "" && !s.has(ledgerFile) {
		return s.errNoLedger()
	}
	return s.withBooks(ctx, checkSchemas, use)
}

func (s Storage) errNoLedger() error {
	return fmt.Errorf("%s holds no ledger: give the --data-dir or --database-url that the server uses", s.DataDir)
}

// Migrate creates or upgrades the schemas.
func Migrate(ctx context.Context, storage Storage, show upgrade.Progress) error {
	unlock, err := storage.lockDataDir()
	if err != nil {
		return err
	}
	return errors.Join(storage.withBooks(ctx, upgrading(show), func(*Books) error { return nil }), unlock())
}

func (s Storage) withBooks(ctx context.Context, prepare preparation, use func(*Books) error) error {
	d, err := s.open(ctx, prepare)
	if err != nil {
		return err
	}
	return errors.Join(use(&Books{d, ledger.New(d.ledger, time.Now), journal.New(d.journal)}), d.close())
}

// ChangeZone makes the books keep their days in another zone, and returns the one before.
func (b *Books) ChangeZone(ctx context.Context, name string) (former string, err error) {
	zone, err := loadZone(name)
	if err != nil {
		return "", err
	}
	_, err = b.Ledger.ChangeIdentity(ctx, func(i *ledger.Identity) error {
		former, i.Zone = i.Zone, zone.String()
		return nil
	})
	if err != nil {
		return "", err
	}
	return former, b.Ledger.Admin.LogAction(ctx, admin.Action{Actor: CommandActor, Name: "change zone", Detail: former + " to " + zone.String()})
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
	if statuses[0].InDoubt() {
		return ledger.Dispute{}, ledger.ErrInDoubt
	}
	// A crash may have cut the freezing short.
	if err := b.journal.Seal(ctx, []packet.No{no}); err != nil {
		return ledger.Dispute{}, err
	}
	wins, err := b.journal.Unpaid(ctx, no)
	if err != nil {
		return ledger.Dispute{}, err
	}
	if settle {
		return b.Ledger.Thaw(ctx, CommandActor, no, wins)
	}
	return b.Ledger.Judge(ctx, no, wins)
}
