package witness

import "net/http"

func (c *client) deposit() {
	c.transfer(transfer{c.player(rainPlayers), c.newKey(), 1 + c.Int64N(1000)})
}

// withdraw goes to the busiest wallets, and often asks for more than they hold.
func (c *client) withdraw() {
	c.transfer(transfer{c.player(rainPlayers), c.newKey(), -1 - c.Int64N(4000)})
}

// transfer goes to the given nodes, or else to any.
func (c *Crowd) transfer(t transfer, nodes ...string) (status int) {
	route := "/deposits"
	if t.amount < 0 {
		route = "/withdrawals"
	}
	body := object{"amount": max(t.amount, -t.amount), "reference": t.reference}
	r := request{path: "/v1/wallets/" + t.user + route, key: t.reference, body: body, nodes: nodes}
	status, doubted := c.insist(r, &object{})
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
	return status
}
