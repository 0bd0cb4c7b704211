package e2e

import (
	"net/http"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// reconnectWait allows for a busy machine. An idle one takes a second.
const reconnectWait = 15 * time.Second

func (s *server) wantWinSoon(packetID, user string) {
	s.t.Helper()
	var result client.Result
	var err error
	testenv.Within(reconnectWait, func() bool {
		result, err = s.api.Grab(s.t.Context(), client.GrabRequest{PacketID: packetID, UserID: user})
		return err == nil
	})
	if err != nil || result.Outcome != client.Won && result.Outcome != client.AlreadyWon {
		s.t.Fatalf("%s got %+v, %v", user, result, err)
	}
}

func TestNodeFollowsARedisSwitchoverBehindOneAddress(t *testing.T) {
	t.Parallel()
	old, next := testenv.NewRedis(t), testenv.NewRedis(t)
	address, storage := testenv.NewProxy(t, old.URL()), harness.Embedded.New(t)
	s := newServer(t, storage, storage.Serve(t, "--redis-url", address.URL()))
	id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2}).ID
	s.wantGrab(id, "bo", client.Won)

	address.Retarget(next.Addr())
	_, err := old.Do("REPLICAOF", "127.0.0.1", next.Port())
	s.must(err)

	s.wantWinSoon(id, "cy")
	s.wantGrab(id, "bo", client.AlreadyWon)
	storage.CheckBooks(t)
}

func TestNodeFollowsADatabaseSwitchoverBehindOneAddress(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB, testenv.Replication) *testenv.ReplicatedSQL{
		"mariadb": testenv.NewReplicatedMariaDB, "postgres": testenv.NewReplicatedPostgres,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pair := start(t, testenv.Asynchronous)
			storage := &harness.Storage{DataDir: t.TempDir(), DatabaseURL: pair.URL()}
			s := newServer(t, storage, storage.Serve(t))
			id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 100}).ID
			s.grabAtOnce(id, users(50))

			pair.Demote(t)
			s.awaitReadiness(http.StatusServiceUnavailable, "the database is read-only")
			s.awaitMetric(`hongbao_store_up{store="journal"}`, zero)
			s.awaitMetric(`hongbao_store_up{store="ledger"}`, zero)
			s.wantStatus(s.raw("POST /v1/packets/"+id+"/grab", `{"user_id":"cy"}`), http.StatusServiceUnavailable)

			pair.MoveAddress(t)
			s.wantWinSoon(id, "cy")
			s.awaitReadiness(http.StatusOK, `"ok"`)
			s.wantBalance("cy", 1)
			storage.CheckBooks(t)
		})
	}
}

func TestWinsAreSafeBehindAnEndpointThatReadsFromAReplica(t *testing.T) {
	t.Parallel()
	for _, stack := range harness.RedisStacks {
		t.Run(stack.Name, func(t *testing.T) {
			t.Parallel()
			storage, replica := stack.New(t), stack.New(t)
			storage.Command("migrate").Run(t)
			replica.Command("migrate").Run(t) // and it never gets any further
			storage.DatabaseURL = testenv.NewSplitter(t, storage.DatabaseURL, replica.DatabaseURL).URL
			s := newServer(t, storage, storage.Serve(t))
			id := s.send(client.SendRequest{SenderID: "ann", Amount: 2, Count: 2}).ID
			s.wantGrab(id, "bo", client.Won)

			storage.TellRedis(t, "FLUSHALL")
			s.wantGrab(id, "cy", client.Won)
			s.wantGrab(id, "bo", client.AlreadyWon)
			s.wantGrab(id, "di", client.SoldOut)
			s.wantBalance("cy", 1)
			storage.CheckBooks(t)
		})
	}
}
