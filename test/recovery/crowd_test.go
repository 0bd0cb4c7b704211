package recovery

import (
	"context"
	"crypto/rand"
	"strconv"
	"sync"
	"time"

	"hongbao/client"
	"hongbao/internal/testenv"
)

const (
	hotShares    = 2000
	dropInterval = 600 * time.Millisecond
	// tapInterval keeps a crowd from emptying a packet before the test is done with it.
	tapInterval = 25 * time.Millisecond
)

var fundings = []string{client.FundingWallet, client.FundingExternal}

// sendHot sends a large packet and a long rain with each kind of funding.
func (s *site) sendHot() (hot []client.Packet) {
	s.t.Helper()
	s.deposit("shop", 10_000_000)
	for _, funding := range fundings {
		id := s.sendOrder(client.SendRequest{SenderID: "shop", Amount: 100 * hotShares, Count: hotShares, Funding: funding})
		rain, err := s.api.CreateRain(s.t.Context(), client.RainRequest{
			SenderID: "shop", Amount: 600_000, Count: 30_000, Funding: funding, Duration: 600, Drops: 1000, WinChance: 1,
		})
		testenv.Require(s.t, err)
		hot = append(hot, s.packet(id), rain)
	}
	return hot
}

// tap is a user's try at a packet, or at the last drop of a rain that has fallen for everybody.
func (s *site) tap(packet client.Packet, user string) client.GrabRequest {
	grab := client.GrabRequest{PacketID: packet.ID, UserID: user}
	if packet.Kind == client.KindRain {
		grab.Drop = new(max(0, int(time.Since(packet.OpensAt)/dropInterval)-1))
		s.drops.Store(packet.ID+user, *grab.Drop)
	}
	return grab
}

// startCrowd has new users tap all the packets through each client, whatever the answers are.
func (s *site) startCrowd(packets []client.Packet, clients ...*client.Client) (stop func()) {
	running, cancel := context.WithCancel(s.t.Context())
	var tappers sync.WaitGroup
	for _, api := range clients {
		tappers.Go(func() {
			for ; running.Err() == nil; time.Sleep(tapInterval) {
				var taps []client.GrabRequest
				user := rand.Text()
				for _, packet := range packets {
					taps = append(taps, s.tap(packet, user))
				}
				_, _ = api.GrabBatch(s.t.Context(), taps) // the witness has the answer
			}
		})
	}
	s.t.Cleanup(tappers.Wait)
	return func() {
		cancel()
		tappers.Wait()
	}
}

func (w *witness) countWins(packetID string) (count int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, answered := range w.wins {
		if answered.packetID == packetID {
			count++
		}
	}
	return count
}

// awaitWins waits until a crowd has won several more shares of each packet.
func (s *site) awaitWins(packets []client.Packet) {
	s.t.Helper()
	goals := map[string]int{}
	for _, packet := range packets {
		goals[packet.ID] = min(s.countWins(packet.ID)+10, packet.Count)
	}
	for id, goal := range goals {
		testenv.Eventually(s.t, "the crowd wins from "+id, func() bool { return s.countWins(id) >= goal })
	}
}

// sendSmall sends a packet that tradeOn will empty and one that it will cancel, with each kind of funding.
func (s *site) sendSmall() (toEmpty, toCancel []string) {
	s.t.Helper()
	s.deposit("ann", 4000)
	for _, funding := range fundings {
		order := client.SendRequest{SenderID: "ann", Amount: 1000, Count: 2, MinAmount: 100, Funding: funding}
		toEmpty = append(toEmpty, s.sendOrder(order))
		toCancel = append(toCancel, s.sendOrder(order))
	}
	return toEmpty, toCancel
}

// tradeOn moves money in every other way than the crowd does: on the packets given, on new ones, and out of a wallet.
func (s *site) tradeOn(toEmpty, toCancel []string) {
	s.t.Helper()
	newToEmpty, newToCancel := s.sendSmall()
	for _, id := range append(newToEmpty, toEmpty...) {
		s.wantGrabs(client.Won, id, "bo", "cy")
	}
	for _, id := range append(newToCancel, toCancel...) {
		s.wantGrabs(client.Won, id, "bo")
		s.cancel(id)
	}
	_, err := s.api.Withdraw(s.t.Context(), client.Transfer{UserID: "bo", Amount: s.balance("bo")})
	testenv.Require(s.t, err)
	// Events come in order, so the creation of one more packet, which stays open, marks the end of these.
	open := s.sendOrder(client.SendRequest{SenderID: "ann", Amount: 300, Count: 3})
	s.wantGrabs(client.Won, open, "cy")
	testenv.Eventually(s.t, "the events are delivered", func() bool { return s.unpaid()[open] > 0 })
}

// finish empties the packets and cancels the rains, and checks that each has then paid exactly its amount.
func (s *site) finish(hot []client.Packet) {
	s.t.Helper()
	for _, packet := range hot {
		if packet.Kind == client.KindRain {
			_, err := s.api.CancelRain(s.t.Context(), packet.ID)
			testenv.Require(s.t, err)
			continue
		}
		next := 0
		testenv.Eventually(s.t, "packet "+packet.ID+" is emptied", func() bool {
			taps := make([]client.GrabRequest, 1000)
			for i := range taps {
				taps[i] = s.tap(packet, "late-"+strconv.Itoa(next+i))
			}
			next += len(taps)
			_, err := s.api.GrabBatch(s.t.Context(), taps)
			testenv.Require(s.t, err)
			return s.packet(packet.ID).State == client.StateFinished
		})
	}
	s.wantTruth()
	unpaid := s.unpaid()
	for _, packet := range hot {
		want(s.t, "what is left of "+packet.ID, unpaid[packet.ID], 0)
	}
}
