package load

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"time"
)

// The workloads.
const (
	Hot     = "hot"      // one packet, one grab per request
	Batch   = "batch"    // one packet, many grabs per request
	SoldOut = "sold-out" // one packet with nothing left
	Small   = "small"    // each connection sends a ten-share packet and grabs it empty
	Chat    = "chat"     // ten-share packets, whose twelve members tap them and read
	Rain    = "rain"     // a crowd taps a rain's drops
)

const (
	maxShares      = 10_000_000
	maxBatchSize   = 1000
	maxConnections = 10_000
	maxGrabs       = 1_000_000_000
	smallShares    = 10
	smallSenders   = 64
	meanShare      = 100
)

// Options are the flags of `hongbao bench`.
type Options struct {
	URL         string        `default:"http://127.0.0.1:8888" help:"Server to load. The run leaves real packets, claims and balances in its ledger."`
	Workload    string        `default:"hot" enum:"hot,batch,sold-out,small,chat,rain" help:"hot: one packet, one grab per request. batch: many grabs per request. sold-out: an empty packet. small: ten-share packets sent and emptied. chat: the same with twelve members, who also read the claims and a wallet. rain: a crowd plays a rain from start to refund."`
	Connections int           `default:"512" help:"Keep-alive connections, each with one request in flight."`
	Duration    time.Duration `default:"5s" help:"How long to grab."`
	MaxGrabs    int           `default:"50000000" help:"Stop early after this many grabs. Each win is kept in memory, in 16 bytes."`
	BatchSize   int           `default:"100" help:"Grabs per request of the batch workload."`
	Shares      int           `help:"Shares in each packet of every workload but small and chat. By default enough for the duration, 10 when sold out, and 90% of a rain's lucky taps."`
	Senders     int           `help:"Wallets that send. By default 64 in the small workload, and 1,000 in the chat."`
	IDs         string        `name:"ids" default:"10-digit" enum:"10-digit,19-digit,uuid,chinese,sequential" help:"Shape of the user ids: ${enum}."`
	Currency    string        `default:"CNY" help:"Currency of the packets."`
	SkipCheck   bool          `help:"Do not compare each win with its claim in the ledger."`

	RainOptions

	APIKey string `kong:"-"`
	// NoLedger is for baselines, which only send and grab: nothing is funded, settled, closed or checked.
	NoLedger bool `kong:"-"`
	// HasQueue keeps the clock of such a baseline running until it has written its queue of wins.
	HasQueue bool `kong:"-"`
	// OtherNodes share the connections with URL.
	OtherNodes []string `kong:"-"`
	// ChatPace, in wins a second, has the chat's packets sent on a schedule.
	ChatPace float64 `kong:"-"`
}

func (o Options) nodes() []string { return append([]string{o.URL}, o.OtherNodes...) }

func (o Options) senderCount() int {
	switch o.Workload {
	case Small:
		return min(cmp.Or(o.Senders, smallSenders), o.Connections)
	case Chat:
		return cmp.Or(o.Senders, chatSenders)
	}
	return 1
}

func (o Options) validate() error {
	var problems []error
	if u, err := url.Parse(o.URL); err != nil || u.Scheme != "http" || u.Host == "" || len(u.Path) > 1 {
		problems = append(problems, errors.New("--url must look like http://host:port"))
	}
	if o.Duration <= 0 {
		problems = append(problems, errors.New("--duration must be above zero"))
	}
	if workloads[o.Workload] == nil {
		problems = append(problems, fmt.Errorf("--workload %q is unknown", o.Workload))
	}
	if idShapes[o.IDs] == nil {
		problems = append(problems, fmt.Errorf("--ids %q is unknown", o.IDs))
	}
	within := func(flag string, value, least, most int) {
		if value < least || value > most {
			problems = append(problems, fmt.Errorf("%s must be from %d to %d", flag, least, most))
		}
	}
	within("--connections", o.Connections, 1, maxConnections)
	within("--max-grabs", o.MaxGrabs, 1, maxGrabs)
	within("--batch-size", o.BatchSize, 1, maxBatchSize)
	within("--shares", o.Shares, 0, maxShares)
	within("--senders", o.Senders, 0, maxConnections)
	if o.Workload == Rain {
		within("--users", o.Users, 1, maxUsers)
		within("--duration, in seconds,", o.rainSeconds(), 1, maxRainSeconds)
		within("--taps", o.Taps, 1, min(o.drops(), maxGrabs/max(o.Users, 1)))
		within("--max-wins", o.MaxWins, 1, maxShares)
		if o.WinChance <= 0 || o.WinChance > 1 {
			problems = append(problems, errors.New("--win-chance must be above 0 and up to 1"))
		}
	}
	return errors.Join(problems...)
}

// sharesPerPacket aims high by default, since sending a second hot packet stalls the timed part.
func (o Options) sharesPerPacket() int {
	if o.Workload == Small || o.Workload == Chat || o.Workload == SoldOut && o.Shares == 0 {
		return smallShares
	}
	if o.Shares != 0 {
		return o.Shares
	}
	if o.Workload == Rain {
		return o.rainShares()
	}
	winsPerSecond := 250_000.0
	if o.Workload == Batch {
		winsPerSecond = 2_000_000
	}
	// One more share is for the grab that warms the packet up.
	return int(min(winsPerSecond*o.Duration.Seconds(), float64(o.MaxGrabs), maxShares-1)) + 1
}
