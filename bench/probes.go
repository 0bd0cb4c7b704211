package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"hongbao/client"
)

const (
	probeSender = "prober"
	probePause  = 20 * time.Millisecond
)

// A probe is a new user's only win, which home has just answered. Neither client repeats a request.
type probe struct {
	client.Result
	home, other *client.Client
}

// Each check gets wins of its own, since one read could bring the other node up to date for the next.
var probeChecks = map[string]func(probe, context.Context) error{
	"packet":             probe.checkPacket,
	"packet's claims":    probe.checkClaims,
	"wallet":             probe.checkWallet,
	"user's claims":      probe.checkHistory,
	"entries":            probe.checkEntries,
	"withdrawal":         probe.checkWithdrawal,
	"racing withdrawals": probe.checkRace,
}

// prober repeats every check until it is stopped. A check that never passed has failed.
type prober struct {
	nodes        [2]*client.Client
	running      errgroup.Group
	stopped      atomic.Bool
	passed, shed atomic.Int64
}

func newProber(ctx context.Context, first, second *server) (*prober, error) {
	p := &prober{}
	for i, s := range []*server{first, second} {
		p.nodes[i] = client.New(s.url, s.apiKey, client.WithoutRetries())
	}
	_, err := p.nodes[0].Deposit(ctx, client.Transfer{UserID: probeSender, Amount: 1e12})
	return p, err
}

func (p *prober) start(ctx context.Context) {
	for name, check := range probeChecks {
		p.running.Go(func() error {
			if err := p.repeat(ctx, check); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		})
	}
}

func (p *prober) stop()       { p.stopped.Store(true) }
func (p *prober) wait() error { return p.running.Wait() }

func (p *prober) repeat(ctx context.Context, check func(probe, context.Context) error) error {
	passed := 0
	for turn := 0; !p.stopped.Load(); turn++ {
		won, err := winOn(ctx, p.nodes[turn%2], p.nodes[1-turn%2])
		if err == nil {
			err = check(won, ctx)
		}
		switch problem := problemIn(err); {
		case err == nil:
			passed++
		case problem.Status == http.StatusServiceUnavailable:
			p.shed.Add(1)
		default:
			return err
		}
		time.Sleep(probePause)
	}
	p.passed.Add(int64(passed))
	if passed == 0 {
		return errors.New("no probe was answered")
	}
	return nil
}

// problemIn is zero unless err is a server's answer.
func problemIn(err error) client.Error {
	if problem, ok := errors.AsType[*client.Error](err); ok {
		return *problem
	}
	return client.Error{}
}

// winOn lets the other node see the packet before the win, so that a stale cache would show.
func winOn(ctx context.Context, home, other *client.Client) (probe, error) {
	sent, err := home.Send(ctx, client.SendRequest{SenderID: probeSender, Amount: 200, Count: 2})
	if err != nil {
		return probe{}, err
	}
	if _, err := other.Claims(ctx, sent.ID, client.Page{}); err != nil {
		return probe{}, err
	}
	result, err := home.Grab(ctx, client.GrabRequest{PacketID: sent.ID, UserID: rand.Text()})
	if err == nil && result.Outcome != client.Won {
		err = fmt.Errorf("the first grab of packet %s was answered %s", sent.ID, result.Outcome)
	}
	return probe{result, home, other}, err
}

func (p probe) judge(settling, showsWin bool, err error) error {
	switch {
	case err != nil:
		return err
	case settling:
		return fmt.Errorf("the other node says settling after win %s", p.ClaimID)
	case !showsWin:
		return fmt.Errorf("the other node misses win %s", p.ClaimID)
	}
	return nil
}

func (p probe) checkPacket(ctx context.Context) error {
	got, err := p.other.Packet(ctx, p.PacketID, p.UserID)
	return p.judge(got.Settling, got.ClaimedAmount == p.Amount && got.MyClaim != nil, err)
}

func (p probe) checkClaims(ctx context.Context) error {
	got, err := p.other.Claims(ctx, p.PacketID, client.Page{})
	return p.judge(got.Settling, len(got.Items) == 1 && got.Items[0].ClaimID == p.ClaimID, err)
}

func (p probe) checkWallet(ctx context.Context) error {
	got, err := p.other.Wallet(ctx, p.UserID, "")
	return p.judge(got.Settling, err == nil && got.Balance.Int64() == p.Amount, err)
}

func (p probe) checkHistory(ctx context.Context) error {
	got, err := p.other.UserClaims(ctx, p.UserID, "", client.Page{})
	return p.judge(got.Settling, len(got.Items) == 1 && got.Items[0].ClaimID == p.ClaimID, err)
}

func (p probe) checkEntries(ctx context.Context) error {
	got, err := p.other.Entries(ctx, p.UserID, "", client.Page{})
	return p.judge(got.Settling, len(got.Items) == 1 && got.Items[0].Amount == p.Amount, err)
}

func (p probe) withdraw(ctx context.Context, node *client.Client) error {
	_, err := node.Withdraw(ctx, client.Transfer{UserID: p.UserID, Amount: p.Amount})
	return err
}

// checkWithdrawal does not wrap its error, since here a 503 is a refusal like any other.
func (p probe) checkWithdrawal(ctx context.Context) error {
	if err := p.withdraw(ctx, p.other); err != nil {
		return fmt.Errorf("win %s could not be withdrawn: %s", p.ClaimID, err.Error())
	}
	return nil
}

func (p probe) checkRace(ctx context.Context) error {
	var there error
	var racing sync.WaitGroup
	racing.Go(func() { there = p.withdraw(ctx, p.other) })
	here := p.withdraw(ctx, p.home)
	racing.Wait()
	if here == nil && there == nil {
		return fmt.Errorf("win %s was withdrawn twice", p.ClaimID)
	}
	both := errors.Join(here, there)
	if here != nil && there != nil || problemIn(both).Code != client.CodeInsufficientFunds {
		return fmt.Errorf("want one withdrawal of win %s and one insufficient_funds, got: %s", p.ClaimID, both.Error())
	}
	return nil
}
