//go:build linux

package faults

import (
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hongbao/internal/testenv"
	"hongbao/test/faults/witness"
)

func requireFinding(t *testing.T, findings []witness.Finding, rules ...witness.Rule) {
	t.Helper()
	counts := map[witness.Rule]int{}
	for _, finding := range findings {
		counts[finding.Rule]++
	}
	t.Logf("found %v", counts)
	for _, rule := range rules {
		if counts[rule] == 0 {
			t.Errorf("the checker did not find that %s", rule)
		}
	}
}

func TestCheckerCatchesTheRecipeLosingWinsInARedisRestart(t *testing.T) {
	t.Parallel()
	s := &site{redis: testenv.NewRedis(t)}
	s.nodes = []*node{newNode(t, recipeBuild.path(t), "--redis-url", s.redis.URL())}
	s.startCrowd(t, witness.Config{Seed: pickSeed(t), GrabsOnly: true})
	_, err := s.redis.Do("SAVE")
	testenv.Require(t, err)
	s.awaitWins(t)
	s.crowd.Stop()
	lost := func(f witness.Finding) bool { return f.Rule == witness.WinLost }
	if findings := s.crowd.CheckWins(recipePayments(t, s.redis)); slices.ContainsFunc(findings, lost) {
		t.Fatalf("before the restart: %v", findings)
	}

	testenv.Require(t, s.redis.Restart())

	requireFinding(t, s.crowd.CheckWins(recipePayments(t, s.redis)), witness.WinLost)
}

// recipePayments reads the recipe's queue of wins to pay, which is all the ledger that it has.
func recipePayments(t *testing.T, server *testenv.Redis) (payments []witness.Payment) {
	queue, err := server.Do("LRANGE", "wins", 0, -1)
	testenv.Require(t, err)
	for _, item := range queue.([]any) {
		fields := strings.Split(item.(string), ":") // packet, shares left, amount, user
		amount, err := strconv.ParseInt(fields[2], 10, 64)
		testenv.Require(t, err)
		payments = append(payments, witness.Payment{
			Claimant: witness.Claimant{Packet: fields[0], User: fields[3]},
			Claim:    witness.Claim{ID: fields[0] + "-" + fields[1], Amount: amount},
		})
	}
	return payments
}

func TestCheckerCatchesTheProductWithoutItsFence(t *testing.T) {
	t.Parallel()
	seed := pickSeed(t)
	x := turn{sentinel.open(t, fencelessBuild, seed), rand.New(rand.NewPCG(seed, 0)), t}
	testenv.Eventually(t, "two masters give out one share twice", func() bool {
		twoMasters.strike(x)
		return x.crowd.Contradicted(witness.PaidTwice)
	})
	requireFinding(t, x.crowd.Check(x.finish(t)), witness.PaidTwice, witness.WinLost, witness.NotClosed)
}

func TestCheckerCatchesTheProductOverlookingUnsettledWins(t *testing.T) {
	t.Parallel()
	s := embedded.open(t, blindBuild, pickSeed(t))
	for _, rule := range []witness.Rule{witness.WrongRead, witness.WinUnspendable} {
		testenv.Eventually(t, "the checker finds that "+string(rule), func() bool { return s.crowd.Contradicted(rule) })
	}
}

func TestCheckerCatchesEachKindOfDamageToTheBooks(t *testing.T) {
	t.Parallel()
	s := embedded.open(t, stockBuild, pickSeed(t))
	sound := s.finish(t)
	if findings := s.crowd.Check(sound); len(findings) > 0 {
		t.Fatalf("without damage: %v", findings)
	}
	refund := sound.Entries[slices.IndexFunc(sound.Entries, func(e witness.Entry) bool { return e.Type == "refund" })]
	editPacket := func(b *witness.Books, edit func(*witness.Packet)) {
		p := b.Packets[refund.Subject]
		edit(&p)
		b.Packets[refund.Subject] = p
	}
	for rule, damage := range map[witness.Rule]func(*witness.Books){
		witness.WinLost:      func(b *witness.Books) { b.Payments = b.Payments[1:] },
		witness.WinChanged:   func(b *witness.Books) { b.Payments[0].Amount++ },
		witness.WinUnheard:   func(b *witness.Books) { b.Payments[0].User = "stranger" },
		witness.PaidTwice:    func(b *witness.Books) { b.Payments = append(b.Payments, b.Payments[0]) },
		witness.WrongEntry:   func(b *witness.Books) { b.Entries = append(b.Entries, refund) },
		witness.WrongBalance: func(b *witness.Books) { b.Balances[refund.User]-- },
		witness.WrongRefund:  func(b *witness.Books) { editPacket(b, func(p *witness.Packet) { p.Refunded = 0 }) },
		witness.NotClosed:    func(b *witness.Books) { editPacket(b, func(p *witness.Packet) { p.State = "frozen" }) },
	} {
		damaged := &witness.Books{
			Packets: maps.Clone(sound.Packets), Payments: slices.Clone(sound.Payments),
			Entries: slices.Clone(sound.Entries), Balances: maps.Clone(sound.Balances),
		}
		damage(damaged)
		requireFinding(t, s.crowd.Check(damaged), rule)
	}
}

func TestCheckerSharesNoCodeWithTheProduct(t *testing.T) {
	t.Parallel()
	output, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "./witness").Output()
	testenv.Require(t, err)
	if got := strings.Fields(string(output)); !slices.Equal(got, []string{"hongbao/test/faults/witness"}) {
		t.Errorf("beyond the standard library it is built from %v", got)
	}
}
