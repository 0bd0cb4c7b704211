package load

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"hongbao/client"
)

const (
	settleTimeout  = 10 * time.Minute
	closeTimeout   = 2 * time.Minute
	pollInterval   = 20 * time.Millisecond
	scrapeInterval = 100 * time.Millisecond

	packetsPerLookup = 200
)

// budget is what each sender gets: enough for every grab, and for the packets left unfinished.
func (t *trial) budget() int64 {
	return int64(t.opts.MaxGrabs+2*t.opts.sharesPerPacket()) * meanShare
}

func (t *trial) fund(ctx context.Context, sender string) error {
	if _, err := t.api.Deposit(ctx, t.transfer(sender, t.budget())); err != nil {
		return fmt.Errorf("fund a sender: %w", err)
	}
	return nil
}

func (t *trial) transfer(sender string, amount int64) client.Transfer {
	return client.Transfer{UserID: sender, Amount: amount, Currency: t.opts.Currency, Reference: "hongbao bench"}
}

// awaitSettlement keeps the clock running until all deferred writing is done, and then counts what was written.
func (t *trial) awaitSettlement(ctx context.Context, report *Report) error {
	ctx, cancel := context.WithTimeout(ctx, settleTimeout)
	defer cancel()
	if err := t.stopClockWhenWritten(ctx, report); err != nil {
		return err
	}
	if err := t.readBack(ctx); err != nil {
		return err
	}
	report.Settled = -len(t.warmUpWins)
	for _, p := range t.packets.all {
		report.Settled += p.view.ClaimedCount
	}
	if report.Settled < report.Wins {
		return fmt.Errorf("the server answered %d wins, but its ledger has %d", report.Wins, report.Settled)
	}
	return nil
}

func (t *trial) stopClockWhenWritten(ctx context.Context, report *Report) error {
	for _, node := range t.opts.nodes() {
		if err := awaitWritten(ctx, node, t.opts.APIKey); err != nil {
			return err
		}
	}
	report.SettledAfter = time.Since(t.started)
	return nil
}

// readBack looks up many packets at once, since a minute's chat sends more than can be read quickly one by one.
func (t *trial) readBack(ctx context.Context) error {
	if t.opts.Workload == Rain {
		return t.readSettled(ctx, t.hot.Load())
	}
	return inParallel(ctx, slices.Collect(slices.Chunk(t.packets.all, packetsPerLookup)), t.lookUp)
}

func (t *trial) lookUp(ctx context.Context, packets []*packet) error {
	byID := map[string]*packet{}
	for _, p := range packets {
		byID[p.id] = p
	}
	found, err := t.api.Lookup(ctx, slices.Collect(maps.Keys(byID)), "")
	if err != nil {
		return fmt.Errorf("read the packets back: %w", err)
	}
	if len(found.Items) != len(packets) {
		return fmt.Errorf("the ledger has only %d of %d packets that were sent", len(found.Items), len(packets))
	}
	for _, view := range found.Items {
		byID[view.ID].view = view
	}
	return nil
}

func (t *trial) readSettled(ctx context.Context, p *packet) (err error) {
	for {
		if p.view, err = t.read(ctx, p.id, ""); err != nil {
			return fmt.Errorf("wait for packet %s to settle: %w", p.id, err)
		}
		if !p.view.Settling {
			return nil
		}
		time.Sleep(pollInterval)
	}
}

// awaitRefund lets a rain end by itself, so that the refund which is checked is the server's own doing.
func (t *trial) awaitRefund(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, closeTimeout)
	defer cancel()
	for p := t.hot.Load(); !p.isPaidOut(); time.Sleep(pollInterval) {
		if err := t.readSettled(ctx, p); err != nil {
			return fmt.Errorf("the rest of the rain did not come back: %w", err)
		}
	}
	return nil
}

// close cancels what is left and withdraws what the senders did not spend, even after an interrupt.
func (t *trial) close(ctx context.Context) (spent int64, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	if err := inParallel(ctx, t.packets.all, t.cancelUnfinished); err != nil {
		return 0, err
	}
	var total atomic.Int64
	err = inParallel(ctx, t.senders, func(ctx context.Context, sender string) error {
		left, err := t.emptyWallet(ctx, sender)
		total.Add(t.budget() - left)
		return err
	})
	return total.Load(), err
}

func (t *trial) cancelUnfinished(ctx context.Context, p *packet) (err error) {
	if p.isPaidOut() {
		return nil
	}
	if p.view, err = t.cancel(ctx, p.id); err != nil {
		return fmt.Errorf("cancel packet %s: %w", p.id, err)
	}
	return nil
}

func (t *trial) emptyWallet(ctx context.Context, sender string) (int64, error) {
	wallet, err := t.api.Wallet(ctx, sender, t.opts.Currency)
	if err == nil && wallet.Balance.Sign() > 0 {
		_, err = t.api.Withdraw(ctx, t.transfer(sender, wallet.Balance.Int64()))
	}
	if err != nil {
		return 0, fmt.Errorf("empty the wallet of %s: %w", sender, err)
	}
	return wallet.Balance.Int64(), nil
}
