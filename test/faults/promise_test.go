//go:build linux

package faults

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"testing"

	"hongbao/internal/testenv"
)

var (
	length   = flag.String("faults", "0", "go on until this many faults, or for this long, once each has struck")
	seedFlag = flag.Uint64("seed", 0, "seed of the draws; 0 picks one")
)

func TestMain(m *testing.M) { testenv.Main(m) }

func pickSeed(t *testing.T) uint64 {
	seed := cmp.Or(*seedFlag, 1+rand.Uint64N(1e9))
	t.Logf("seed %d", seed)
	return seed
}

func TestPromiseHoldsThroughFaults(t *testing.T) {
	t.Parallel()
	seed := pickSeed(t)
	stockBuild.path(t)
	skewedBuild.path(t)
	counts, err := newTally(*length)
	testenv.Require(t, err)
	// Plain goroutines, since -parallel would run only as many as there are cores, and these mostly wait.
	var sites sync.WaitGroup
	for i, top := range topologies {
		sites.Go(func() { t.Run(top.name, func(t *testing.T) { top.endure(t, seed, uint64(i), counts) }) })
	}
	sites.Wait()
	counts.print(os.Stdout)
	fmt.Printf("\nTo draw the same faults again: scripts/faults %s %d\n", *length, seed)
}

func (top topology) endure(t *testing.T, seed, stream uint64, counts *tally) {
	s := top.open(t, stockBuild, seed+stream)
	var lanes sync.WaitGroup
	for i, lane := range top.lanes {
		lanes.Go(func() {
			t.Run(fmt.Sprint("lane ", i), func(laneT *testing.T) {
				x := turn{s, rand.New(rand.NewPCG(seed, stream<<8|uint64(i))), laneT}
				count := func(f fault, bit bool) { counts.count(top.name, f.name, bit) }
				for _, j := range x.Perm(len(lane)) {
					x.insist(lane[j], count)
				}
				for counts.wantsMore() && !t.Failed() {
					f := x.draw(lane)
					count(f, x.suffer(f))
				}
			})
		})
	}
	lanes.Wait()
	s.checkBooks(t)
	counts.checked(top.name, s.crowd.Totals())
}

// checkBooks ends the load, and holds all that was answered against the ledger.
func (s *site) checkBooks(t *testing.T) {
	const shown = 20
	findings := s.crowd.Check(s.finish(t))
	for _, finding := range findings[:min(len(findings), shown)] {
		t.Errorf("%s: %s (one of %d findings)", finding.Rule, finding.Detail, len(findings))
	}
	if output, err := s.audit(); err != nil {
		t.Errorf("audit: %v\n%s", err, output)
	}
}

// suffer strikes once, and requires the site to recover. The fault has draws of its own, so that
// how far it gets does not change what comes next.
func (x turn) suffer(f fault) (bit bool) {
	x.Rand = rand.New(rand.NewPCG(x.Uint64(), 0))
	bit = f.strike(x)
	x.awaitWins(x.t)
	x.linger()
	return bit
}

// insist strikes until the fault takes effect.
func (x turn) insist(f fault, count func(fault, bool)) {
	const tries = 20
	x.Rand = rand.New(rand.NewPCG(x.Uint64(), 0))
	for range tries {
		bit := x.suffer(f)
		if count(f, bit); bit {
			return
		}
	}
	x.t.Fatalf("%s: no effect in %d tries", f.name, tries)
}
