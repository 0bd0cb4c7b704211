package protocol

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/redis/rueidis"

	"hongbao/internal/packet"
	"hongbao/internal/pool/redis"
	"hongbao/internal/testenv"
	"hongbao/internal/testenv/rig"
)

// This test is not parallel, since the counters belong to whole servers.
func TestLoneGrabIsOneRedisCallAndOneCommit(t *testing.T) {
	for _, kind := range []string{rig.SQLite, rig.MariaDB, rig.Postgres} {
		t.Run(kind, func(t *testing.T) {
			s, url := rig.New(t, kind), testenv.RedisURL(t)
			s.UseRedis(url)
			client, err := redis.Connect(url)
			must(t, err)
			defer client.Close()
			p, node := s.Send(10), s.Node()
			wantOutcome(t, node.Grab(p, "first"), packet.Won)

			// Keep-alives and autovacuum can only add to a count, so the least of several is the grab's own.
			least := [3]int64{math.MaxInt64, math.MaxInt64, math.MaxInt64}
			for i := range 5 {
				scripts, requests := countRedis(t, client)
				committed := countCommits(t, s)
				wantOutcome(t, node.Try(p, fmt.Sprint("user", i)), packet.Won)
				scriptsAfter, requestsAfter := countRedis(t, client)
				least[0] = min(least[0], scriptsAfter-scripts)
				least[1] = min(least[1], requestsAfter-requests-1) // one is the count's own
				least[2] = min(least[2], countCommits(t, s)-committed)
			}
			if least != [3]int64{1, 1, 1} {
				t.Errorf("a grab took %d scripts in %d requests to Redis, and %d commits", least[0], least[1], least[2])
			}
		})
	}
}

func countRedis(t *testing.T, client rueidis.Client) (scripts, requests int64) {
	t.Helper()
	info, err := client.Do(t.Context(), client.B().Info().Section("stats", "commandstats").Build()).ToString()
	must(t, err)
	sum := func(pattern string) (total int64) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(info, -1) {
			n, _ := strconv.ParseInt(match[1], 10, 64)
			total += n
		}
		return total
	}
	return sum(`cmdstat_eval\w*:calls=(\d+)`), sum(`total_reads_processed:(\d+)`)
}

func countCommits(t *testing.T, s *rig.Site) (n int64) {
	t.Helper()
	switch s.Kind {
	case rig.Postgres: // each transaction that writes takes one id
		return s.Number(s.JournalDB, "SELECT txid_snapshot_xmax(txid_current_snapshot())")
	case rig.MariaDB:
		must(t, s.JournalDB.Read(t.Context()).Scan("SHOW GLOBAL STATUS LIKE 'Com_commit'", nil, new(string), &n))
		return n
	}
	// In SQLite's log, only the frame that ends a commit gives the size of the database.
	const logHeader, frameHeader = 32, 24
	log, err := os.ReadFile(s.JournalPath + "-wal")
	must(t, err)
	for at, page := logHeader, int(binary.BigEndian.Uint32(log[8:])); at < len(log); at += frameHeader + page {
		if binary.BigEndian.Uint32(log[at+4:]) != 0 {
			n++
		}
	}
	return n
}
