package settings

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"hongbao/internal/admin"
	"hongbao/internal/clock"
	"hongbao/internal/money"
	"hongbao/internal/problem"
)

const pollInterval = 500 * time.Millisecond

// Live keeps this node's copy of the settings current. Only what was changed is stored, so a flag
// keeps its effect until someone overrides it.
type Live struct {
	store      *admin.Store
	defaults   fields
	currencies money.Currencies
	rules      atomic.Pointer[Rules]
	reading    sync.Mutex
}

// Load reads the stored settings.
func Load(ctx context.Context, store *admin.Store, defaults Settings, currencies money.Currencies) (*Live, error) {
	l := &Live{store: store, defaults: fieldsOf(defaults), currencies: currencies}
	return l, l.Refresh(ctx)
}

// Rules returns the settings in force.
func (l *Live) Rules() *Rules { return l.rules.Load() }

// Follow takes in other nodes' changes until the context ends.
func (l *Live) Follow(ctx context.Context, log *slog.Logger) {
	for range clock.Ticks(ctx, pollInterval) {
		poll, cancel := context.WithTimeout(ctx, 5*time.Second)
		if err := l.Refresh(poll); err != nil && ctx.Err() == nil {
			log.Warn("the settings could not be read; the last known stay in force", "error", err)
		}
		cancel()
	}
}

// Refresh reads the settings if they have changed.
func (l *Live) Refresh(ctx context.Context) error { return l.read(ctx, false) }

// Reread is Refresh for a database that went back in time, where a known version may be other settings.
func (l *Live) Reread(ctx context.Context) error { return l.read(ctx, true) }

func (l *Live) read(ctx context.Context, anyVersion bool) error {
	l.reading.Lock()
	defer l.reading.Unlock()
	known := int64(-1)
	if rules := l.Rules(); rules != nil && !anyVersion {
		known = *rules.Version
	}
	version, document, err := l.store.Settings(ctx, known)
	if err != nil || version == known {
		return err
	}
	var overrides fields
	if err := json.Unmarshal(document, &overrides); err != nil {
		return fmt.Errorf("stored settings: %w", err)
	}
	current, err := l.defaults.with(overrides).settings()
	if err != nil {
		return fmt.Errorf("stored settings: %w", err)
	}
	current.Version = &version
	rules, err := current.compile()
	if err == nil {
		l.rules.Store(rules)
	}
	return err
}

// Change applies the fields that are set, logs what differs under the actor's name, and returns the result.
func (l *Live) Change(ctx context.Context, actor string, change Settings) (Settings, error) {
	if err := change.clean(l.currencies); err != nil {
		return Settings{}, err
	}
	expected := change.Version
	change.Version, change.RolledBack = nil, nil
	if change.Held != nil && !*change.Held {
		change.RolledBack = new(false)
	}
	err := l.store.ChangeSettings(ctx, actor, func(version int64, document []byte) ([]byte, string, error) {
		var overrides fields
		if err := json.Unmarshal(document, &overrides); err != nil {
			return nil, "", err
		}
		before := l.defaults.with(overrides)
		after := before.with(fieldsOf(change))
		summary := before.describeChange(after)
		if summary != "" && expected != nil && *expected != version {
			return nil, "", problem.New(problem.WrongState, "version: is %d, but the settings are at %d: read them again", *expected, version)
		}
		document, err := json.Marshal(overrides.with(after.without(before)), json.Deterministic(true))
		return document, summary, err
	})
	if err == nil {
		err = l.Refresh(ctx)
	}
	return l.Rules().Settings, err
}

// HoldAfterRollback edits the stored settings for ledger.Hold.
func HoldAfterRollback(document []byte) ([]byte, error) {
	var overrides fields
	if err := json.Unmarshal(document, &overrides); err != nil {
		return nil, err
	}
	return json.Marshal(overrides.with(fieldsOf(Settings{Held: new(true), RolledBack: new(true)})), json.Deterministic(true))
}
