// Package service holds the use cases: moving money in and out of wallets, sending, reading and
// cancelling packets. It checks input; who may call what is decided before it.
package service

import (
	"sync"
	"sync/atomic"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/current"
	"hongbao/internal/grab"
	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/settings"
	"hongbao/internal/settle"
)

// Config is what the use cases work with.
type Config struct {
	Ledger     *ledger.Ledger
	Journal    *journal.Journal
	Reader     *current.Reader
	Settings   *settings.Live
	Zone       *time.Location // where a day and a year begin
	Settler    *settle.Settler
	Engine     *grab.Engine
	Currencies money.Currencies
	Now        func() time.Time
}

// Service is the use cases of one node.
type Service struct {
	Config
	postings     *batch.Queue[ledger.Wallet, *posting]
	heldWallets  *batch.Isolator[ledger.Wallet, *posting]
	largeSends   chan struct{}
	historyTurns chan struct{}
	downloads    chan struct{}
	auditing     sync.Mutex
	historyCalls atomic.Int32
	// paying is share-locked by each request that can move money, from before it reads the settings.
	paying sync.RWMutex
}

// New starts a service.
func New(config Config) *Service {
	s := &Service{Config: config, largeSends: make(chan struct{}, 1), historyTurns: make(chan struct{}, historyRunning), downloads: make(chan struct{}, historyRunning)}
	s.startPostings()
	return s
}

// Close finishes the postings that are waiting.
func (s *Service) Close() {
	s.postings.Close()
	s.heldWallets.Close()
}
