package ledger

import (
	"context"
	"database/sql"
	"strings"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

const (
	// coreColumns is what moving a packet's money needs.
	coreColumns = "id, sender_id, currency, funding, amount, share_count, split, min_amount, max_amount, " +
		"opens_at, expires_at, server_only, secret, passphrase, campaign, duration, drops, win_chance, max_wins"
	textColumns     = "message, metadata, recipients"
	noRecipients    = "message, metadata, ''"
	noTexts         = "'', '', ''"
	progressColumns = "state, claimed_count, claimed_amount, refunded_amount, slot_mark, last_claim_at, " +
		"luckiest_slot, luckiest_user, luckiest_amount, due_at, closed_at, doubt, gaps"
)

func selectStatus(d *sqldb.Dialect, texts string) string {
	return selectStatusBy(d, texts, "p", byPrimaryKey)
}

func selectStatusBy(d *sqldb.Dialect, texts, lead, index string) string {
	return "SELECT p.packet_no, " + progressColumns + ", " + coreColumns + ", " + texts + statusTables(d, lead, index)
}

// statusTables starts from an index of the packets, "p", or of their progress, "g".
func statusTables(d *sqldb.Dialect, lead, index string) string {
	first, second := "hb_packets p", "hb_progress g"
	if lead == "g" {
		first, second = second, first
	}
	return " FROM " + first + d.Using(index) + d.ThenJoin + second + d.Using(byPrimaryKey) + " ON g.packet_no = p.packet_no"
}

// Statuses reads packets. Those that do not exist are left out.
func (l *Ledger) Statuses(ctx context.Context, nos []packet.No) ([]packet.Status, error) {
	return readStatuses(l.db.Read(ctx), selectStatus(l.db.Dialect, textColumns)+" WHERE p.packet_no IN "+sqldb.Numbers(nos))
}

// Outlines is Statuses without the recipients, which may be a megabyte for each.
func (l *Ledger) Outlines(ctx context.Context, nos []packet.No) ([]packet.Status, error) {
	return readStatuses(l.db.Read(ctx), selectStatus(l.db.Dialect, noRecipients)+" WHERE p.packet_no IN "+sqldb.Numbers(nos))
}

// Progresses reads only the part of packets that changes.
func (l *Ledger) Progresses(ctx context.Context, nos []packet.No) (map[packet.No]packet.Progress, error) {
	progresses := make(map[packet.No]packet.Progress, len(nos))
	query := "SELECT packet_no, " + progressColumns + " FROM hb_progress WHERE packet_no IN " + sqldb.Numbers(nos)
	return progresses, l.db.Read(ctx).Each(query, nil, func(rows *sql.Rows) error {
		var no packet.No
		progress, err := scanProgress(rows, &no)
		progresses[no] = progress
		return err
	})
}

// lockStatuses reads packets for a change of their progress, without their texts.
func lockStatuses(tx sqldb.Session, nos []packet.No, lock string) ([]packet.Status, error) {
	return readStatuses(tx, selectStatus(tx.Dialect, noTexts)+" WHERE p.packet_no IN "+sqldb.Numbers(nos)+" ORDER BY p.packet_no"+lock)
}

func readStatuses(s sqldb.Session, query string, args ...any) (statuses []packet.Status, err error) {
	err = s.Each(query, args, func(rows *sql.Rows) error {
		p := &packet.Packet{}
		var opensAt, expiresAt int64
		var recipients string
		progress, err := scanProgress(rows, &p.No,
			&p.ID, &p.SenderID, &p.Currency, &p.Funding, &p.Amount, &p.Count, &p.Split, &p.MinAmount, &p.MaxAmount,
			&opensAt, &expiresAt, &p.ServerOnly, &p.Secret, &p.Passphrase, &p.Campaign,
			&p.Rain.Seconds, &p.Rain.Drops, &p.Rain.WinChance, &p.Rain.MaxWins, &p.Message, &p.Metadata, &recipients)
		p.OpensAt, p.ExpiresAt = timeOf(opensAt), timeOf(expiresAt)
		if recipients != "" {
			p.Recipients = strings.Split(recipients, "\n")
		}
		statuses = append(statuses, packet.Status{Packet: p, Progress: progress})
		return err
	})
	return statuses, err
}

// scanProgress reads a row that starts with packet_no and progressColumns.
func scanProgress(rows *sql.Rows, no *packet.No, rest ...any) (g packet.Progress, err error) {
	var dueAt, closedAt int64
	var gaps []byte
	err = rows.Scan(append([]any{
		no, &g.State, &g.ClaimedCount, &g.ClaimedAmount, &g.RefundedAmount, &g.SlotMark, &g.LastClaimAtUs,
		&g.Luckiest.Slot, &g.Luckiest.User, &g.Luckiest.Amount, &dueAt, &closedAt, &g.Doubt, &gaps,
	}, rest...)...)
	g.DueAt, g.ClosedAt, g.Gaps = timeOf(dueAt), timeOf(closedAt), packet.Gaps(gaps)
	return g, err
}

func insertPackets(tx sqldb.Session, sends []*Move) error {
	statuses := make([]packet.Status, len(sends))
	for i, send := range sends {
		statuses[i] = send.Packet.Entered()
	}
	err := sqldb.Insert(tx, "hb_packets (packet_no, kind, "+coreColumns+", "+textColumns+", shares)", "", sends,
		func(args []any, send **Move) []any {
			p := (*send).Packet
			serverOnly := 0
			if p.ServerOnly {
				serverOnly = 1
			}
			return append(args, int64(p.No), string(p.Kind()),
				string(p.ID), p.SenderID, p.Currency, string(p.Funding), p.Amount, p.Count, string(p.Split), p.MinAmount, p.MaxAmount,
				microseconds(p.OpensAt), microseconds(p.ExpiresAt), serverOnly, p.Secret, p.Passphrase, p.Campaign,
				p.Rain.Seconds, p.Rain.Drops, p.Rain.WinChance, p.Rain.MaxWins,
				p.Message, p.Metadata, strings.Join(p.Recipients, "\n"), (*send).ownShares())
		})
	if err != nil {
		return err
	}
	return writeProgress(tx, statuses)
}

// writeProgress is an upsert because that updates many rows in one statement on every database.
func writeProgress(tx sqldb.Session, statuses []packet.Status) error {
	return sqldb.Insert(tx, "hb_progress (packet_no, "+progressColumns+")", tx.Overwrite("packet_no", progressColumns), statuses,
		func(args []any, s *packet.Status) []any {
			return append(args, int64(s.No), string(s.State), s.ClaimedCount, s.ClaimedAmount, s.RefundedAmount, s.SlotMark,
				s.LastClaimAtUs, s.Luckiest.Slot, s.Luckiest.User, s.Luckiest.Amount, microseconds(s.DueAt), microseconds(s.ClosedAt),
				string(s.Doubt), []byte(s.Gaps))
		})
}
