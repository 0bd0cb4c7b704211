package settle

import (
	"slices"
	"testing"
	"time"

	"hongbao/internal/journal"
	"hongbao/internal/packet"
)

// looks drives a planner on a clock of its own, one pass interval for each look.
type looks struct {
	planner
	now    time.Time
	busy   packet.No
	wanted bool
}

func newLooks(maxBacklog int) *looks {
	l := &looks{planner: planner{maxBacklog: maxBacklog}, now: time.Unix(1e9, 0)}
	l.at()
	return l
}

// at shows backlogs of the given sizes, for packets numbered from 1.
func (l *looks) at(wins ...int) (small [][]packet.No, large packet.No) {
	backlogs := make([]journal.Backlog, len(wins))
	for i, n := range wins {
		backlogs[i] = journal.Backlog{No: packet.No(i + 1), Rows: 1, Wins: n}
	}
	l.now = l.now.Add(passInterval)
	small, chosen := l.choose(backlogs, l.busy, l.wanted, l.now)
	return small, chosen.No
}

// burstWins is what a packet gains between two looks at twice the rate that counts as a burst.
var burstWins = int(2 * burstRate * passInterval.Seconds())

func TestSmallBacklogsAreSettledAtOnceInBoundedGroups(t *testing.T) {
	for _, wins := range []int{1, burstWins / 4} {
		small, large := newLooks(1e9).at(slices.Repeat([]int{wins}, 2*smallPackets+1)...)
		if all := slices.Concat(small...); large != 0 || len(slices.Compact(all)) != 2*smallPackets+1 {
			t.Errorf("%d packets are in groups, and %d is large", len(all), large)
		}
		for _, group := range small {
			if len(group) > smallPackets || len(group)*wins >= smallWins+wins {
				t.Errorf("a group has %d packets of %d wins", len(group), wins)
			}
		}
	}
}

func TestBurstIsLeftAloneUntilItEnds(t *testing.T) {
	l := newLooks(1e9)
	for i := 1; i <= 3; i++ {
		if small, large := l.at(i*burstWins, 1); large != 0 || !slices.Equal(slices.Concat(small...), []packet.No{2}) {
			t.Fatalf("look %d chose %v and %d, want only the quiet packet", i, small, large)
		}
	}
	if small, large := l.at(3 * burstWins); len(small) == 0 && large == 0 {
		t.Error("the backlog was left after the burst")
	}
}

func TestEndlessBurstIsServedInTimeAndBeforeItsBound(t *testing.T) {
	for maxBacklog, mostLooks := range map[int]int{1e9: int(burstYield/passInterval) + 1, 20 * burstWins: 19} {
		l, served := newLooks(maxBacklog), false
		for i := 1; i <= mostLooks && !served; i++ {
			small, large := l.at(i * burstWins)
			served = len(small) > 0 || large != 0
		}
		if !served {
			t.Errorf("with a bound of %d, nothing was settled in %d looks", maxBacklog, mostLooks)
		}
	}
}

func TestReaderEndsTheYieldOnlyIfItCanBeHelped(t *testing.T) {
	l := newLooks(1e9)
	l.wanted = true
	if small, large := l.at(burstWins, 2*bulkWins); large != 0 || !slices.Equal(slices.Concat(small...), []packet.No{1}) {
		t.Errorf("chose %v and %d, want only the small burst", small, large)
	}
}

func TestLargeBacklogsTakeTurnsOneAtATime(t *testing.T) {
	l, sizes := newLooks(1e9), slices.Repeat([]int{5 * bulkWins}, 3)
	l.at(sizes...) // they appear as bursts
	var turns []packet.No
	for range 6 {
		_, large := l.at(sizes...)
		turns = append(turns, large)
	}
	if !slices.Equal(turns, []packet.No{1, 2, 3, 1, 2, 3}) {
		t.Errorf("the turns were %v", turns)
	}
	l.busy = 1
	if small, large := l.at(1, sizes[1], 1); large != 0 || !slices.Equal(slices.Concat(small...), []packet.No{3}) {
		t.Errorf("beside a busy packet it chose %v and %d, want only the other small one", small, large)
	}
}
