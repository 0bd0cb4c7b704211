// Package statement writes every line of a statement as CSV, in constant memory.
package statement

import (
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
)

const pagePackets, pageClaims, smallShares = 200, 5000, 100

var header = []string{"time", "type", "packet_id", "claim_id", "user_id", "amount", "amount_major", "currency", "funding", "campaign", "message"}

// Writer writes one statement.
type Writer struct {
	Ledger   *ledger.Ledger
	Zone     *time.Location
	Decimals int // of the filter's currency

	out *csv.Writer
}

// Write lists each packet that the filter selects, oldest first: its send, its claims, and its refund.
func (w *Writer) Write(ctx context.Context, to io.Writer, filter ledger.Filter) error {
	if _, err := io.WriteString(to, "\uFEFF"); err != nil { // without it, Excel does not take the file for UTF-8
		return err
	}
	w.out, filter.OldestFirst = csv.NewWriter(to), true
	w.out.UseCRLF = true
	_ = w.out.Write(header) // an error stays in the writer
	err := w.Ledger.EachPage(ctx, filter, pagePackets, func(page []packet.Status) error { return w.writePage(ctx, page) })
	if err != nil {
		return err
	}
	w.out.Flush()
	return w.out.Error()
}

func (w *Writer) writePage(ctx context.Context, page []packet.Status) error {
	var small []packet.No // their claims share one query
	for _, status := range page {
		if status.Count <= smallShares {
			small = append(small, status.No)
		}
	}
	claims, err := w.Ledger.AllClaims(ctx, small)
	if err != nil {
		return err
	}
	for _, status := range page {
		line := w.lineWriter(status.Packet)
		line(status.CreatedAt(), ledger.Send, "", status.SenderID, status.Amount)
		run := claims[status.No]
		for from, more := 0, true; more; more = status.Count > smallShares && len(run) == pageClaims {
			if status.Count > smallShares {
				if run, err = w.Ledger.Claims(ctx, status.No, from, pageClaims); err != nil {
					return err
				}
			}
			for _, claim := range run {
				line(claim.At(), ledger.Claim, status.ID.ClaimID(claim.Slot), claim.User, claim.Amount)
				from = claim.Slot + 1
			}
			if err := w.out.Error(); err != nil {
				return err
			}
		}
		if status.RefundedAmount > 0 {
			line(status.ClosedAt, ledger.Refund, "", status.SenderID, status.RefundedAmount)
		}
	}
	return nil
}

func (w *Writer) lineWriter(p *packet.Packet) func(at time.Time, kind ledger.EntryType, claimID, user string, amount int64) {
	record := []string{"", "", string(p.ID), "", "", "", "", p.Currency, string(p.Funding), asText(p.Campaign), ""}
	return func(at time.Time, kind ledger.EntryType, claimID, user string, amount int64) {
		minor := strconv.FormatInt(amount, 10)
		record[0], record[1], record[3], record[4] = at.In(w.Zone).Format(time.DateTime), string(kind), claimID, asText(user)
		if record[5], record[6], record[10] = minor, withPoint(minor, w.Decimals), ""; kind == ledger.Send {
			record[10] = asText(p.Message)
		}
		_ = w.out.Write(record) // an error stays in the writer
	}
}

func withPoint(digits string, decimals int) string {
	if decimals == 0 {
		return digits
	}
	digits = strings.Repeat("0", max(decimals+1-len(digits), 0)) + digits
	return digits[:len(digits)-decimals] + "." + digits[len(digits)-decimals:]
}

var wordThatExcelConverts = regexp.MustCompile(`^(?i:true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/., ]*\d[-/., \d]*)$`)

// Where the list separator is not a comma, Excel starts a new cell at these, whatever the quotes.
var formulaAfterSeparator = regexp.MustCompile(`([;\t\r\n])([ "]*[-=+@])`)

// asText puts an apostrophe before a user's text that a spreadsheet would not keep as it is: a formula,
// a number, whose digits it cuts to 15, or a date. Anything that does not start with a letter could be one.
func asText(text string) string {
	if strings.ContainsAny(text, ";\t\r\n") {
		text = formulaAfterSeparator.ReplaceAllString(text, "$1'$2")
	}
	if first, _ := utf8.DecodeRuneInString(text); text == "" || unicode.IsLetter(first) && !wordThatExcelConverts.MatchString(text) {
		return text
	}
	return "'" + text
}
