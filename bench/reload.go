package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"hongbao/client"
	"hongbao/internal/load"
)

const (
	reloadNodes     = 3
	grabbersPerNode = 16
	grabPause       = 10 * time.Millisecond
	spareShares     = 500_000
	// phaseTime is how long grabs flow before the outage, the outage lasts, and late reloads are waited for.
	phaseTime       = 2 * time.Second
	reloadTimeLimit = 5 * time.Minute
)

// measureReloads restarts Redis under three nodes, and times the first win after it is back.
func measureReloads(ctx context.Context, l *lab) (all []figure, err error) {
	withRedis := *l
	withRedis.Setups = slices.DeleteFunc(slices.Clone(l.Setups), func(s setup) bool { return s == sqlite })
	withRedis.Profile = "" // The nodes would share its port.
	for _, size := range []struct {
		holders int
		target  target
	}{{100_000, under(3000)}, {l.Holders, target{}}} {
		figures, err := withRedis.onEachSetup(ctx, func(s *server) ([]figure, error) { return l.reload(ctx, s, size.holders, size.target) })
		if all = append(all, figures...); err != nil {
			return all, err
		}
	}
	return all, nil
}

func (l *lab) reload(ctx context.Context, s *server, holders int, resumeTarget target) ([]figure, error) {
	ctx, cancel := context.WithTimeout(ctx, reloadTimeLimit)
	defer cancel()
	users := load.Users(l.IDs)
	id, err := fillPacket(ctx, client.New(s.url, s.apiKey), holders, users)
	if err != nil {
		return nil, err
	}
	nodes, err := l.replaceWithNodes(ctx, s)
	if err != nil {
		return nil, err
	}
	wins, stop := keepGrabbing(ctx, nodes, id, func(i int) string { return users(holders + i) })
	defer stop()
	time.Sleep(phaseTime)
	s.redis.Kill()
	time.Sleep(phaseTime)

	before, err := readNodes(ctx, nodes)
	winsBefore := wins.Load()
	if err = errors.Join(err, s.redis.Restart()); err != nil {
		return nil, err
	}
	back := time.Now()
	for ; wins.Load() == winsBefore; time.Sleep(time.Millisecond) {
		if ctx.Err() != nil {
			return nil, fmt.Errorf("wait for a win: %w", ctx.Err())
		}
	}
	resumedAfter := time.Since(back)
	time.Sleep(phaseTime)

	after, err := readNodes(ctx, nodes)
	var reloads, growth float64
	for i, node := range after {
		if own := node.reloads - before[i].reloads; own > 0 {
			reloads, growth = reloads+own, max(growth, node.peakRSS-before[i].rss)
		}
	}
	size := humanize.Comma(int64(holders)) + " holders: "
	return []figure{
		{unit: size + "ms to the first win", value: float64(resumedAfter.Milliseconds()), target: resumeTarget},
		{unit: size + "reloads", value: reloads, target: under(3)},
		{unit: size + "peak RSS growth, MB", value: growth / megabyte},
	}, err
}

// fillPacket sends a packet, has it won by that many users, and waits until they are in the ledger.
func fillPacket(ctx context.Context, api *client.Client, holders int, users func(int) string) (string, error) {
	order := client.SendRequest{SenderID: "sender", Count: holders + spareShares, Amount: 100 * int64(holders+spareShares)}
	if _, err := api.Deposit(ctx, client.Transfer{UserID: order.SenderID, Amount: order.Amount}); err != nil {
		return "", err
	}
	sent, err := api.Send(ctx, order)
	if err != nil {
		return "", err
	}
	const batchSize = 1000
	var batches errgroup.Group
	batches.SetLimit(4)
	for first := 0; first < holders; first += batchSize {
		batches.Go(func() error {
			grabs := make([]client.GrabRequest, min(batchSize, holders-first))
			for i := range grabs {
				grabs[i] = client.GrabRequest{PacketID: sent.ID, UserID: users(first + i)}
			}
			results, err := api.GrabBatch(ctx, grabs)
			if slices.ContainsFunc(results, func(r client.Result) bool { return !r.Holds() }) {
				return errors.New("a grab did not win while the packet was being filled")
			}
			return err
		})
	}
	for err = batches.Wait(); err == nil && sent.ClaimedCount < holders; time.Sleep(grabPause) {
		sent, err = api.Packet(ctx, sent.ID, "")
	}
	return sent.ID, err
}

// replaceWithNodes starts new processes on the stores of s. Its own heap has grown, and would hide what a reload takes.
func (l *lab) replaceWithNodes(ctx context.Context, s *server) (nodes []*server, err error) {
	filler, err := os.FindProcess(s.pid)
	if err == nil {
		err = filler.Kill()
	}
	for err == nil && len(nodes) < reloadNodes {
		node := &server{apiKey: s.apiKey}
		s.onStop(node.stop)
		nodes, err = append(nodes, node), node.launch(ctx, l.dir, "hongbao", s.args)
	}
	return nodes, err
}

// keepGrabbing sends new users to every node, whatever the answers, and counts their wins.
func keepGrabbing(ctx context.Context, nodes []*server, id string, users func(int) string) (wins *atomic.Int64, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	wins = new(atomic.Int64)
	var next atomic.Int64
	var grabbers sync.WaitGroup
	for _, node := range slices.Repeat(nodes, grabbersPerNode) {
		api := client.New(node.url, node.apiKey, client.WithoutRetries())
		grabbers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(grabPause) {
				result, err := api.Grab(ctx, client.GrabRequest{PacketID: id, UserID: users(int(next.Add(1)))})
				if err == nil && result.Outcome == client.Won {
					wins.Add(1)
				}
			}
		})
	}
	return wins, func() { cancel(); grabbers.Wait() }
}

type nodeReading struct{ reloads, rss, peakRSS float64 }

func readNodes(ctx context.Context, nodes []*server) ([]nodeReading, error) {
	readings, errs := make([]nodeReading, len(nodes)), make([]error, 3)
	for i, node := range nodes {
		r := &readings[i]
		r.reloads, errs[0] = node.metric(ctx, "hongbao_pool_reloads_total")
		r.rss, errs[1] = statusBytes(node.pid, "VmRSS")
		r.peakRSS, errs[2] = statusBytes(node.pid, "VmHWM")
		if err := errors.Join(errs...); err != nil {
			return nil, err
		}
	}
	return readings, nil
}

func (s *server) metric(ctx context.Context, name string) (value float64, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+s.apiKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil {
		_, rest, _ := strings.Cut(string(text), "\n"+name+" ")
		_, err = fmt.Sscan(rest, &value)
	}
	return value, err
}
