// Package load drives a running server with grabs, times them, and holds the answers against its ledger.
package load

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"hongbao/client"
)

// Stage is a step of Measure.
type Stage string

// The stages, in order. Only Grabbing is under load.
const (
	Preparing Stage = "preparing"
	Grabbing  Stage = "grabbing"
	Settling  Stage = "settling"
	Closing   Stage = "closing"
	Checking  Stage = "checking"
)

// trial is the state of one Measure.
type trial struct {
	opts     Options
	api      *client.Client
	appendID idShape
	senders  []string
	packets  packetList

	// Packets and rains have routes of their own.
	read       func(ctx context.Context, id, userID string) (client.Packet, error)
	listClaims func(ctx context.Context, id string, page client.Page) (client.List[client.Claim], error)
	cancel     func(ctx context.Context, id string) (client.Packet, error)

	hot          atomic.Pointer[packet]
	replacingHot sync.Mutex
	warmUpUsers  uint32 // user numbers that were taken before the timed part
	warmUpWins   []win
	workers      []*worker
	rain         rain

	started time.Time
	over    atomic.Bool
	grabs   atomic.Uint32
	sends   atomic.Uint32
}

// Measure runs one workload, calling onStage as each stage begins.
// It fails if the ledger disagrees with the answers; the report then holds what was measured.
func Measure(ctx context.Context, opts Options, onStage func(Stage)) (Report, error) {
	if err := opts.validate(); err != nil {
		return Report{}, err
	}
	t := newTrial(opts)
	onStage(Preparing)
	if opts.NoLedger {
		return t.driveBaseline(ctx, onStage)
	}
	if err := inParallel(ctx, t.senders, t.fund); err != nil {
		return Report{}, err
	}
	report, err := t.drive(ctx, onStage)
	if err == nil {
		onStage(Settling)
		err = t.awaitSettlement(ctx, &report)
	}
	if err == nil && opts.playsWholeRain() {
		err = t.awaitRefund(ctx)
	}
	onStage(Closing)
	spent, closeErr := t.close(ctx)
	if err = errors.Join(err, closeErr); err != nil || opts.SkipCheck {
		return report, err
	}
	onStage(Checking)
	err = t.check(ctx, spent, report.Errors+report.Unanswered)
	if err == nil && opts.Workload == Rain {
		report.ChanceMisses, err = t.checkRain(ctx)
	}
	report.Checked = err == nil
	return report, err
}

func (t *trial) driveBaseline(ctx context.Context, onStage func(Stage)) (Report, error) {
	report, err := t.drive(ctx, onStage)
	if err != nil || !t.opts.HasQueue {
		return report, err
	}
	onStage(Settling)
	ctx, cancel := context.WithTimeout(ctx, settleTimeout)
	defer cancel()
	report.Settled = report.Wins
	err = t.stopClockWhenWritten(ctx, &report)
	return report, err
}

func newTrial(opts Options) *trial {
	t := &trial{opts: opts, api: client.New(opts.URL, opts.APIKey), appendID: idShapes[opts.IDs]}
	t.read, t.listClaims, t.cancel = t.api.Packet, t.api.Claims, t.api.Cancel
	if opts.Workload == Rain {
		t.read, t.listClaims, t.cancel = t.api.Rain, t.api.RainClaims, t.api.CancelRain
	}
	run := rand.Text()[:8]
	for i := range opts.senderCount() {
		t.senders = append(t.senders, fmt.Sprintf("bench-%s-%d", run, i))
	}
	return t
}

// nextUsers hands out up to want users who have not grabbed yet, and none once the trial is over.
func (t *trial) nextUsers(want uint32) (first, count uint32) {
	if t.over.Load() {
		return 0, 0
	}
	limit := uint32(t.opts.MaxGrabs)
	before := min(t.grabs.Add(want)-want, limit)
	return t.warmUpUsers + before, min(want, limit-before)
}
