package witness

import (
	"net/http"
	"time"
)

func (c *client) claimants(n int) (all []Claimant) {
	for range n {
		switch p := c.anyPacket(); {
		case p == nil:
		case p.rain:
			fallen := min(int(time.Since(p.opens)/dropInterval), rainDrops-1)
			all = append(all, Claimant{p.id, c.player(rainPlayers), c.IntN(max(fallen, 0) + 1)})
		default:
			all = append(all, Claimant{Packet: p.id, User: c.player(min(players, 3*p.count))})
		}
	}
	return all
}

func (c *client) grabOne() {
	c.last = c.claimants(1)
	c.grabAgain()
}

func (c *client) grabBatch() {
	c.last = c.claimants(2 + c.IntN(12))
	c.last = append(c.last, c.last[:len(c.last)/4]...) // repeats within one batch
	c.grabAgain()
}

// grabAgain sends the last grabs, and once more if the outcome is unknown. Finish clears up the rest.
func (c *client) grabAgain() {
	if len(c.last) > 0 && len(c.grab(c.last, firstTimeout)) > 0 {
		c.grab(c.last, firstTimeout)
	}
}

// grab tries once, and returns the claimants whose outcome is unknown.
func (c *Crowd) grab(claimants []Claimant, timeout time.Duration) (unanswered []Claimant) {
	held, bodies := make([]bool, len(claimants)), make([]object, len(claimants))
	var path string
	for i, who := range claimants {
		held[i], bodies[i], path = c.holds(who), object{"user_id": who.User}, c.path(who.Packet)+"/grab"
		if c.packet(who.Packet).rain {
			bodies[i]["drop"], path = who.Drop, c.path(who.Packet)+"/catch"
		}
		if len(claimants) > 1 {
			bodies[i]["packet_id"] = who.Packet
		}
	}
	var answer struct{ Results []result }
	if len(claimants) == 1 {
		answer.Results = make([]result, 1)
		c.try(request{path: path, body: bodies[0]}, timeout, &answer.Results[0])
	} else if status := c.try(request{path: "/v1/grabs", body: object{"grabs": bodies}}, timeout, &answer); len(answer.Results) != len(claimants) {
		if status == http.StatusOK {
			c.record(func() { c.found.add(OddAnswer, "%d results for %d grabs", len(answer.Results), len(claimants)) })
		}
		answer.Results = make([]result, len(claimants))
	}
	for i, r := range answer.Results {
		if c.hear(claimants[i], held[i], r); r.isUnknown() {
			unanswered = append(unanswered, claimants[i])
		}
	}
	return unanswered
}
