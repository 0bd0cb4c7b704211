package recovery

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// evidence is a file's facts, sorted and without repeats. They are kept in a scratch database, so any number fit.
// A packet's id sorts by the time of its sending.
type evidence struct {
	db     *sqldb.DB
	folder string
}

const evidenceTables = `
CREATE TABLE packets (id TEXT PRIMARY KEY, sent BLOB NOT NULL DEFAULT x'') WITHOUT ROWID;
CREATE TABLE wins (id TEXT, slot INT, user TEXT, amount INT, ticket INT, at INT, PRIMARY KEY (id, slot, user, amount)) WITHOUT ROWID;
CREATE TABLE refunds (id TEXT, amount INT, at INT, PRIMARY KEY (id, amount)) WITHOUT ROWID;
CREATE TABLE transfers (type TEXT, user TEXT, key TEXT, currency TEXT, amount INT, reference TEXT, no INT,
	UNIQUE (type, user, key, currency, amount, reference))`

func newEvidence(ctx context.Context) (*evidence, error) {
	folder, err := os.MkdirTemp("", "hongbao-recover-")
	if err != nil {
		return nil, err
	}
	db, err := sqldb.OpenSQLite(ctx, filepath.Join(folder, "evidence.db"))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	e := &evidence{db, folder}
	if err := db.Write(ctx, func(tx sqldb.Session) error { return tx.Exec(evidenceTables) }); err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

func (e *evidence) close() error { return errors.Join(e.db.Close(), os.RemoveAll(e.folder)) }

func (e *evidence) read(ctx context.Context, file io.Reader, currencies money.Currencies) error {
	err := readLines(file, currencies, func(f *facts) error {
		return e.db.Write(ctx, func(tx sqldb.Session) error { return keep(tx, f) })
	})
	if err != nil {
		return err
	}
	return e.db.Write(ctx, func(tx sqldb.Session) error {
		return tx.Exec("INSERT OR IGNORE INTO packets (id) SELECT DISTINCT id FROM wins UNION ALL SELECT id FROM refunds")
	})
}

// keep merges repeats, of which one may know a time or a drop that the other does not.
func keep(tx sqldb.Session, f *facts) error {
	const fuller = "sent = CASE WHEN length(new(sent)) > length(sent) THEN new(sent) ELSE sent END"
	return errors.Join(
		sqldb.Insert(tx, "packets (id, sent)", tx.Upsert("id", fuller), f.sends,
			func(args []any, s *sendFact) []any { return append(args, string(s.id), s.data) }),
		sqldb.Insert(tx, "wins (id, slot, user, amount, ticket, at)",
			tx.Upsert("id, slot, user, amount", "ticket = max(ticket, new(ticket)), at = max(at, new(at))"), f.wins,
			func(args []any, w *winFact) []any {
				return append(args, string(w.id), w.Slot, w.User, w.Amount, w.Ticket, w.AtUs)
			}),
		sqldb.Insert(tx, "refunds (id, amount, at)", tx.Overwrite("id, amount", "at"), f.refunds,
			func(args []any, r *refundFact) []any { return append(args, string(r.id), r.amount, r.atUs) }),
		sqldb.Insert(tx, "transfers (type, user, key, currency, amount, reference, no)",
			tx.Upsert("type, user, key, currency, amount, reference", "no = max(no, new(no))"), f.transfers,
			func(args []any, t *transferFact) []any {
				return append(args, string(t.Type), t.UserID, t.key, t.Currency, t.Amount, t.Reference, int64(t.No))
			}),
	)
}

func (e *evidence) count(ctx context.Context) (records int, err error) {
	err = e.db.Read(ctx).Scan("SELECT (SELECT COUNT(*) FROM packets) + (SELECT COUNT(*) FROM transfers)", nil, &records)
	return records, err
}

// packets lists the next packets that the evidence names. A packet's data is empty without its packet.created.
func (e *evidence) packets(ctx context.Context, after packet.ID) ([]sendFact, error) {
	return sqldb.All(e.db.Read(ctx), func(s *sendFact) []any { return []any{&s.id, &s.data} },
		"SELECT id, sent FROM packets WHERE id > ? ORDER BY id LIMIT 1000", string(after))
}

// wins reads a packet's wins in the next so many slots that have any, from a slot on.
func (e *evidence) wins(ctx context.Context, id packet.ID, fromSlot, slots int) ([]packet.Win, error) {
	return sqldb.All(e.db.Read(ctx), func(w *packet.Win) []any { return []any{&w.Slot, &w.User, &w.Amount, &w.Ticket, &w.AtUs} },
		"SELECT slot, user, amount, ticket, at FROM wins WHERE id = ?1 AND slot >= ?2 "+
			"AND slot < ?3 + (SELECT MIN(slot) FROM wins WHERE id = ?1 AND slot >= ?2) ORDER BY slot", string(id), fromSlot, slots)
}

func (e *evidence) refunds(ctx context.Context, id packet.ID) ([]refundFact, error) {
	return sqldb.All(e.db.Read(ctx), func(r *refundFact) []any { return []any{&r.amount, &r.atUs} },
		"SELECT amount, at FROM refunds WHERE id = ? ORDER BY at", string(id))
}

// eachTransfers visits the transfers of one type, some at a time.
func (e *evidence) eachTransfers(ctx context.Context, kind ledger.EntryType, visit func([]transferFact) error) error {
	for row := int64(0); ; {
		page, err := sqldb.All(e.db.Read(ctx), func(t *transferFact) []any {
			return []any{&row, &t.Type, &t.UserID, &t.key, &t.Currency, &t.Amount, &t.Reference, &t.No}
		}, "SELECT rowid, type, user, key, currency, amount, reference, no FROM transfers "+
			"WHERE rowid > ? AND +type = ? ORDER BY rowid LIMIT 200", row, string(kind))
		if err != nil || len(page) == 0 {
			return err
		}
		if err := visit(page); err != nil {
			return err
		}
	}
}
