package admin

import (
	"context"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// Action is one line of the operators' log.
type Action struct {
	No                  packet.No
	Actor, Name, Detail string
}

// LogAction adds a line to the operators' log.
func (s *Store) LogAction(ctx context.Context, action Action) error {
	return s.db.Write(ctx, func(tx sqldb.Session) error { return Log(tx, s.now(), action) })
}

// Log adds a line to the operators' log, in the transaction that does the action.
func Log(tx sqldb.Session, now time.Time, a Action) error {
	return tx.Exec("INSERT INTO hb_actions (action_no, actor, name, detail) VALUES (?, ?, ?, ?)",
		int64(packet.NewNo(now)), a.Actor, a.Name, a.Detail)
}

// Actions lists up to limit actions that are older than a number, newest first.
func (s *Store) Actions(ctx context.Context, before packet.No, limit int) ([]Action, error) {
	return sqldb.All(s.db.Read(ctx), func(a *Action) []any { return []any{&a.No, &a.Actor, &a.Name, &a.Detail} },
		"SELECT action_no, actor, name, detail FROM hb_actions WHERE action_no < ? ORDER BY action_no DESC LIMIT ?",
		int64(before), limit)
}
