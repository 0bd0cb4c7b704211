package witness

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Packets that expire this soon are left to do so, since those refunds must come unasked.
const expiryWait = 3 * time.Second

// Finish stops the clients, sees every packet closed, learns each unknown outcome by repeating its
// request, and reads the books once they are written. The faults must be over.
func (c *Crowd) Finish(ledger *sql.DB) (*Books, error) {
	c.Stop()
	for id, p := range c.packets {
		if time.Until(p.closes) > expiryWait {
			c.cancel(id)
		}
	}
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(retryPause) {
		var live int
		if err := ledger.QueryRow("SELECT COUNT(*) FROM hb_progress WHERE state IN ('open', 'paused')").Scan(&live); err != nil {
			return nil, err
		}
		if live == 0 {
			break
		}
	}
	// Now nothing can be won and no balance can grow, so a refusal is final.
	books, err := readBooks(ledger)
	if err != nil {
		return nil, err
	}
	// A frozen packet answers nothing until its operator steps in, and is a finding in itself.
	maps.DeleteFunc(c.doubtfulGrabs, func(who Claimant, _ bool) bool { return books.Packets[who.Packet].State == "frozen" })
	c.resolveGrabs()
	for _, t := range c.doubtfulTransfers {
		c.transfer(t)
	}
	for _, node := range c.Nodes {
		if err := c.awaitWritten(node); err != nil {
			return nil, err
		}
	}
	return readBooks(ledger)
}

// awaitWritten waits until a node says that the tables have every win. Wallets' rows are written late.
func (c *Crowd) awaitWritten(node string) error {
	var err error
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(retryPause) {
		var metrics string
		if metrics, err = c.scrape(node); strings.Contains(metrics, "\nhongbao_unwritten_wins 0\n") {
			return nil
		}
	}
	return errors.Join(fmt.Errorf("hongbao_unwritten_wins of %s is not 0 after %s", node, patience), err)
}

func (c *Crowd) scrape(node string) (string, error) {
	call, _ := http.NewRequest(http.MethodGet, node+"/metrics", nil)
	call.Header.Set("Authorization", "Bearer "+c.APIKey)
	response, err := (&http.Client{Transport: &c.transport, Timeout: longestTimeout}).Do(call)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

func (c *Crowd) resolveGrabs() {
	const batchSize = 500
	deadline := time.Now().Add(patience)
	for batch := range slices.Chunk(slices.Collect(maps.Keys(c.doubtfulGrabs)), batchSize) {
		for batch = c.grab(batch, longestTimeout); len(batch) > 0; batch = c.grab(batch, longestTimeout) {
			if time.Sleep(retryPause); time.Now().After(deadline) {
				c.record(func() { c.found.add(Unanswered, "%d grabs, such as %v", len(batch), batch[0]) })
				return
			}
		}
	}
}
