package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"hongbao/internal/clock"
	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/pool"
	"hongbao/internal/pool/redis"
	"hongbao/internal/service"
	"hongbao/internal/settings"
	"hongbao/internal/timeline"
)

const (
	lookInterval = 100 * time.Millisecond
	// lookTimeout allows for a hold that puts a great many packets in doubt.
	lookTimeout = time.Minute
	nodeActor   = "a node"
	wentBack    = "the database went back in time: payments are held and live packets are in doubt. " +
		"Run `hongbao recover`, then `hongbao resume`"
)

// lookout keeps a node true to its database. It holds the books when they go back in time, and follows others' holds.
type lookout struct {
	server   *Server
	db       databases
	books    *ledger.Ledger
	settings *settings.Live
	useCases *service.Service
	redis    *redis.Store      // nil with pools in memory
	witness  *timeline.Witness // nil with the embedded files, which cannot go back under a running node
	identity ledger.Identity
}

func keyspaceName(keyspace int64) string { return strconv.FormatInt(keyspace, 36) }

// newLookout checks the node's flags against the books, and puts the stores' transactions under watch.
func (s *Server) newLookout(ctx context.Context, d databases, books *ledger.Ledger, wins *journal.Journal, pools pool.Store) (*lookout, error) {
	l := &lookout{server: s, db: d, books: books}
	l.redis, _ = pools.(*redis.Store)
	pair := timeline.NewPair(d.ledger, d.journal)
	pairErr := s.config.checkPair(ctx, pair)
	if errors.Is(pairErr, timeline.ErrWentBack) {
		s.log.Error(wentBack, "cause", pairErr)
		pairErr = (&Books{d, books, wins}).hold(ctx, pairErr.Error())
	}
	if pairErr != nil {
		return nil, pairErr
	}
	identity, err := books.Agree(ctx, s.zone.String(), s.currencies)
	if err != nil {
		return nil, err
	}
	l.use(identity)
	if d.ledger.Embedded() {
		books.Commit, wins.Commit = pair.Committers()
		return l, pair.Join(ctx, identity.ID)
	}
	var board timeline.Board
	if l.redis != nil {
		board = l.redis
	}
	if l.witness, err = timeline.NewWitness(d.ledger.Read(ctx), identity.Timeline, board); err != nil {
		return nil, err
	}
	books.Commit, wins.Commit = l.witness.Committer(d.ledger), l.witness.Committer(d.journal)
	books.Verify = func(ctx context.Context) error { return l.witness.Verify(ctx, d.ledger.Read(ctx)) }
	return l, nil
}

// start takes a first look before anything is paid. It reads the marks under the keys that the database came with,
// and only then gives a copy keys of its own.
func (l *lookout) start(ctx context.Context) error {
	if err := l.look(ctx); err != nil {
		return err
	}
	home, err := l.home(ctx)
	if err != nil {
		return err
	}
	_, err = l.books.ChangeIdentity(ctx, func(i *ledger.Identity) error {
		i.MoveTo(home)
		return nil
	})
	if err != nil {
		return err
	}
	if err := l.look(ctx); err != nil {
		return err
	}
	if rules := l.settings.Rules(); *rules.RolledBack {
		l.server.log.Error(wentBack)
	} else if *rules.Held {
		l.server.log.Warn("grabs, refunds and events are held; `hongbao resume` ends that")
	}
	l.server.background(l.run)
	if l.witness != nil {
		l.server.background(l.witness.Publish)
	}
	return nil
}

func (l *lookout) home(ctx context.Context) (string, error) {
	if l.db.ledger.Embedded() {
		return filepath.Abs(l.server.config.DataDir)
	}
	return l.db.ledger.Home(ctx)
}

func (l *lookout) run(ctx context.Context) {
	failing := false
	for range clock.Ticks(ctx, lookInterval) {
		err := l.look(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			l.server.log.Warn("the books could not be checked, and will be again", "error", err)
		}
		failing = err != nil
		if zone := l.identity.Zone; zone != l.server.zone.String() {
			l.server.fail(fmt.Errorf("the books now keep their days in %s: start again with --time-zone %[1]s", zone))
			return
		}
	}
}

func (l *lookout) look(ctx context.Context) error {
	reading, cancel := context.WithTimeout(ctx, pingTimeout*5)
	defer cancel()
	verdict := l.books.Verify(reading)
	identity, err := l.books.Identity(reading)
	if err != nil {
		return err
	}
	if !errors.Is(verdict, timeline.ErrWentBack) && identity.Timeline == l.identity.Timeline {
		l.use(identity)
		return verdict
	}
	ctx, cancel = context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	if err := l.holdIfBack(ctx); err != nil {
		return err
	}
	return l.followHold(ctx)
}

func (l *lookout) holdIfBack(ctx context.Context) error {
	if l.witness == nil {
		return nil
	}
	_, err := l.books.Hold(ctx, ledger.Hold{
		Actor: nodeActor, Cause: timeline.ErrWentBack.Error(),
		EndTimeline: l.witness.EndIfBack, EditSettings: settings.HoldAfterRollback,
	})
	return err
}

// followHold drops what the node remembers of the lost time. Its transactions fail until the last step.
func (l *lookout) followHold(ctx context.Context) error {
	identity, err := l.books.Identity(ctx)
	if err != nil || identity.Timeline == l.identity.Timeline {
		return err
	}
	l.server.log.Error(wentBack)
	if err := l.settings.Reread(ctx); err != nil {
		return err
	}
	l.useCases.AwaitPayments() // those from before the hold would pay on the new timeline
	if err := l.useCases.Engine.Forget(ctx); err != nil {
		return err
	}
	if err := l.useCases.Reader.Reset(ctx); err != nil {
		return err
	}
	if l.witness != nil {
		if err := l.witness.Adopt(l.db.ledger.Read(ctx), identity.Timeline); err != nil {
			return err
		}
	}
	l.use(identity)
	return nil
}

func (l *lookout) use(identity ledger.Identity) {
	l.identity = identity
	if l.redis != nil {
		l.redis.SetKeyspace(keyspaceName(identity.Keyspace))
	}
}
