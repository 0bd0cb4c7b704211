package e2e

import (
	"net/http"
	"testing"

	"golang.org/x/sys/unix"

	"hongbao/client"
)

func TestNodeIsNotReadyWhileItCannotWriteItsFiles(t *testing.T) {
	onOneStack(t, func(_ *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 1}).ID
		var before unix.Rlimit
		s.must(unix.Prlimit(s.Pid(), unix.RLIMIT_FSIZE, nil, &before))
		s.must(unix.Prlimit(s.Pid(), unix.RLIMIT_FSIZE, &unix.Rlimit{Max: before.Max}, nil))
		s.wantStatus(s.raw("POST /v1/packets/"+id+"/grab", `{"user_id":"bo"}`), http.StatusServiceUnavailable)
		s.awaitReadiness(http.StatusServiceUnavailable, "disk is full")

		s.must(unix.Prlimit(s.Pid(), unix.RLIMIT_FSIZE, &before, nil))
		s.awaitReadiness(http.StatusOK, `"ok"`) // with no traffic, which a node that is not ready does not get
		s.wantWinSoon(id, "bo")
	})
}
