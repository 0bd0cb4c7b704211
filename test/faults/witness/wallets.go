package witness

import "net/http"

func (c *client) deposit() {
	c.transfer(transfer{c.player(rainPlayers), c.newKey(), 1 + c.Int64N(1000)})
}

// withdraw goes to the busiest wallets, and often asks for more than they hold.
func (c *client) withdraw() {
	c.transfer(transfer{c.player(rainPlayers), c.newKey(), -1 - c.Int64N(4000)})
}

func (c *Crowd) transfer(t transfer) {
	route := "/deposits"
	if t.amount < 0 {
		route = "/withdrawals"
	}
	body := object{"amount": max(t.amount, -t.amount), "reference": t.reference}
	status, doubted := c.insist(request{"/v1/wallets/" + t.user + route, t.reference, body}, &object{})
	c.record(func() {
		switch {
		case status == http.StatusCreated:
			c.transfers[t.reference] = t
			c.totals.Transfers++
		case doubted:
			c.doubtfulTransfers = append(c.doubtfulTransfers, t)
		default:
			c.totals.Refusals++
		}
	})
}
