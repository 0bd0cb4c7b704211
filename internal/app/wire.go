package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"hongbao/internal/admin"
	"hongbao/internal/auth"
	"hongbao/internal/budget"
	"hongbao/internal/current"
	"hongbao/internal/grab"
	"hongbao/internal/httpapi"
	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/limit"
	"hongbao/internal/operator"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/service"
	"hongbao/internal/settings"
	"hongbao/internal/settle"
)

// lastSettlement bounds settling at shutdown. What is left stays in the journal for the next start.
const lastSettlement = 5 * time.Second

// backlogBytesPerWin allows for a long user id, and for room that is not used yet.
const backlogBytesPerWin = 80

func (s *Server) start(ctx context.Context, version string) (err error) {
	if s.parsed, err = s.config.parse(); err != nil {
		return err
	}
	unlock, err := s.config.lockDataDir()
	if err != nil {
		return err
	}
	s.stops = append(s.stops, unlock)
	authenticator, err := s.newAuthenticator()
	if err != nil {
		return err
	}
	d, err := s.openDatabases(ctx)
	if err != nil {
		return err
	}
	limiter := limit.New()
	limiter.OnBan = func(key limit.Key, duration time.Duration) {
		s.log.Warn("banned for hitting a rate limit again and again", "who", key.Name, "seconds", duration.Seconds())
	}
	pools, err := s.openPools(ctx, limiter)
	if err != nil {
		return err
	}
	useCases, err := s.startService(ctx, d, pools, limiter)
	if err != nil {
		return err
	}
	if err := s.startEvents(ctx, useCases); err != nil {
		return err
	}
	metrics := s.metricsHandler(useCases)
	if err := cmp.Or(
		s.servePrivately(ctx, "--metrics-listen", s.config.MetricsListen, metrics),
		s.servePrivately(ctx, "--pprof-listen", s.config.PprofListen, profiler()),
	); err != nil {
		return err
	}
	api, err := httpapi.New(httpapi.Config{
		Service: useCases, Auth: authenticator, Limiter: limiter, TrustedProxies: s.proxies, CORSOrigins: s.origins,
		Desk: operator.NewDesk(useCases.Ledger.Admin, limiter), ConsoleSenders: trimmed(s.config.ConsoleSenders), Playground: s.config.Playground,
		Log: s.log, Version: version, Health: s.stores.health, Metrics: metrics,
	})
	if err != nil {
		return err
	}
	if err := s.listen(ctx, api); err != nil {
		return err
	}
	return s.offerSetUp(ctx, useCases.Ledger.Admin)
}

func (s *Server) offerSetUp(ctx context.Context, store *admin.Store) error {
	operators, err := store.Operators(ctx)
	if err != nil || len(operators) > 0 {
		return err
	}
	link, err := operator.NewLink(ctx, store)
	s.SetUpLink = s.URL + link
	return err
}

func (s *Server) newAuthenticator() (*auth.Authenticator, error) {
	keys, keyPath, err := s.config.secrets(s.config.APIKey, APIKeyFile)
	if err != nil {
		return nil, err
	}
	secrets, _, err := s.config.secrets(s.config.TokenSecret, tokenSecretFile)
	if err != nil {
		return nil, err
	}
	const soundBytes = 32
	if slices.ContainsFunc(slices.Concat(keys, secrets), func(secret string) bool { return len(secret) < soundBytes }) {
		s.log.Warn("an API key or token secret is shorter than 32 characters, and may be guessed")
	}
	s.APIKey, s.APIKeyPath = keys[0], keyPath
	return auth.New(keys, secrets, s.clock.Now), nil
}

func (s *Server) startService(ctx context.Context, d databases, pools pool.Store, limiter *limit.Limiter) (*service.Service, error) {
	books, wins := ledger.New(d.ledger, s.clock.Now), journal.New(d.journal)
	lookout, err := s.newLookout(ctx, d, books, wins, pools)
	if err != nil {
		return nil, err
	}
	live, err := settings.Load(ctx, books.Admin, settings.Defaults(s.config.UserRate, s.config.IPRate), s.currencies)
	if err != nil {
		return nil, fmt.Errorf("read the settings: %w", err)
	}
	reader := current.New(d.ledger, books, wins)
	if err := reader.Refresh(ctx); err != nil {
		return nil, fmt.Errorf("read the wins that are not written yet: %w", err)
	}
	var engine *grab.Engine
	keeper := memoryKeeper{databases: d}
	settler := settle.New(wins, books, reader, settle.Config{
		Log: s.log, MaxBacklog: min(s.config.MaxBacklog, budget.Backlog.Bytes()/backlogBytesPerWin),
		Held: func() bool { return *live.Rules().Held },
		Ended: func(status packet.Status) {
			engine.Retire(status)
			if status.ClaimedCount >= largePoolHolders {
				keeper.freed.Store(true)
			}
		},
	})
	engine = grab.New(grab.Config{
		Pools: pools, Journal: wins, Ledger: books, Reader: reader, Limiter: limiter, Log: s.log, Now: s.clock.Now,
		Overfull: settler.Overfull, Alone: s.config.RedisURL == "",
	})
	s.onStop(engine.Close)
	useCases := service.New(service.Config{
		Ledger: books, Journal: wins, Reader: reader, Settler: settler,
		Engine: engine, Settings: live, Currencies: s.currencies, Zone: s.zone, Now: s.clock.Now,
	})
	lookout.settings, lookout.useCases = live, useCases
	if err := lookout.start(ctx); err != nil {
		return nil, err
	}
	s.background(settler.Run, settler.Sweep, settler.WriteWallets, keeper.run, func(ctx context.Context) { live.Follow(ctx, s.log) })
	s.onStop(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastSettlement)
		defer cancel()
		settler.CatchUp(ctx)
	})
	s.onStop(useCases.Close)
	return useCases, nil
}
