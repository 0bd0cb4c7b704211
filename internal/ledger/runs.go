package ledger

import (
	"bytes"
	"database/sql"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// runClaims bounds a row of hb_claim_runs, so that it fits a page and a reader of a few claims unpacks few others.
const runClaims = 128

// Run is new claims of one packet, in slot order.
type Run struct {
	No   packet.No
	Wins []packet.Win
}

// InsertRuns stores claims, a row for each stretch of consecutive slots.
func InsertRuns(tx sqldb.Session, runs []Run) error {
	var rows []Run
	for _, run := range runs {
		for wins := run.Wins; len(wins) > 0; {
			n := 1
			for n < min(len(wins), runClaims) && wins[n].Slot == wins[0].Slot+n {
				n++
			}
			rows, wins = append(rows, Run{run.No, wins[:n]}), wins[n:]
		}
	}
	var text []byte
	return sqldb.Insert(tx, "hb_claim_runs (packet_no, end_slot, first_slot, claimed_at, claims)", "", rows,
		func(args []any, row *Run) []any {
			first := row.Wins[0]
			text = appendRun(text[:0], row.Wins)
			return append(args, int64(row.No), first.Slot+len(row.Wins), first.Slot, first.AtUs, string(text))
		})
}

func appendRun(text []byte, wins []packet.Win) []byte {
	text = append(text, '[')
	for i := range wins {
		win := &wins[i]
		text, _ = jsontext.AppendQuote(append(text, '['), win.User) // ids were checked as UTF-8
		for _, n := range [...]int64{int64(win.Ticket), win.Amount, win.AtUs - wins[0].AtUs} {
			text = strconv.AppendInt(append(text, ','), n, 10)
		}
		text = append(text, "],"...)
	}
	text[len(text)-1] = ']'
	return text
}

// eachClaim visits the claims of the runs that the end of a query selects.
func eachClaim(s sqldb.Session, where string, args []any, visit func(packet.No, packet.Win)) error {
	var no, firstSlot, atUs int64
	var text sql.RawBytes
	into, decoder := []any{&no, &firstSlot, &atUs, &text}, jsontext.NewDecoder(new(bytes.Buffer))
	query := "SELECT packet_no, first_slot, claimed_at, claims FROM hb_claim_runs WHERE " + where
	return s.Each(query, args, func(rows *sql.Rows) error {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		decoder.Reset(bytes.NewBuffer(text))
		_, err := decoder.ReadToken()
		for slot := int(firstSlot); err == nil && decoder.PeekKind() != ']'; slot++ {
			win := packet.Win{Slot: slot, AtUs: atUs}
			if err = decodeClaim(decoder, &win); err == nil {
				visit(packet.No(no), win)
			}
		}
		if err != nil {
			return fmt.Errorf("claims of packet number %d: %w", no, packet.ErrDamaged)
		}
		return nil
	})
}

func decodeClaim(decoder *jsontext.Decoder, win *packet.Win) error {
	numbers := make([]int64, 0, 3)
	for _, kind := range []jsontext.Kind(`["000]`) {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() != kind {
			return packet.ErrDamaged
		}
		switch kind {
		case '"':
			win.User = token.String()
		case '0':
			n, err := token.Int()
			if err != nil {
				return err
			}
			numbers = append(numbers, n)
		}
	}
	win.Ticket, win.Amount, win.AtUs = int(numbers[0]), numbers[1], win.AtUs+numbers[2]
	return nil
}
