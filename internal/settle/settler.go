// Package settle does the work that answers do not wait for. Promptly, it makes claims of the journal's wins, and closes
// packets that are due. Later, it writes the claims to their wallets. Every step can be repeated, and any node may run it.
package settle

import (
	"context"
	"log/slog"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/current"
	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
)

const (
	storeTimeout = 30 * time.Second
	// maxUnsettled bounds the journal, which some reads pass over.
	maxUnsettled = 400_000
)

// Config is what a settler needs besides its stores.
type Config struct {
	Log *slog.Logger
	// MaxBacklog is how many answered wins may wait for a deferred write before grabs must wait.
	MaxBacklog int
	// Held, if set, reports whether refunds must wait for the operator.
	Held func() bool
	// Ended hears of each packet that can have no more wins. It must not block.
	Ended func(packet.Status)
}

// Settler runs settlement in the background.
type Settler struct {
	Config
	journal *journal.Journal
	ledger  *ledger.Ledger
	reader  *current.Reader

	passes *passes
	// settled has the winnings that are in the ledger, while their rows wait for the others. Only Run uses it.
	settled map[*packet.Winnings]bool
	resets  int64 // of the reader, when settled was last emptied

	closing   *batch.Isolator[packet.No, struct{}] // lives as long as Sweep
	heldUsers batch.Suspects[string]               // whose wallets could not be locked; their refunds go alone
}

// New makes a settler, which does nothing until Run, Sweep and WriteWallets.
func New(j *journal.Journal, l *ledger.Ledger, reader *current.Reader, config Config) *Settler {
	return &Settler{Config: config, journal: j, ledger: l, reader: reader, passes: newPasses(), settled: map[*packet.Winnings]bool{}}
}

// Overfull reports whether a packet's grabs must wait for the backlog. Large packets give way a little sooner,
// so that a flood on one leaves room for the small ones.
func (s *Settler) Overfull(p *packet.Packet) bool {
	tenths := 9
	if p.IsSmall() {
		tenths = 10
	}
	return 10*s.reader.Backlog() >= tenths*s.MaxBacklog || 10*s.reader.Unsettled.Count() >= tenths*maxUnsettled
}

func (s *Settler) complain(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.Log.Warn("settlement failed, and will be tried again", "error", err)
	}
}
