package recovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"hongbao/internal/events"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

// slotsAtOnce keeps each transaction short.
const slotsAtOnce = 5000

// unfitError is why a packet cannot be entered.
type unfitError struct{ error }

func (e unfitError) Unwrap() error { return e.error }

func (r *run) enterPackets(ctx context.Context) error {
	var unfunded []sendFact
	for after := packet.ID(""); ; {
		page, err := r.evidence.packets(ctx, after)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			break
		}
		after = page[len(page)-1].id
		left, err := r.tryPackets(ctx, page, false)
		if err != nil {
			return err
		}
		unfunded = append(unfunded, left...)
	}
	// Two nodes' clocks may put a send before the one that its money was won from.
	for lastTry := false; len(unfunded) > 0; {
		left, err := r.tryPackets(ctx, unfunded, lastTry)
		if err != nil {
			return err
		}
		unfunded, lastTry = left, len(left) == len(unfunded)
	}
	return nil
}

// tryPackets returns those whose senders lack the money so far.
func (r *run) tryPackets(ctx context.Context, packets []sendFact, lastTry bool) (unfunded []sendFact, err error) {
	for _, fact := range packets {
		err := r.enterPacket(ctx, fact)
		if problem.Is(err, problem.InsufficientFunds) && !lastTry {
			unfunded = append(unfunded, fact)
			continue
		}
		if _, isUnfit := errors.AsType[unfitError](err); isUnfit {
			r.unreconciled("packet %s, with its claims and its refund: %v", fact.id, err)
		} else if err != nil {
			return nil, fmt.Errorf("packet %s: %w", fact.id, err)
		}
		r.advance(1)
	}
	return unfunded, nil
}

func (r *run) enterPacket(ctx context.Context, fact sendFact) error {
	no, _ := fact.id.No()
	statuses, err := r.Ledger.Outlines(ctx, []packet.No{no})
	if err != nil {
		return err
	}
	var status packet.Status
	if len(statuses) > 0 {
		status = statuses[0]
	} else if status, err = r.enterSend(ctx, fact); err != nil {
		return err
	}
	if status.ID != fact.id {
		return unfitError{errors.New("another packet has its number")}
	}
	if status, err = r.enterJournal(ctx, status); err != nil {
		return err
	}
	err = r.eachWins(ctx, fact.id, func(wins []packet.Win) error {
		status, err = r.enterWins(ctx, status, wins)
		return err
	})
	if err == nil {
		status, err = r.enterRefunds(ctx, status)
	}
	if r.DryRun && (len(statuses) == 0 || statuses[0].InDoubt()) {
		r.planned[no] = status
	}
	return err
}

func (r *run) eachWins(ctx context.Context, id packet.ID, visit func([]packet.Win) error) error {
	for fromSlot := 0; ; {
		wins, err := r.evidence.wins(ctx, id, fromSlot, slotsAtOnce)
		if err != nil || len(wins) == 0 {
			return err
		}
		fromSlot = wins[len(wins)-1].Slot + 1
		if err := visit(wins); err != nil {
			return err
		}
	}
}

// enterSend brings back a packet that was sent in the lost time.
func (r *run) enterSend(ctx context.Context, fact sendFact) (status packet.Status, err error) {
	var data events.EventData
	if json.Unmarshal(fact.data, &data) != nil {
		return status, unfitError{errors.New("the books lack it, and the file lacks its packet.created event")}
	}
	p, receipt, err := data.Packet()
	if err != nil {
		return status, unfitError{err}
	}
	move := &ledger.Move{Packet: p, Entry: ledger.Entry{
		Wallet: ledger.Wallet{UserID: p.SenderID, Currency: p.Currency}, No: p.No, PacketNo: p.No, Type: ledger.Send,
	}}
	if p.Funding == packet.FromWallet {
		move.Amount = -p.Amount
	}
	if private := move.ReadReceipt(receipt); private {
		if p.Recipients, err = r.knownRecipients(ctx, p); err != nil {
			return status, err
		}
	}
	switch err := r.post(ctx, []*ledger.Move{move}); {
	case err != nil:
		return status, err
	case move.Repeated:
		return status, unfitError{errors.New("its idempotency key has since sent another packet")}
	case move.Refusal != nil:
		return status, unfitError{fmt.Errorf("%q could not pay for it: %w", p.SenderID, move.Refusal)}
	}
	r.entered("packet %s of %d %s from %q", p.ID, p.Amount, p.Currency, p.SenderID)
	return p.Entered(), nil
}

// knownRecipients keeps a packet for recipients closed to others. Of its list, only the winners are known.
func (r *run) knownRecipients(ctx context.Context, p *packet.Packet) ([]string, error) {
	const mostRecipients = 10_000
	users := map[string]bool{p.SenderID: true}
	err := r.eachWins(ctx, p.ID, func(wins []packet.Win) error {
		for i := 0; i < len(wins) && len(users) <= mostRecipients; i++ {
			users[wins[i].User] = true
		}
		return nil
	})
	return slices.Sorted(maps.Keys(users)), err
}

// enterJournal enters a doubtful packet's wins that no node has settled.
func (r *run) enterJournal(ctx context.Context, status packet.Status) (packet.Status, error) {
	if !status.InDoubt() {
		return status, nil
	}
	wins, err := r.Journal.Unpaid(ctx, status.No)
	for part := range slices.Chunk(wins, slotsAtOnce) {
		if err == nil {
			status, err = r.enterWins(ctx, status, part)
		}
	}
	return status, err
}

func (r *run) enterWins(ctx context.Context, status packet.Status, wins []packet.Win) (packet.Status, error) {
	for i := range wins {
		if status.Kind() == packet.PlainKind {
			wins[i].Ticket = 0
		}
		if wins[i].AtUs == 0 { // a grab's result has no time
			wins[i].AtUs = max(status.LastClaimAtUs, status.OpensAt.UnixMicro(), status.CreatedAt().UnixMicro())
		}
	}
	if err := r.catchUp(ctx); err != nil {
		return status, err
	}
	var d ledger.Dispute
	err := patiently(ctx, func() (err error) {
		if r.DryRun {
			d, err = r.Ledger.WeighLost(ctx, r.Credits, status, wins)
		} else {
			d, err = r.Ledger.ReenterWins(ctx, r.Credits, status.No, wins)
		}
		return err
	})
	if err != nil {
		return status, err
	}
	for _, win := range d.Payable {
		r.entered("claim %s of %d for %q", d.ID.ClaimID(win.Slot), win.Amount, win.User)
	}
	for _, win := range d.Unpayable {
		r.disputed[status.No] = true
		r.unreconciled("claim %s of %d for %q: %s", d.ID.ClaimID(win.Slot), win.Amount, win.User, win.Reason)
	}
	return d.Status, nil
}

func (r *run) enterRefunds(ctx context.Context, status packet.Status) (packet.Status, error) {
	refunds, err := r.evidence.refunds(ctx, status.ID)
	if err != nil {
		return status, err
	}
	for _, refund := range refunds {
		if refund.amount == status.RefundedAmount {
			continue
		}
		at := time.UnixMicro(refund.atUs)
		fits := status.RecordRefund(refund.amount, at)
		if fits && !r.DryRun {
			err := patiently(ctx, func() (err error) {
				if err = r.Journal.Seal(ctx, []packet.No{status.No}); err == nil {
					fits, err = r.Ledger.ReenterRefund(ctx, status.No, refund.amount, at)
				}
				return err
			})
			if err != nil {
				return status, err
			}
		}
		if fits {
			r.entered("refund of %d from packet %s", refund.amount, status.ID)
		} else {
			r.disputed[status.No] = true
			r.unreconciled("refund of %d from packet %s: it is %s, has refunded %d and holds %d",
				refund.amount, status.ID, status.State, status.RefundedAmount, status.Outstanding())
		}
	}
	return status, nil
}

// nameStrayWins finds wins that the journal kept of packets that neither the books nor the evidence know.
func (r *run) nameStrayWins(ctx context.Context) error {
	nos, err := r.Journal.UnpaidPackets(ctx)
	if err != nil {
		return err
	}
	slices.Sort(nos)
	for _, no := range slices.Compact(nos) {
		known, err := r.Ledger.Progresses(ctx, []packet.No{no})
		if err != nil {
			return err
		}
		if _, planned := r.planned[no]; len(known) == 0 && !planned {
			r.unreconciled("the journal has wins of a packet that was sent at %s, and the file lacks its packet.created event",
				no.Time().UTC().Format(time.RFC3339Nano))
		}
	}
	return nil
}
