package witness

import (
	"fmt"
	"net/http"
	"time"
)

const (
	rainSeconds, rainDrops, rainCap = 2, 8, 2
	dropInterval                    = rainSeconds * time.Second / rainDrops
	smallestLarge                   = 200
	// clockSlack is far above any delay in reading a clock, and far below a minute.
	clockSlack = 20 * time.Second
)

func (c *client) sendLarge() {
	c.send(&sent{count: smallestLarge + c.IntN(1000), cap: 1}, object{"expires_in": 30}, &c.large, largePackets)
}

func (c *client) sendSmall() {
	c.send(&sent{count: 1 + c.IntN(30), cap: 1}, object{"expires_in": 1 + c.IntN(3)}, &c.recent, recentPackets)
}

func (c *client) sendRain() {
	terms := object{"duration": rainSeconds, "drops": rainDrops, "win_chance": 0.8, "max_wins_per_user": rainCap}
	c.send(&sent{count: 10 + c.IntN(30), cap: rainCap, rain: true}, terms, &c.recent, recentPackets)
}

// send creates a packet, and puts it in the place of the oldest of a list.
func (c *client) send(p *sent, body object, list *[]*sent, keep int) {
	p.sender, p.amount = fmt.Sprint("sender-", c.IntN(senders)), int64(p.count*(1+c.IntN(500))+c.IntN(100))
	body["sender_id"], body["amount"], body["count"] = p.sender, p.amount, p.count
	var answer struct {
		ID        string    `json:"id"`
		OpensAt   time.Time `json:"opens_at"`
		ExpiresAt time.Time `json:"expires_at"`
	}
	asked := time.Now()
	status, _ := c.insist(request{path: p.collection(), key: c.newKey(), body: body}, &answer)
	c.record(func() {
		if status != http.StatusCreated {
			c.found.add(OddAnswer, "a funded send got %d", status)
			return
		}
		p.id, p.opens, p.closes = answer.ID, answer.OpensAt, answer.ExpiresAt
		if !c.GrabsOnly && (p.opens.Before(asked.Add(-clockSlack)) || time.Until(p.opens) > clockSlack) {
			c.found.add(WrongTime, "%s was sent at %s, and opens at %s", p.id, asked, p.opens)
		}
		c.packets[p.id] = p
		*list = append((*list)[max(0, len(*list)+1-keep):], p)
		if p.rain {
			c.totals.Rains++
		} else {
			c.totals.Packets++
		}
	})
}

func (p *sent) collection() string {
	if p.rain {
		return "/v1/rains"
	}
	return "/v1/packets"
}

func (h *history) packet(id string) (p *sent) {
	h.record(func() { p = h.packets[id] })
	return p
}

func (h *history) path(id string) string { return h.packet(id).collection() + "/" + id }

func (c *client) cancelAny() {
	if p := c.anyPacket(); p != nil {
		c.cancel(p.id)
		if p.count >= smallestLarge {
			c.sendLarge()
		}
	}
}

func (c *Crowd) cancel(id string) {
	var answer struct {
		Refunded int64 `json:"refunded_amount"`
	}
	if status, _ := c.insist(request{path: c.path(id) + "/cancel"}, &answer); status != http.StatusOK {
		return // frozen, which the books show
	}
	c.record(func() {
		if first, repeated := c.refunds[id]; repeated && first != answer.Refunded {
			c.found.add(WrongRefund, "cancels of %s answered %d, and then %d", id, first, answer.Refunded)
		}
		c.refunds[id] = answer.Refunded
		c.totals.Cancels++
	})
}

func (c *client) pauseRain() {
	if p := c.anyPacket(); p != nil && p.rain {
		c.insist(request{path: c.path(p.id) + "/pause"}, &object{})
		time.Sleep(dropInterval)
		c.insist(request{path: c.path(p.id) + "/resume"}, &object{})
	}
}
