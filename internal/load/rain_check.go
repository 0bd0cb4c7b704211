package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"hongbao/client"
)

// rainBooks is a closed rain's claims, arranged for checking its rules.
type rainBooks struct {
	shares, maxWins int
	duration        time.Duration
	paidAt          []time.Duration  // the rain's age at each claim, in order
	dropsWon        map[string][]int // by user
}

// checkRain holds the claims against the rain's rules. It returns how many retried misses were surely by chance.
func (t *trial) checkRain(ctx context.Context) (chanceMisses int, err error) {
	books, err := t.readRainBooks(ctx)
	if err != nil {
		return 0, err
	}
	if err := cmp.Or(books.checkRelease(), books.checkUsers()); err != nil {
		return 0, err
	}
	for _, w := range t.workers {
		if w.brokenRepeat != nil {
			return 0, w.brokenRepeat
		}
		for _, miss := range w.retriedMisses {
			// A lucky drop that found no share released may fairly win on its second tap.
			if books.paidBefore(miss.answered+t.rain.clockError) >= books.released(miss.sent) {
				continue
			}
			chanceMisses++
			if user := string(t.appendID(nil, miss.user)); slices.Contains(books.dropsWon[user], int(miss.drop)) {
				return 0, fmt.Errorf("user %s missed drop %d by chance, and won it by trying again", user, miss.drop)
			}
		}
	}
	return chanceMisses, nil
}

func (t *trial) readRainBooks(ctx context.Context) (rainBooks, error) {
	p := t.hot.Load()
	books := rainBooks{
		shares: t.opts.sharesPerPacket(), maxWins: t.opts.MaxWins,
		duration: time.Duration(t.opts.rainSeconds()) * time.Second, dropsWon: map[string][]int{},
	}
	err := t.eachClaim(ctx, p, func(claim client.Claim) {
		books.paidAt = append(books.paidAt, claim.ClaimedAt.Sub(p.view.OpensAt))
		books.dropsWon[claim.UserID] = append(books.dropsWon[claim.UserID], claim.Drop)
	})
	if err != nil {
		return books, fmt.Errorf("list the claims of rain %s: %w", p.id, err)
	}
	slices.Sort(books.paidAt)
	return books, nil
}

// released repeats the server's formula on purpose: a check that shared it would share its mistakes.
func (b rainBooks) released(age time.Duration) int {
	ageMS, durationMS := min(age, b.duration).Milliseconds(), b.duration.Milliseconds()
	return int((int64(b.shares)*ageMS + durationMS - 1) / durationMS)
}

func (b rainBooks) paidBefore(age time.Duration) int {
	paid, _ := slices.BinarySearch(b.paidAt, age)
	return paid
}

func (b rainBooks) checkRelease() error {
	if len(b.paidAt) > b.shares {
		return fmt.Errorf("the rain paid %d shares from a budget of %d", len(b.paidAt), b.shares)
	}
	for tenth := range 10 {
		age := b.duration * time.Duration(tenth) / 10
		if paid, released := b.paidBefore(age), b.released(age); paid > released {
			return fmt.Errorf("after %s the rain had paid %d shares, but released only %d", age, paid, released)
		}
	}
	return nil
}

func (b rainBooks) checkUsers() error {
	for user, drops := range b.dropsWon {
		if len(drops) > b.maxWins {
			return fmt.Errorf("user %s won %d times, past the cap of %d", user, len(drops), b.maxWins)
		}
		if sorted := slices.Sorted(slices.Values(drops)); len(slices.Compact(sorted)) < len(drops) {
			return fmt.Errorf("user %s was paid twice for one of the drops %v", user, drops)
		}
	}
	return nil
}
