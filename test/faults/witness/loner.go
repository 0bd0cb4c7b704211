package witness

import (
	"math/big"
	"net/http"
	"slices"
)

// loner is a user whom only one client plays, so that the client knows the exact balance.
type loner struct {
	user    string
	balance int64
}

// winAndLook wins on one node, and at once reads or spends the win on another.
func (c *client) winAndLook() {
	p := c.anyPacket()
	if p == nil || p.rain {
		return
	}
	if c.loner.user == "" {
		c.loner.user = "loner-" + c.newKey()
	}
	who, node := Claimant{Packet: p.id, User: c.loner.user}, c.Nodes[c.IntN(len(c.Nodes))]
	held := c.holds(who)
	var r result
	c.try(request{path: c.path(p.id) + "/grab", body: object{"user_id": who.User}, nodes: []string{node}}, firstTimeout, &r)
	c.hear(who, held, r)
	if r.isUnknown() || held { // the balance is in doubt, or the user is running out of packets
		c.loner = loner{}
		return
	}
	if r.Outcome != "won" {
		return
	}
	c.loner.balance += r.Amount

	// With no other node the list is empty, which stands for any.
	others := slices.DeleteFunc(slices.Clone(c.Nodes), func(other string) bool { return other == node })
	// Only one of these, since the first would bring the node up to date for the rest.
	switch c.IntN(3) {
	case 0:
		c.readWallet(others)
	case 1:
		c.readClaims(others, who, Claim{r.ClaimID, r.Amount})
	default:
		c.withdrawAll(others)
	}
}

func (c *client) readWallet(nodes []string) {
	var wallet struct {
		Balance  big.Int `json:"balance"`
		Settling bool    `json:"settling"`
	}
	status, _ := c.insist(request{method: http.MethodGet, path: "/v1/wallets/" + c.loner.user, nodes: nodes}, &wallet)
	c.record(func() {
		c.totals.Looks++
		if status != unknown && (wallet.Settling || wallet.Balance.Cmp(big.NewInt(c.loner.balance)) != 0) {
			c.found.add(WrongRead, "%+v read %s, settling %t", c.loner, &wallet.Balance, wallet.Settling)
		}
	})
}

func (c *client) readClaims(nodes []string, who Claimant, claim Claim) {
	type item struct {
		ID     string `json:"claim_id"`
		User   string `json:"user_id"`
		Amount int64  `json:"amount"`
	}
	var listed []item
	settling := false
	for query := "?limit=1000"; ; {
		var page struct {
			Items    []item `json:"items"`
			Cursor   string `json:"next_cursor"`
			Settling bool   `json:"settling"`
		}
		read := request{method: http.MethodGet, path: c.path(who.Packet) + "/claims" + query, nodes: nodes}
		if status, _ := c.insist(read, &page); status == unknown {
			return
		}
		listed, settling = append(listed, page.Items...), settling || page.Settling
		if page.Cursor == "" {
			break
		}
		query = "?limit=1000&cursor=" + page.Cursor
	}
	listed = slices.DeleteFunc(listed, func(i item) bool { return i.User != who.User })
	c.record(func() {
		c.totals.Looks++
		if settling || !slices.Equal(listed, []item{{claim.ID, who.User, claim.Amount}}) {
			c.found.add(WrongRead, "%v heard %v, and the claims had %v, settling %t", who, claim, listed, settling)
		}
	})
}

func (c *client) withdrawAll(nodes []string) {
	status := c.transfer(transfer{c.loner.user, c.newKey(), -c.loner.balance}, nodes...)
	c.record(func() {
		c.totals.Looks++
		if status == http.StatusConflict {
			c.found.add(WinUnspendable, "%+v", c.loner)
		}
	})
	if status == http.StatusCreated {
		c.loner.balance = 0
	} else {
		c.loner = loner{}
	}
}
