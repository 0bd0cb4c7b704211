package app

import (
	"context"
	"errors"
	"fmt"

	"hongbao/internal/admin"
	"hongbao/internal/ledger"
	"hongbao/internal/pool"
	"hongbao/internal/pool/redis"
	"hongbao/internal/recovery"
	"hongbao/internal/settings"
	"hongbao/internal/sqldb"
	"hongbao/internal/timeline"
	"hongbao/internal/upgrade"
	"hongbao/internal/wallets"
)

// Hold stops the payments of books that have gone back in time, and puts their live packets in doubt.
func Hold(ctx context.Context, storage Storage, show upgrade.Progress) error {
	if storage.DatabaseURL == "" && !storage.has(ledgerFile) {
		return storage.errNoLedger()
	}
	// A restored database may be of an older release, and starting a server to upgrade it would pay at once.
	// Only an upgrade needs the data folder to itself.
	if storage.withBooks(ctx, checkSchemas, func(*Books) error { return nil }) != nil {
		if err := Migrate(ctx, storage, show); err != nil {
			return err
		}
	}
	return storage.withBooks(ctx, checkSchemas, func(b *Books) error {
		err := storage.checkPair(ctx, timeline.NewPair(b.ledger, b.databases.journal))
		if err != nil && !errors.Is(err, timeline.ErrWentBack) {
			return err
		}
		return b.hold(ctx, "held by the operator")
	})
}

func (b *Books) hold(ctx context.Context, cause string) error {
	identity, err := b.Ledger.ChangeIdentity(ctx, func(*ledger.Identity) error { return nil })
	if err != nil {
		return err
	}
	_, err = b.Ledger.Hold(ctx, ledger.Hold{
		Actor: CommandActor, Cause: cause, EditSettings: settings.HoldAfterRollback,
		EndTimeline: func(tx sqldb.Session) (bool, error) { return true, timeline.End(tx) },
	})
	if err != nil || !b.ledger.Embedded() {
		return err
	}
	return timeline.NewPair(b.ledger, b.databases.journal).Join(ctx, identity.ID)
}

// Resume ends a hold.
func (b *Books) Resume(ctx context.Context) error {
	live, err := settings.Load(ctx, b.Ledger.Admin, settings.Defaults(0, 0), nil)
	if err == nil {
		_, err = live.Change(ctx, CommandActor, settings.Settings{Held: new(false)})
	}
	return err
}

// Recover enters what the evidence has and the books lack.
func (b *Books) Recover(ctx context.Context, storage Storage, options recovery.Options) (recovery.Summary, error) {
	identity, err := b.Ledger.Identity(ctx)
	if err != nil {
		return recovery.Summary{}, err
	}
	stores := recovery.Stores{Ledger: b.Ledger, Journal: b.journal, Credits: wallets.NewFollower(b.ledger), Currencies: identity.Currencies}
	if storage.RedisURL != "" {
		client, err := redis.Connect(storage.RedisURL)
		if err != nil {
			return recovery.Summary{}, err
		}
		defer client.Close()
		pools := redis.New(client, storage.RedisPrefix)
		stores.Pools = []pool.Store{pools.In(keyspaceName(identity.Keyspace)), pools.In(keyspaceName(identity.FormerKeyspace))}
	}
	summary, err := recovery.Run(ctx, stores, options)
	if err != nil || options.DryRun || summary.Entered == 0 && summary.Released == 0 {
		return summary, err
	}
	detail := fmt.Sprintf("entered %d records, released %d packets, left %d unreconciled", summary.Entered, summary.Released, summary.Unreconciled)
	return summary, b.Ledger.Admin.LogAction(ctx, admin.Action{Actor: CommandActor, Name: "recover", Detail: detail})
}
