package outbox

import (
	"cmp"
	"context"
	"time"

	"hongbao/internal/admin"
	"hongbao/internal/problem"
	"hongbao/internal/sqldb"
)

// Sink is how far one destination of events has come.
type Sink struct {
	Name      string
	Next      int64 // the position of the first event that it lacks
	Failures  int   // in a row
	LastError string

	owner        int64
	leaseUntilUs int64
}

// SinkLease is the longest for which a node may take a sink without renewing.
const SinkLease = 4 * time.Second

// Attended reports whether some node is delivering to the sink.
// A lease that ends too far ahead was written before the clock was set back, and a running node would have renewed it.
func (s Sink) Attended(now time.Time) bool {
	left := time.UnixMicro(s.leaseUntilUs).Sub(now)
	return left > 0 && left <= 2*SinkLease
}

var errNoSink = problem.New(problem.NotFound, "name: there is no such sink; GET /v1/sinks lists them")

func readSinks(s sqldb.Session, rest string, args ...any) ([]Sink, error) {
	return sqldb.All(s, func(k *Sink) []any {
		return []any{&k.Name, &k.Next, &k.Failures, &k.LastError, &k.owner, &k.leaseUntilUs}
	},
		"SELECT name, next_position, failures, last_error, owner, lease_until FROM hb_sinks"+rest, args...)
}

// Sinks lists every sink that was ever configured, and not forgotten.
func (o *Outbox) Sinks(ctx context.Context) ([]Sink, error) {
	return readSinks(o.db.Read(ctx), " ORDER BY name")
}

// AddSink notes a sink. A new one starts at the oldest event that is kept.
func (o *Outbox) AddSink(ctx context.Context, name string) error {
	return o.db.Write(ctx, func(tx sqldb.Session) error {
		feed, err := readFeed(tx, tx.ForUpdate)
		if err != nil {
			return err
		}
		return tx.Exec("INSERT INTO hb_sinks (name, next_position, failures, last_error, owner, lease_until)"+
			" VALUES (?, ?, 0, '', 0, 0)"+tx.Upsert("name", "owner = hb_sinks.owner"), name, feed.First)
	})
}

// LeaseSink makes owner the one node that delivers to a sink for a while, unless another is. A length of 0 gives it up.
func (o *Outbox) LeaseSink(ctx context.Context, name string, owner int64, length time.Duration) (held bool, err error) {
	err = o.db.Write(ctx, func(tx sqldb.Session) error {
		sinks, err := readSinks(tx, " WHERE name = ?"+tx.ForUpdate, name)
		if err != nil || len(sinks) == 0 {
			return cmp.Or(err, errNoSink)
		}
		held = sinks[0].owner == owner || !sinks[0].Attended(o.now())
		if !held {
			return nil
		}
		return tx.Exec("UPDATE hb_sinks SET owner = ?, lease_until = ? WHERE name = ?",
			owner, o.now().Add(length).UnixMicro(), name)
	})
	return held && err == nil, err
}

// AdvanceSink notes a delivery of the events that had these positions in an era. It does nothing if a replay has
// moved the sink meanwhile, or if the database has gone back, since the sink would then skip other events.
func (o *Outbox) AdvanceSink(ctx context.Context, name string, era, from, to int64) error {
	return o.db.Write(ctx, func(tx sqldb.Session) error {
		feed, err := readFeed(tx, tx.ForUpdate)
		if err != nil || feed.Era != era || to > feed.Next {
			return err
		}
		return tx.Exec("UPDATE hb_sinks SET next_position = ?, failures = 0, last_error = ''"+
			" WHERE name = ? AND next_position = ?", to, name, from)
	})
}

// FailSink notes a failed delivery.
func (o *Outbox) FailSink(ctx context.Context, name, cause string) error {
	return o.db.Write(ctx, func(tx sqldb.Session) error {
		return tx.Exec("UPDATE hb_sinks SET failures = failures + 1, last_error = ? WHERE name = ?", cause, name)
	})
}

// ReplaySink moves a sink back to a time. It never moves one forward, which would drop events.
func (o *Outbox) ReplaySink(ctx context.Context, actor, name string, from time.Time) error {
	return o.changeSink(ctx, name, func(tx sqldb.Session, feed Feed, sink Sink) error {
		position, err := positionAt(tx, feed, from)
		if err != nil {
			return err
		}
		err = tx.Exec("UPDATE hb_sinks SET next_position = ? WHERE name = ?", min(position, sink.Next), name)
		if err != nil {
			return err
		}
		detail := name + " from " + from.UTC().Format(time.RFC3339)
		return admin.Log(tx, o.now(), admin.Action{Actor: actor, Name: "replay events", Detail: detail})
	})
}

// ForgetSink stops keeping events for a sink that no node is configured with any more.
func (o *Outbox) ForgetSink(ctx context.Context, actor, name string) error {
	return o.changeSink(ctx, name, func(tx sqldb.Session, _ Feed, sink Sink) error {
		if sink.Attended(o.now()) {
			return problem.New(problem.WrongState,
				"name: a node still delivers to this sink; remove its URL from every node first")
		}
		return cmp.Or(tx.Exec("DELETE FROM hb_sinks WHERE name = ?", name),
			admin.Log(tx, o.now(), admin.Action{Actor: actor, Name: "forget sink", Detail: name}))
	})
}

func (o *Outbox) changeSink(ctx context.Context, name string, change func(sqldb.Session, Feed, Sink) error) error {
	return o.db.Write(ctx, func(tx sqldb.Session) error {
		feed, err := readFeed(tx, tx.ForUpdate)
		if err != nil {
			return err
		}
		sinks, err := readSinks(tx, " WHERE name = ?"+tx.ForUpdate, name)
		if err != nil || len(sinks) == 0 {
			return cmp.Or(err, errNoSink)
		}
		return change(tx, feed, sinks[0])
	})
}
