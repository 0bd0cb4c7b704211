package packet_test

import (
	"encoding/hex"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"hongbao/internal/money"
	"hongbao/internal/packet"
)

var anyWin = rapid.Custom(func(t *rapid.T) packet.Win {
	return packet.Win{
		Claimant: packet.Claimant{User: rapid.StringN(1, -1, packet.MaxUserIDBytes).Draw(t, "user"), Ticket: rapid.IntRange(0, 1<<31-1).Draw(t, "ticket")},
		Slot:     rapid.IntRange(0, packet.MaxCount-1).Draw(t, "slot"),
		Amount:   rapid.Int64Range(1, money.MaxAmount).Draw(t, "amount"),
		AtUs:     rapid.Int64Range(0, 1<<53).Draw(t, "at"),
	}
})

func TestWinsSurvivePacking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, wins := rapid.SliceOf(anyWin).Draw(t, "before"), rapid.SliceOf(anyWin).Draw(t, "wins")
		packed := packet.AppendWins(nil, wins)
		got, err := packet.UnpackWins(slices.Clone(before), packed)
		clear(packed) // drivers reuse their buffers
		if err != nil || !slices.Equal(got, slices.Concat(before, wins)) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

// An upgrade must still read the rows that the last version left in the journal.
func TestPackedFormStaysTheSame(t *testing.T) {
	wins := []packet.Win{
		{Claimant: packet.Claimant{User: "ann"}, Slot: 1, Amount: 100, AtUs: 10},
		{Claimant: packet.Claimant{User: "b", Ticket: 3}, Slot: 2, Amount: 1, AtUs: 9},
	}
	if got, want := hex.EncodeToString(packet.AppendWins(nil, wins)), "140200c80106616e6e"+"010406020262"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTruncatedWinIsDamaged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		packed := packet.AppendWins(nil, []packet.Win{anyWin.Draw(t, "win")})
		for size := 1; size < len(packed); size++ {
			if wins, err := packet.UnpackWins(nil, packed[:size]); !errors.Is(err, packet.ErrDamaged) {
				t.Fatalf("%d of %d bytes gave %v, %v", size, len(packed), wins, err)
			}
		}
	})
}

func TestArbitraryBytesGiveNoNegativeNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wins, _ := packet.UnpackWins(nil, rapid.SliceOf(rapid.Byte()).Draw(t, "packed"))
		if slices.ContainsFunc(wins, func(w packet.Win) bool { return w.Slot < 0 || w.Ticket < 0 || w.Amount < 0 }) {
			t.Fatalf("got %v", wins)
		}
	})
}
