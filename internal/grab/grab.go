package grab

import (
	"context"
	"slices"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

// patience bounds the loop of takes and reloads behind one request.
const patience = 5 * time.Second

// roomWait is how much of that may go on waiting for the backlog.
const roomWait, roomPoll = 500 * time.Millisecond, 20 * time.Millisecond

// Grab is one user's try at one packet, and then its result.
type Grab struct {
	PacketID packet.ID
	packet.Claimant
	packet.Terms

	Outcome   packet.Outcome // empty until it is answered
	Slot      int            // if the outcome holds a claim
	Amount    int64          // if the outcome holds a claim
	Remaining int            // if it was won

	// freshIn is the epoch in which this very grab got a free slot. If the append has to be repeated,
	// the pool calls that slot an earlier one, yet to the user it is news.
	freshIn pool.Epoch
}

// Grab answers every grab that has no outcome yet, of at most MaxGrabs. A win is on disk before it is answered.
// The only error is a MisfitError.
func (e *Engine) Grab(ctx context.Context, grabs []Grab) error {
	jobs, err := e.applyRules(ctx, grabs)
	if err != nil {
		return err
	}
	if jobs != nil {
		e.Crowd.Enter()
		e.run(jobs)
		e.Crowd.Leave()
	}
	for i := range grabs {
		if grabs[i].Outcome == "" {
			grabs[i].Outcome = packet.Unavailable
		}
	}
	return nil
}

// run sees jobs through takes, reloads and look-ups, until they are answered or patience runs out.
func (e *Engine) run(set *jobSet) {
	jobs, deadline := set.all, time.Now().Add(patience)
	for _, j := range jobs {
		j.turn = &set.turn
		j.deadline = deadline
	}
	for len(jobs) > 0 {
		for _, j := range jobs {
			switch j.need {
			case needTake:
				e.queueTake(j)
			case needLookUp:
				j.queueIn(e.late.lookUps)
			}
		}
		set.turn.Wait()
		e.loader.await(jobs)
		jobs = slices.DeleteFunc(jobs, func(j *job) bool { return j.need == needNothing || time.Now().After(deadline) })
	}
}

func (e *Engine) queueTake(j *job) {
	if !e.awaitRoom(j.packet.Packet, j.deadline) {
		j.advance(gaveUp)
		return
	}
	loading, reloads := j.packet.reloading()
	j.seenReloads = reloads
	if loading {
		j.advance(poolLoading)
		return
	}
	j.queueIn(e.takes)
}

// awaitRoom lets a grab wait briefly for the backlog, since a crowd that is refused at once comes back at once.
func (e *Engine) awaitRoom(p *packet.Packet, deadline time.Time) bool {
	for e.Overfull(p) {
		if time.Until(deadline) < patience-roomWait {
			return false
		}
		time.Sleep(roomPoll)
	}
	return true
}
