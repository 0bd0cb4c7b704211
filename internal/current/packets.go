package current

import (
	"context"
	"slices"

	"hongbao/internal/packet"
)

// Statuses reads where packets stand. Call Sync first.
func (r *Reader) Statuses(ctx context.Context, packets []*packet.Packet) ([]packet.Status, error) {
	nos, unsettled := make([]packet.No, len(packets)), make([][]*packet.Winnings, len(packets))
	for i, p := range packets {
		nos[i], unsettled[i] = p.No, r.Unsettled.Of(p.No)
	}
	progresses, err := r.progresses.GetAll(ctx, nos)
	if err != nil {
		return nil, err
	}
	statuses := make([]packet.Status, len(packets))
	for i, p := range packets {
		statuses[i] = withUnsettled(packet.Status{Packet: p, Progress: progresses[i]}, unsettled[i])
	}
	return statuses, nil
}

// withUnsettled is the status as settlement will leave it.
func withUnsettled(status packet.Status, unsettled []*packet.Winnings) packet.Status {
	for _, winnings := range unsettled {
		for _, win := range winnings.Wins {
			if status.IsFree(win.Slot) && status.CanPay(win) {
				status.Record(win)
			}
		}
	}
	return status
}

// unsettledOf lists those of a packet's unsettled wins that are wanted.
func (r *Reader) unsettledOf(no packet.No, wanted func(*packet.Win) bool) (wins []packet.Win) {
	for _, winnings := range r.Unsettled.Of(no) {
		for i := range winnings.Wins {
			if wanted(&winnings.Wins[i]) {
				wins = append(wins, winnings.Wins[i])
			}
		}
	}
	return wins
}

func anyWin(*packet.Win) bool { return true }

// Claims lists up to limit claims of a packet in slot order, from a slot on. They must not be changed.
func (r *Reader) Claims(ctx context.Context, p *packet.Packet, fromSlot, limit int) (claims []packet.Win, err error) {
	if p.IsSmall() {
		claims, err = r.allClaims(ctx, p)
		first, _ := slices.BinarySearchFunc(claims, fromSlot, func(claim packet.Win, slot int) int { return claim.Slot - slot })
		claims = claims[first:]
	} else {
		claims, err = r.someClaims(ctx, p, fromSlot, limit)
	}
	return claims[:min(len(claims), limit)], err
}

// allClaims needs no query once the node knows of as many wins as the packet has shares.
func (r *Reader) allClaims(ctx context.Context, p *packet.Packet) ([]packet.Win, error) {
	unsettled := r.unsettledOf(p.No, anyWin)
	if settled, cached := r.small.get(p.No); cached || r.db.Embedded() {
		if claims := union(settled, unsettled); len(claims) == p.Count || cached && r.db.Embedded() {
			return claims, nil
		}
	}
	if err := r.Sync(ctx); err != nil {
		return nil, err
	}
	unsettled = r.unsettledOf(p.No, anyWin)
	settled, err := r.settledClaims(ctx, []packet.No{p.No})
	if err != nil {
		return nil, err
	}
	return union(settled[0], unsettled), nil
}

// settledClaims reads every claim of some small packets.
func (r *Reader) settledClaims(ctx context.Context, nos []packet.No) ([][]packet.Win, error) {
	claims := make([][]packet.Win, len(nos))
	var missing []packet.No
	var places []int
	for i, no := range nos {
		var cached bool
		if claims[i], cached = r.small.get(no); !cached {
			missing, places = append(missing, no), append(places, i)
		}
	}
	if len(missing) == 0 {
		return claims, nil
	}
	loaded, err := r.claims.GetAll(ctx, missing)
	for i := range loaded {
		claims[places[i]] = loaded[i]
	}
	return claims, err
}

// Expect spares a small packet its first query. Call it before the packet is sent, when it can have no claims.
func (r *Reader) Expect(p *packet.Packet) {
	if p.IsSmall() {
		r.small.fill(r.small.watch([]packet.No{p.No})[0], nil)
	}
}

func (r *Reader) loadSmall(ctx context.Context, nos []packet.No) (map[packet.No][]packet.Win, error) {
	entries := r.small.watch(nos)
	claims, err := r.ledger.AllClaims(ctx, nos)
	if err != nil {
		return nil, err
	}
	for i, no := range nos {
		r.small.fill(entries[i], claims[no])
	}
	return claims, nil
}

func (r *Reader) someClaims(ctx context.Context, p *packet.Packet, fromSlot, limit int) ([]packet.Win, error) {
	if err := r.Sync(ctx); err != nil {
		return nil, err
	}
	unsettled := r.Unsettled.Of(p.No)
	settled, err := r.ledger.Claims(ctx, p.No, fromSlot, limit)
	if err != nil {
		return nil, err
	}
	end := p.Count
	if len(settled) == limit {
		end = settled[limit-1].Slot
	}
	var more []packet.Win
	for _, winnings := range unsettled {
		for _, win := range winnings.Wins {
			if fromSlot <= win.Slot && win.Slot < end {
				more = append(more, win)
			}
		}
	}
	return union(settled, more), nil
}

// Holdings finds the claims that some users hold on some packets, in slot order. Call Sync or Fetch first.
// Each user is looked for on each packet, so one of the two lists must be short.
func (r *Reader) Holdings(ctx context.Context, packets []*packet.Packet, users []string) (map[packet.No][]packet.Win, error) {
	asked := make(map[string]bool, len(users))
	for _, user := range users {
		asked[user] = true
	}
	isAsked := func(win *packet.Win) bool { return asked[win.User] }
	unsettled := make(map[packet.No][]packet.Win, len(packets))
	var small, large []packet.No
	for _, p := range packets {
		unsettled[p.No] = r.unsettledOf(p.No, isAsked)
		if p.IsSmall() {
			small = append(small, p.No)
		} else {
			large = append(large, p.No)
		}
	}
	held := make(map[packet.No][]packet.Win, len(packets))
	ofSmall, err := r.settledClaims(ctx, small)
	if err != nil {
		return nil, err
	}
	for i, no := range small {
		held[no] = slices.DeleteFunc(slices.Clone(ofSmall[i]), func(claim packet.Win) bool { return !asked[claim.User] })
	}
	if len(large) > 0 {
		ofLarge, err := r.Unwritten.ClaimsOn(r.db.Read(ctx), users, large)
		if err != nil {
			return nil, err
		}
		for _, claim := range ofLarge {
			held[claim.No] = append(held[claim.No], claim.Win)
		}
	}
	for no, wins := range unsettled {
		held[no] = union(nil, append(held[no], wins...))
	}
	return held, nil
}
