package testenv

import "testing"

// Demote makes the primary read-only, as a planned switchover begins. Its connections stay open.
func (r *ReplicatedSQL) Demote(t testing.TB) {
	t.Helper()
	if r.primary.scheme == "mysql" {
		Require(t, r.primary.do("SET GLOBAL read_only = ON"))
		return
	}
	Require(t, r.primary.do("ALTER SYSTEM SET default_transaction_read_only = on", "SELECT pg_reload_conf()"))
	Require(t, r.primary.await("SELECT current_setting('transaction_read_only') = 'on' AS done"))
}

// MoveAddress ends the switchover: the replica catches up, is promoted and gets the new connections.
// The old primary keeps those that it has.
func (r *ReplicatedSQL) MoveAddress(t testing.TB) {
	t.Helper()
	r.CatchUp(t)
	Require(t, r.kind.promote(r.replica))
	r.primary, r.replica = r.replica, r.primary
	r.address.Retarget(r.primary.Addr())
}
