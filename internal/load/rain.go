package load

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"time"

	"hongbao/client"
	"hongbao/internal/auth"
)

// rain is what the connections know of the trial's rain.
type rain struct {
	catchPath   string
	userHeaders []string // by user number; nil with the API key
	// opened is by this machine's clock. It is never early, and late by clockError at most.
	opened     time.Time
	clockError time.Duration
}

func (r *rain) age() time.Duration { return time.Since(r.opened) }

// signUsersIn makes the tokens ahead of the timed part, as the users' own devices would have them.
func (t *trial) signUsersIn() error {
	if len(t.opts.TokenSecret) == 0 {
		return nil
	}
	u, err := url.Parse(t.opts.URL)
	if err != nil {
		return err
	}
	signer := auth.New(nil, t.opts.TokenSecret, time.Now)
	for user := range uint32(t.opts.Users) {
		token, _, err := signer.Issue(string(t.appendID(nil, user)), t.opts.Duration+time.Hour)
		if err != nil {
			return fmt.Errorf("sign a user token: %w", err)
		}
		headers := fixedHeaders(u.Host, token) + "\r\nX-Forwarded-For: " + forwardedAddress(user).String()
		t.rain.userHeaders = append(t.rain.userHeaders, headers)
	}
	return nil
}

// forwardedAddress is in the range kept for benchmarks. Past its 131,072 addresses, users share them.
func forwardedAddress(user uint32) netip.Addr {
	return netip.AddrFrom4([4]byte{198, 18 + byte(user>>16&1), byte(user >> 8), byte(user)})
}

func (t *trial) startRain(ctx context.Context) error {
	o, shares := t.opts, t.opts.sharesPerPacket()
	created, err := t.api.CreateRain(ctx, client.RainRequest{
		SenderID: t.senders[0], Amount: int64(shares) * meanShare, Count: shares, Currency: o.Currency,
		Duration: o.rainSeconds(), Drops: o.drops(), WinChance: o.WinChance, MaxWinsPerUser: o.MaxWins,
	})
	if err != nil {
		return fmt.Errorf("create a rain of %d shares: %w", shares, err)
	}
	t.hot.Store(t.packets.add(created.ID))
	t.rain.catchPath = "/v1/rains/" + created.ID + "/catch"

	asked := time.Now()
	view, err := t.api.Rain(ctx, created.ID, "")
	if err != nil {
		return fmt.Errorf("read the server's clock: %w", err)
	}
	const rounding = time.Millisecond
	t.rain.opened = time.Now().Add(view.OpensAt.Sub(view.ServerTime) + rounding)
	t.rain.clockError = time.Since(asked) + 2*rounding
	time.Sleep(dropInterval - t.rain.age())
	return nil
}
