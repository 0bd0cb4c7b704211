package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

const maxFindings = 100

// Report is the result of an audit. The books balance if it has no findings.
type Report struct {
	Packets      int               `json:"packets"`
	Claims       int               `json:"claims"`
	Wallets      int               `json:"wallets"`
	Currencies   map[string]*Books `json:"currencies"`
	Findings     []string          `json:"findings"` // the first of them
	FindingCount int               `json:"finding_count"`
}

// Books is where the money of one currency is.
type Books struct {
	Deposited money.Total `json:"deposited"`
	Withdrawn money.Total `json:"withdrawn"`
	InWallets money.Total `json:"in_wallets"`
	InPackets money.Total `json:"in_packets"`
	// ByFunding adds up the packets. External ones are in none of the totals above.
	ByFunding map[packet.Funding]*Totals `json:"by_funding"`
}

func (r *Report) find(format string, args ...any) {
	if r.FindingCount++; len(r.Findings) < maxFindings {
		r.Findings = append(r.Findings, fmt.Sprintf(format, args...))
	}
}

func (r *Report) books(currency string) *Books {
	if r.Currencies[currency] == nil {
		r.Currencies[currency] = &Books{ByFunding: map[packet.Funding]*Totals{}}
	}
	return r.Currencies[currency]
}

// Audit recomputes the books from the rows. It reads one snapshot, page by page, so it can run
// beside a live server and needs little memory.
func (l *Ledger) Audit(ctx context.Context) (*Report, error) {
	report := &Report{Currencies: map[string]*Books{}}
	err := l.db.Snapshot(ctx, func(snapshot sqldb.Session) error {
		check := newWalletCheck()
		if err := report.recount(snapshot, check); err != nil {
			return err
		}
		if check.narrow() {
			if err := (&Report{Currencies: map[string]*Books{}}).recount(snapshot, check); err != nil {
				return err
			}
		}
		check.name(report)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, currency := range slices.Sorted(maps.Keys(report.Currencies)) {
		if b := report.Currencies[currency]; b.InWallets.Plus(b.InPackets).Plus(b.Withdrawn) != b.Deposited {
			report.find("%s total: wallets hold %s and packets %s, but %s was deposited and %s withdrawn",
				currency, b.InWallets, b.InPackets, b.Deposited, b.Withdrawn)
		}
	}
	return report, nil
}

func (r *Report) recount(snapshot sqldb.Session, check *walletCheck) error {
	if err := r.auditPackets(snapshot, check); err != nil {
		return err
	}
	return r.auditWallets(snapshot, check)
}
