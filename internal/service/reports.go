package service

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"hongbao/internal/current"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/statement"
	"hongbao/internal/wallets"
)

const firstYear, lastYear = 1970, 2200

// UserClaims lists a user's claims, newest first. Without a currency it lists them all.
func (s *Service) UserClaims(ctx context.Context, user, currency string, before wallets.Place, limit int) (_ []current.UserClaim, err error) {
	if currency != "" {
		if currency, err = s.Currencies.Resolve(currency); err != nil {
			return nil, err
		}
	}
	wallet := ledger.Wallet{UserID: user, Currency: currency}
	return givingWay(ctx, s, nil, func() ([]current.UserClaim, error) { return s.Reader.UserClaims(ctx, wallet, before, limit) })
}

// Summary is what one user sent and received in a period.
type Summary struct {
	Sent     ledger.Totals
	Received ledger.Received
}

// Summary adds up a user's year, which begins in the configured zone.
func (s *Service) Summary(ctx context.Context, wallet ledger.Wallet, year int) (Summary, bool, error) {
	if err := problem.CheckRange("year", year, firstYear, lastYear); err != nil {
		return Summary{}, false, err
	}
	from, _ := s.day(year, time.January, 1)
	to, _ := s.day(year+1, time.January, 1)
	return settled(ctx, s, func() (summary Summary, err error) {
		summary.Sent, err = s.Ledger.Totals(ctx, ledger.Filter{SenderID: wallet.UserID, Currency: wallet.Currency, From: from, To: to})
		if err == nil {
			summary.Received, err = s.Reader.Received(ctx, wallet, from, to)
		}
		return summary, err
	})
}

var dateSeparators = strings.NewReplacer("/", "-", ".", "-", "年", "-", "月", "-", "日", "")

// StatementOf selects the packets that were sent on a date, or belong to a campaign, or both.
func (s *Service) StatementOf(date, campaign, currency string) (f ledger.Filter, err error) {
	f.Campaign = campaign
	f.Currency, err = s.Currencies.Resolve(currency)
	if date = strings.TrimSpace(date); date == "" && campaign == "" {
		return f, problem.Invalid("date", "or campaign is required")
	}
	if date != "" {
		day, dashedErr := time.Parse("2006-1-2", dateSeparators.Replace(date))
		if dashedErr != nil {
			day, _ = time.Parse("20060102", date)
		}
		if day.Year() < firstYear || day.Year() > lastYear {
			return f, problem.Invalid("date", "must be a date with the year first, such as 2027-02-06")
		}
		f.From, f.To = s.day(day.Date())
	}
	return f, cmp.Or(err, packet.CheckCampaign(campaign))
}

var errNoCampaign = problem.New(problem.NotFound, "campaign: no packet or rain has this label; it must match exactly")

// OtherCurrencies lists the currencies whose packets a statement leaves out.
// It refuses a campaign that has no packets at all, whose zeros would pass for a true statement.
func (s *Service) OtherCurrencies(ctx context.Context, f ledger.Filter) ([]string, error) {
	return givingWay(ctx, s, nil, func() (others []string, err error) {
		if f.Campaign != "" {
			found, err := s.Ledger.List(ctx, ledger.Filter{Campaign: f.Campaign}, packet.MaxNo, 1)
			if err != nil || len(found) == 0 {
				return nil, cmp.Or[error](err, errNoCampaign)
			}
		}
		for _, currency := range slices.Sorted(maps.Keys(s.Currencies)) {
			if currency == f.Currency {
				continue
			}
			inOther := f
			inOther.Currency = currency
			found, err := s.Ledger.List(ctx, inOther, packet.MaxNo, 1)
			if err != nil {
				return nil, err
			}
			if len(found) > 0 {
				others = append(others, currency)
			}
		}
		return others, nil
	})
}

// Statement adds up a statement. It is final once none of its packets can change, and none can join it.
// A packet can join a campaign at any time, and during a hold any day may still lack some.
func (s *Service) Statement(ctx context.Context, f ledger.Filter) (totals ledger.Totals, final, settling bool, err error) {
	const longestSend = 30 * time.Second // numbered before midnight, it may queue for its request's whole time, and then commit
	dayIsOver := !f.To.IsZero() && s.Now().After(f.To.Add(longestSend))
	isComplete := dayIsOver && !*s.Settings.Rules().Held
	totals, settling, err = settled(ctx, s, func() (ledger.Totals, error) { return s.Ledger.Totals(ctx, f) })
	return totals, totals.Unended == 0 && isComplete, settling && totals.Unended > 0, err
}

// StreamStatement returns a statement's lines as CSV. The caller must close the stream.
func (s *Service) StreamStatement(ctx context.Context, f ledger.Filter) (stream io.ReadCloser, settling bool, err error) {
	const maxStreamTime = time.Hour
	return settled(ctx, s, func() (io.ReadCloser, error) {
		select {
		case s.downloads <- struct{}{}:
		default:
			return nil, problem.New(problem.Unavailable, "%d other statements are being downloaded", cap(s.downloads))
		}
		reader, writer := io.Pipe()
		go func() {
			defer func() { <-s.downloads }()
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxStreamTime)
			defer cancel()
			lines := statement.Writer{Ledger: s.Ledger, Zone: s.Zone, Decimals: s.Currencies[f.Currency]}
			writer.CloseWithError(lines.Write(ctx, writer, f))
		}()
		return reader, nil
	})
}
