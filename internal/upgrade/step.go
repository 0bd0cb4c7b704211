package upgrade

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// step goes through one old table, a page to a transaction.
type step struct {
	name  string // is stored with the bookmark
	count string // a query for the number of rows
	// page deals with the rows that come after a key. It returns their number, and the key of the last.
	page func(tx sqldb.Session, after key) (rows int, last key, err error)
}

// key is a row's place in its table. Each step uses the fields that its table is ordered by.
type key struct {
	User, Currency string
	No             packet.No
	Number         int64 // a ticket, a slot or an id
}

// bookmark is how far a step has come. It is stored by the transaction of each page.
type bookmark struct {
	Last     key
	Rows     int64
	Finished bool
}

func (p part) run(ctx context.Context, s step, show Progress) error {
	var total int64
	if err := p.db.Read(ctx).Scan(s.count, nil, &total); err != nil {
		return err
	}
	for mark := (bookmark{}); !mark.Finished; {
		err := p.db.Write(ctx, func(tx sqldb.Session) (err error) {
			mark, err = p.turnPage(tx, s)
			return err
		})
		if err != nil {
			return err
		}
		if total > 0 {
			show(s.name, min(mark.Rows, total), total)
		}
	}
	return nil
}

// turnPage locks the bookmark before it reads it, since the last commit of a killed process may still be under way.
func (p part) turnPage(tx sqldb.Session, s step) (mark bookmark, err error) {
	table := "hb_" + string(p.schema) + "_copy"
	lock := "INSERT INTO " + table + " (step, bookmark) VALUES (?, '{}')" + tx.Overwrite("step", "step")
	if err := tx.Exec(lock, s.name); err != nil {
		return mark, err
	}
	var stored []byte
	if err := tx.Scan("SELECT bookmark FROM "+table+" WHERE step = ?", []any{s.name}, &stored); err != nil {
		return mark, err
	}
	if err := json.Unmarshal(stored, &mark); err != nil || mark.Finished {
		return mark, err
	}
	rows, last, err := s.page(tx, mark.Last)
	if err != nil {
		return mark, err
	}
	mark = bookmark{Last: last, Rows: mark.Rows + int64(rows), Finished: rows == 0}
	if stored, err = json.Marshal(mark); err != nil {
		return mark, err
	}
	return mark, tx.Exec("UPDATE "+table+" SET bookmark = ? WHERE step = ?", string(stored), s.name)
}

// compare is the condition "(columns) operator (values)", where the operator is > or <=, in a form that uses an index.
func compare(tx sqldb.Session, columns, operator string, values ...any) (condition string, args []any) {
	first, rest, _ := strings.Cut(columns, ", ")
	if tx.Name != "mysql" || len(values) < 2 {
		return fmt.Sprintf("(%s) %s %s", columns, operator, sqldb.Parameters(len(values))), values
	}
	// MariaDB would read the table from its start to compare whole rows.
	condition, args = compare(tx, rest, operator, values[1:]...)
	condition = fmt.Sprintf("(%s %s ? OR %[1]s = ? AND %[3]s)", first, operator[:1], condition)
	return condition, append([]any{values[0], values[0]}, args...)
}
