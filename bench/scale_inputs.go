package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hongbao/client"
	"hongbao/internal/journal"
	"hongbao/internal/load"
)

const mostShares, mostLive, mostUsers, mostRecipients = 10_000_000, 100_000, 100_000, 10_000

// inputCases grow with what they are given, rather than with the ledger.
func inputCases() []scaleCase {
	var cases []scaleCase
	for _, split := range []string{"double_mean", "line_cut", "equal", "under_mean", "wild", "wechat"} {
		cases = append(cases, largeOffer("send, split "+split, "/v1/packets", `,"split":"`+split+`"`))
	}
	return append(cases,
		largeOffer("send, split line_cut under a tight maximum", "/v1/packets", `,"split":"line_cut","max_amount":150`),
		largeOffer("schedule a large rain", "/v1/rains", rainTerms),
		input("console: preview a split", flat, mostShares, "shares", func(t *trial) {
			route("", flat, post("/preview", offer("campaigns", t.size, "")).viaConsole()).run(t)
		}),
		input("slowest grab during a large send and its first grab", unstalled, mostShares, "shares", func(t *trial) {
			small := t.send(mostUsers, "")
			t.watchBeside(func() { t.win(small, rand.Text(), "") })
		}),
		input("slowest send during a large send and its first grab", unstalled, mostShares, "shares", func(t *trial) {
			t.watchBeside(func() { t.create(1, newPacket) })
		}),
		input("send to recipients", linear, mostRecipients, "recipients", func(t *trial) {
			route("", linear, post("/v1/packets", offer("campaigns", 10, t.recipients()))).run(t)
		}),
		input("read a packet with recipients", linear, mostRecipients, "recipients", func(t *trial) {
			route("", linear, get("/v1/packets/"+t.send(10, t.recipients()))).run(t)
		}),
		input("grab as a recipient", flat, mostRecipients, "recipients", func(t *trial) {
			ids := t.create(mostRepeats, post("/v1/packets", offer("campaigns", 10, t.recipients())))
			t.watchTypical(func(repeat int) { t.win(ids[repeat], mixedUser(t.size-1), "") })
		}),
		input("grab in a batch", linear, 1000, "grabs", func(t *trial) {
			id := t.send(mostRepeats*t.size, "")
			t.watchTypical(func(repeat int) {
				t.winBatch(t.size, func(n int) client.GrabRequest {
					return client.GrabRequest{PacketID: id, UserID: mixedUser(repeat*t.size + n)}
				})
			})
		}),
		input("look up many packets", linear, 200, "packets", func(t *trial) {
			route("", linear, post("/v1/packets/lookup", `{"user_id":"{regular}","ids":`+t.encode(t.create(t.size, newPacket))+"}")).run(t)
		}),
		input("long page of packets", linear, 1000, "packets", func(t *trial) {
			t.create(t.size, newPacket)
			route("", linear, get("/v1/packets?limit="+itoa(t.size))).run(t)
		}),
		input("console: read a list of users", linear, mostUsers, "users", func(t *trial) {
			pasted := []byte(strings.Join(numbered(t.size, load.Users("19-digit")), "\r\n"))
			route("", linear, post("/lists/read", t.encode(map[string]any{"kind": "users", "data": pasted})).viaConsole()).run(t)
		}),
		input("set a deny list", linear, mostUsers, "users", func(t *trial) {
			change := `{"deny_users":` + t.encode(numbered(t.size, mixedUser)) + "}"
			t.restart()
			t.watch(func() { t.changeSettings(change) })
			t.changeSettings(`{"deny_users":[]}`)
		}),
		input("make tokens", linear, mostUsers, "users", func(t *trial) {
			t.restart()
			t.watch(func() { t.tokens() })
		}),
		input("grab with tokens", linear, mostUsers, "users", timeTokenGrabs),
		input("catch with tokens", linear, mostUsers, "users", timeCatches),
		input("send live packets", linear, mostLive, "packets", func(t *trial) {
			t.restart()
			t.watch(func() { t.livePackets() })
		}),
		input("grab once in each live packet", linear, mostLive, "packets", func(t *trial) {
			ids := t.livePackets()
			time.Sleep(restTime) // in which the server gives back the memory of the sends
			t.grabEach(ids)
		}),
		input("grab once in each live packet, after a restart", linear, mostLive, "packets", func(t *trial) {
			ids := t.livePackets()
			t.restart()
			time.Sleep(journal.Lease) // that of the last load before the restart
			t.grabEach(ids)
		}),
		input("list scheduled packets among live ones", flat, mostLive, "packets", func(t *trial) {
			t.livePackets()
			t.vacuumQueues()
			route("", flat, get("/v1/packets?state=scheduled")).run(t)
		}),
		input("hold live packets", linear, mostLive, "packets", func(t *trial) {
			t.livePackets()
			t.watchCommand("hold")
			t.resume()
		}),
		input("release packets in doubt", linear, mostLive, "packets", func(t *trial) {
			t.livePackets()
			t.execute(nil, "hold")
			t.watchCommand("recover", os.DevNull, "--complete")
			t.resume()
		}),
		input("cancel a campaign of live packets", linear, mostLive, "packets", func(t *trial) {
			t.livePackets()
			t.restart()
			var answer client.CampaignCancelled
			t.watch(func() { t.call(post("/v1/campaigns/live-"+itoa(t.size)+"/cancel", ""), &answer) })
			t.require(answer.CancelledCount == t.size, "%d were cancelled", answer.CancelledCount)
		}),
		input("refund packets that fall due at once", linear, mostLive, "packets", timeExpiry),
		input("bench", linear, mostUsers, "grabs", func(t *trial) {
			t.watchCommand("bench", "--url", t.url, "--ids", "uuid", "--connections", "64", "--duration", "1m", "--max-grabs", itoa(t.size))
		}),
	)
}

func input(name string, p promise, size int, unit string, run func(*trial)) scaleCase {
	return scaleCase{name: name, promise: p, size: size, unit: unit, run: run}
}

func largeOffer(name, path, more string) scaleCase {
	return input(name, linear, mostShares, "shares", func(t *trial) {
		route("", linear, post(path, offer("campaigns", t.size, more))).run(t)
	})
}

func numbered(count int, name func(int) string) []string {
	names := make([]string, count)
	for n := range names {
		names[n] = name(n)
	}
	return names
}

func (t *trial) recipients() string { return `,"recipients":` + t.encode(numbered(t.size, mixedUser)) }

// watchBeside repeats a small request while a large packet is sent and first grabbed, and takes its longest time.
func (t *trial) watchBeside(small func()) {
	t.restart()
	small()
	var times []time.Duration
	t.watch(func() {
		var done atomic.Bool
		var beside sync.WaitGroup
		beside.Go(func() {
			for ; len(times) == 0 || !done.Load(); time.Sleep(time.Millisecond) {
				started := time.Now()
				small()
				times = append(times, time.Since(started))
			}
		})
		t.win(t.send(t.size, ""), rand.Text(), "")
		done.Store(true)
		beside.Wait()
	})
	t.cost.elapsed = slices.Max(times)
}

// tokens are those of the step's users.
func (t *trial) tokens() []string {
	if len(t.built.tokens) != t.size {
		t.built.tokens = make([]string, t.size)
		t.inCrowd(t.size, crowdConnections, func(n int) {
			var made struct{ Token string }
			t.callExpanded(post("/v1/tokens", `{"user_id":"`+mixedUser(n)+`"}`), &made)
			t.built.tokens[n] = made.Token
		})
	}
	return t.built.tokens
}

func timeTokenGrabs(t *trial) {
	tokens := t.tokens()
	t.restart()
	id := t.send(t.size, "")
	t.watch(func() { t.inCrowd(t.size, crowdConnections, func(n int) { t.win(id, "", tokens[n]) }) })
	t.awaitSettlement()
}

// timeCatches lets each user catch the drop that has just fallen.
func timeCatches(t *trial) {
	const seconds, dropGap = 600, 10 * time.Millisecond
	tokens := t.tokens()
	t.restart()
	terms := fmt.Sprintf(`,"duration":%d,"drops":%d,"win_chance":0.1`, seconds, seconds*time.Second/dropGap)
	var rain client.Packet
	t.call(post("/v1/rains", offer("campaigns", 50*t.size, terms)), &rain)
	time.Sleep(2 * dropGap)
	t.watch(func() {
		t.inCrowd(t.size, crowdConnections, func(n int) {
			catch := post("/v1/rains/"+rain.ID+"/catch", fmt.Sprintf(`{"drop":%d}`, time.Since(rain.OpensAt)/dropGap-2))
			catch.token = tokens[n]
			var result struct{ Outcome string }
			t.callExpanded(catch, &result)
			t.require(result.Outcome == client.Won || result.Outcome == client.Missed, "a catch was answered %s", result.Outcome)
		})
	})
	t.awaitSettlement()
}

// livePackets are the step's open packets, which make up a campaign.
func (t *trial) livePackets() []string {
	if len(t.built.live) != t.size {
		t.built.live = t.create(t.size, post("/v1/packets", offer("campaigns", 10, `,"campaign":"live-`+itoa(t.size)+`"`)))
	}
	return t.built.live
}

// grabEach goes through the packets in no order, and its time includes settlement.
func (t *trial) grabEach(ids []string) {
	const stride = 7919 // a prime
	round := rand.Text()
	t.watch(func() {
		t.inCrowd(len(ids), crowdConnections, func(n int) { t.win(ids[n*stride%len(ids)], mixedUser(n)+round[:4], "") })
		t.awaitSettlement()
	})
}

// timeExpiry holds refunds until every packet is overdue, and times them from the end of the hold.
func timeExpiry(t *trial) {
	campaign := "due-" + itoa(t.size)
	t.changeSettings(`{"held":true}`)
	t.create(t.size, post("/v1/packets", offer("campaigns", 10, `,"expires_in":1,"campaign":"`+campaign+`"`)))
	time.Sleep(time.Second)
	t.watch(func() {
		t.changeSettings(`{"held":false}`)
		for due := true; due && t.ok(); time.Sleep(5 * time.Millisecond) {
			var newest client.List[client.Packet]
			t.call(get("/v1/packets?state=open&limit=1"), &newest)
			due = len(newest.Items) > 0 && newest.Items[0].Campaign == campaign
		}
	})
	var books client.Statement
	t.call(get("/v1/statements?campaign="+campaign), &books)
	t.require(books.PacketCount == int64(t.size) && books.Refunded.Cmp(books.Funded) == 0, "%s of %s was refunded", books.Refunded, books.Funded)
}
