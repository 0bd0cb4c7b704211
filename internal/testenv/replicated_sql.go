package testenv

import "testing"

// Replication says whether a commit waits for the replica.
type Replication bool

// The synchronous kind is set up as docs/databases.md says: with no replica, its commits wait for ever.
const (
	Asynchronous Replication = false
	Synchronous  Replication = true
)

// replicator is how one kind of database replicates.
type replicator interface {
	startPrimary() (*SQL, error)
	// startReplica starts a copy of source that follows it. The source may be a replica itself.
	startReplica(source *SQL) (*SQL, error)
	// awaitCopy waits until replica has all that primary has committed so far.
	awaitCopy(primary, replica *SQL) error
	stopReceiving(replica *SQL) error
	resumeReceiving(primary, replica *SQL) error
	// promote applies all that replica has received, and lets it take writes.
	promote(replica *SQL) error
	// waitForReplicas makes each later commit wait until a replica has it.
	waitForReplicas(primary *SQL) error
}

// ReplicatedSQL is a database on a primary and a replica, behind one address that leads to the primary.
// Only one goroutine at a time may steer it.
type ReplicatedSQL struct {
	kind             replicator
	replication      Replication
	primary, replica *SQL
	spare            *SQL // follows the replica, if it has been started
	address          *Proxy
	lagging          bool
}

// NewReplicatedMariaDB starts two MariaDB servers for this test alone. Synchronous means semi-synchronous.
func NewReplicatedMariaDB(t testing.TB, replication Replication) *ReplicatedSQL {
	t.Helper()
	return newReplicatedSQL(t, mariaDBReplicator{}, replication)
}

// NewReplicatedPostgres starts two PostgreSQL servers for this test alone.
func NewReplicatedPostgres(t testing.TB, replication Replication) *ReplicatedSQL {
	t.Helper()
	return newReplicatedSQL(t, postgresReplicator{}, replication)
}

func newReplicatedSQL(t testing.TB, kind replicator, replication Replication) *ReplicatedSQL {
	t.Helper()
	primary, err := kind.startPrimary()
	Require(t, err)
	r := &ReplicatedSQL{kind: kind, replication: replication, primary: primary}
	t.Cleanup(r.stop)
	url, err := primary.NewDatabase()
	Require(t, err)
	r.address = NewProxy(t, url)
	r.requireReplica(t)
	r.replica, err = kind.startReplica(primary)
	Require(t, err)
	r.CatchUp(t)
	return r
}

// URL names the database, which starts empty. It stays the same through failovers.
func (r *ReplicatedSQL) URL() string { return r.address.URL() }

// Lag stops the replica receiving, so that it lacks whatever is committed after Lag returns.
// Call CatchUp first if it must have all that came before.
func (r *ReplicatedSQL) Lag(t testing.TB) {
	t.Helper()
	Require(t, r.kind.stopReceiving(r.replica))
	r.lagging = true
}

// CatchUp ends a lag, and waits until the replica has all that was committed before the call.
func (r *ReplicatedSQL) CatchUp(t testing.TB) {
	t.Helper()
	if r.lagging {
		Require(t, r.kind.resumeReceiving(r.primary, r.replica))
		r.lagging = false
	}
	Require(t, r.kind.awaitCopy(r.primary, r.replica))
}

// StartSpare starts the server that will be the replica after the next failover. That is the slow part of one,
// so it comes before the outage. Call it only to have it done even earlier.
func (r *ReplicatedSQL) StartSpare(t testing.TB) {
	t.Helper()
	if r.spare != nil {
		return
	}
	spare, err := r.kind.startReplica(r.replica)
	Require(t, err)
	r.spare = spare
}

// FailOver kills the primary, promotes the replica with whatever it has received, and moves the address to it.
// A new replica has caught up when it returns, so it can be called again.
func (r *ReplicatedSQL) FailOver(t testing.TB) {
	t.Helper()
	r.StartSpare(t)
	r.primary.Stop()
	r.primary, r.replica, r.spare = r.replica, r.spare, nil
	r.lagging = false
	Require(t, r.kind.promote(r.primary))
	r.requireReplica(t)
	r.address.Retarget(r.primary.Addr())
	r.CatchUp(t)
}

// SwitchOver is a FailOver that loses nothing, even with asynchronous replication under load.
func (r *ReplicatedSQL) SwitchOver(t testing.TB) {
	t.Helper()
	r.StartSpare(t)
	r.address.CutOff()
	r.CatchUp(t)
	r.FailOver(t)
}

func (r *ReplicatedSQL) requireReplica(t testing.TB) {
	t.Helper()
	if r.replication == Synchronous {
		Require(t, r.kind.waitForReplicas(r.primary))
	}
}

func (r *ReplicatedSQL) stop() {
	for _, server := range []*SQL{r.spare, r.replica, r.primary} {
		if server != nil {
			server.Stop()
		}
	}
}
