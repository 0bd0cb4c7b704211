// Package recovery brings books that went back in time to the truth, from what the outside world remembers.
// Every step can be repeated, and may run beside live nodes.
package recovery

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

// Stores is what recovery works on.
type Stores struct {
	Ledger     *ledger.Ledger
	Journal    *journal.Journal
	Credits    *wallets.Follower
	Currencies money.Currencies // empty if no node has said yet
	Pools      []pool.Store     // where pools of the lost time may have survived: the present keys, then former ones
}

// Options are the operator's.
type Options struct {
	Evidence io.Reader // one JSON object a line
	Listing  io.Writer
	// Progress hears how many of the packets and transfers have been dealt with.
	Progress func(done, total int)
	DryRun   bool
	// Complete says that the evidence has all that was lost, and ReleaseGaps that slots without a claim were never answered.
	Complete, ReleaseGaps bool
}

// Summary counts what a run did or, in a dry run, would do.
type Summary struct{ Entered, Released, Unreconciled int }

type run struct {
	Stores
	Options
	evidence    *evidence
	summary     Summary
	done, total int
	// planned is where a dry run would leave the packets in doubt.
	planned map[packet.No]packet.Status
	// disputed has the packets with a claim or a refund that could not be entered.
	disputed map[packet.No]bool
}

// Run reads all the evidence before it changes anything. Money goes in before it comes out: deposits, then packets in
// the order of their sending, then withdrawals. With complete evidence, no balance is ever short on that way.
func Run(ctx context.Context, stores Stores, options Options) (_ Summary, err error) {
	r := &run{Stores: stores, Options: options, planned: map[packet.No]packet.Status{}, disputed: map[packet.No]bool{}}
	if r.evidence, err = newEvidence(ctx); err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, r.evidence.close()) }()
	if err := r.evidence.read(ctx, options.Evidence, stores.Currencies); err != nil {
		return Summary{}, err
	}
	if r.total, err = r.evidence.count(ctx); err != nil {
		return Summary{}, err
	}
	steps := []func(context.Context) error{r.catchUp, r.enterDeposits, r.enterPackets, r.enterWithdrawals, r.nameStrayWins}
	if options.Complete {
		steps = append(steps, r.release)
	}
	if !options.DryRun {
		steps = append(steps, r.writeWallets)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return r.summary, err
		}
	}
	return r.summary, nil
}

// catchUp learns of the credits that wallets still lack. It writes them once they are many, so that they fit in memory.
func (r *run) catchUp(ctx context.Context) error {
	const mostCredits = 500_000
	if r.Credits.Count() > mostCredits && !r.DryRun {
		return r.writeWallets(ctx)
	}
	return r.Credits.Fetch(ctx, wallets.Observer{})
}

func (r *run) writeWallets(ctx context.Context) error {
	return patiently(ctx, func() error { return r.Credits.WriteAll(ctx) })
}

func (r *run) advance(records int) {
	r.done += records
	r.Progress(r.done, r.total)
}

func (r *run) entered(format string, args ...any) {
	r.summary.Entered++
	_, _ = fmt.Fprintf(r.Listing, format+"\n", args...)
}

func (r *run) unreconciled(format string, args ...any) {
	r.summary.Unreconciled++
	_, _ = fmt.Fprintf(r.Listing, "UNRECONCILED: "+format+"\n", args...)
}

// patiently outwaits the locks of live nodes.
func patiently(ctx context.Context, try func() error) error {
	for tries := 1; ; tries++ {
		if err := try(); !sqldb.IsLockTimeout(err) || tries == 30 || ctx.Err() != nil {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}
