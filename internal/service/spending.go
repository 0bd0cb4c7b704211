package service

import (
	"context"
	"slices"
	"time"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

const exactClaims, spendingPoints = 5000, 60

// Spending is how a packet's budget went, over time.
type Spending struct {
	Points []SpendingPoint `json:"points"`
	// Estimated says that the points before the last take each share for the average.
	Estimated bool `json:"estimated"`
}

// SpendingPoint is what had been claimed by a time.
type SpendingPoint struct {
	At     time.Time `json:"at"`
	Amount int64     `json:"amount"`
}

// Spending costs the same for any number of claims, and does not hurry settlement, so that watching a rain does not slow it.
func (s *Service) Spending(ctx context.Context, p *packet.Packet) (Spending, error) {
	return givingWay(ctx, s, nil, func() (spending Spending, err error) {
		progresses, err := s.Ledger.Progresses(ctx, []packet.No{p.No})
		if err != nil {
			return spending, err
		}
		progress := progresses[p.No]
		if spending.Estimated = progress.ClaimedCount > exactClaims; spending.Estimated {
			spending.Points, err = s.sampleSpending(ctx, p.No, progress)
			return spending, err
		}
		claims, err := s.Reader.Claims(ctx, p, 0, exactClaims)
		claims = slices.Clone(claims) // they may be the cache's
		slices.SortFunc(claims, func(a, b packet.Win) int { return a.At().Compare(b.At()) })
		var total int64
		for i, claim := range claims {
			if total += claim.Amount; (len(claims)-1-i)%(1+len(claims)/spendingPoints) == 0 {
				spending.Points = append(spending.Points, SpendingPoint{claim.At().UTC(), total})
			}
		}
		return spending, err
	})
}

// sampleSpending relies on slots being won in order, give or take a batch.
func (s *Service) sampleSpending(ctx context.Context, no packet.No, progress packet.Progress) (points []SpendingPoint, err error) {
	var atUs int64
	for i := range spendingPoints {
		claims, err := s.Ledger.Claims(ctx, no, progress.SlotMark*i/spendingPoints, 1)
		if err != nil || len(claims) == 0 {
			return nil, err
		}
		atUs = max(atUs, claims[0].AtUs)
		points = append(points, SpendingPoint{time.UnixMicro(atUs).UTC(), progress.ClaimedAmount * int64(i) / spendingPoints})
	}
	return append(points, SpendingPoint{time.UnixMicro(max(atUs, progress.LastClaimAtUs)).UTC(), progress.ClaimedAmount}), nil
}

// Audit recomputes the books, one at a time on each node.
func (s *Service) Audit(ctx context.Context) (*ledger.Report, error) {
	const maxAuditTime = 10 * time.Minute
	if !s.auditing.TryLock() {
		return nil, problem.New(problem.Unavailable, "an audit is running already")
	}
	defer s.auditing.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxAuditTime)
	defer cancel()
	return s.Ledger.Audit(ctx)
}
