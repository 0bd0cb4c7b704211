package main

import (
	cryptorand "crypto/rand"
	_ "embed"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
)

const (
	sharesPerPush = 10_000
	winsKey       = "wins"
)

//go:embed grab.lua
var grabSource string

var errBadPacket = errors.New("want a count, and an amount of at least that")

type packet struct {
	ID       string `json:"id"`
	SenderID string `json:"sender_id"`
	Amount   int64  `json:"amount"`
	Count    int64  `json:"count"`
}

type grabRequest struct {
	UserID string `json:"user_id"`
}

type result struct {
	Outcome        string `json:"outcome"`
	PacketID       string `json:"packet_id"`
	UserID         string `json:"user_id"`
	ClaimID        string `json:"claim_id,omitempty"`
	Amount         int64  `json:"amount,omitempty"`
	RemainingCount int64  `json:"remaining_count,omitempty"`
}

// deal names the packet, splits it by the double mean, and pushes the shares to its list.
func (p *packet) deal(push func(key string, shares []string) error) error {
	if p.Count < 1 || p.Amount < p.Count {
		return errBadPacket
	}
	p.ID = cryptorand.Text()
	shares := make([]string, 0, min(p.Count, sharesPerPush))
	for left, rest := p.Count, p.Amount; left > 0; left-- {
		amount := rest
		if left > 1 {
			amount = 1 + rand.Int64N(2*(rest/left)-1)
		}
		rest -= amount
		shares = append(shares, strconv.FormatInt(left-1, 10)+":"+strconv.FormatInt(amount, 10))
		if len(shares) == sharesPerPush || left == 1 {
			if err := push("shares:"+p.ID, shares); err != nil {
				return err
			}
			shares = shares[:0]
		}
	}
	return nil
}

func grabKeys(id string) []string { return []string{"shares:" + id, "holders:" + id, winsKey} }

func readReply(id, user string, reply []string) result {
	res := result{Outcome: reply[0], PacketID: id, UserID: user}
	if remaining, amount, holds := strings.Cut(reply[1], ":"); holds {
		res.ClaimID = id + "-" + remaining
		res.Amount, _ = strconv.ParseInt(amount, 10, 64)
		res.RemainingCount, _ = strconv.ParseInt(remaining, 10, 64)
	}
	return res
}
