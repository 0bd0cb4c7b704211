package recovery

import (
	"context"
	"fmt"
	"time"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/service"
)

func (r *run) enterDeposits(ctx context.Context) error {
	return r.evidence.eachTransfers(ctx, ledger.Deposit, func(page []transferFact) error { return r.enterTransfers(ctx, page) })
}

func (r *run) enterWithdrawals(ctx context.Context) error {
	return r.evidence.eachTransfers(ctx, ledger.Withdrawal, func(page []transferFact) error { return r.enterTransfers(ctx, page) })
}

func (r *run) enterTransfers(ctx context.Context, transfers []transferFact) (err error) {
	defer r.advance(len(transfers))
	moves := make([]*ledger.Move, len(transfers))
	for i, t := range transfers {
		if t.No == 0 {
			t.No = packet.NewNo(time.Now())
		}
		if moves[i], err = service.NewTransfer(t.key, t.Entry); err != nil {
			return err
		}
	}
	if err := r.post(ctx, moves); err != nil {
		return err
	}
	for i, t := range transfers {
		name := fmt.Sprintf("%s %q of %d %s for %q", t.Type, t.key, t.Amount, t.Currency, t.UserID)
		switch move := moves[i]; {
		case move.Refusal != nil:
			r.unreconciled("%s: %v", name, move.Refusal)
		case !move.Repeated:
			r.entered("%s", name)
		}
	}
	return nil
}

// post applies moves. A dry run only finds the repeats among them: it cannot tell what the balances would be.
func (r *run) post(ctx context.Context, moves []*ledger.Move) error {
	if r.DryRun {
		return r.Ledger.FindRepeats(ctx, moves)
	}
	if err := r.catchUp(ctx); err != nil {
		return err
	}
	return patiently(ctx, func() error { return r.Ledger.Post(ctx, r.Credits, moves) })
}
