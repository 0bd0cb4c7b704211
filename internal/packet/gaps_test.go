package packet_test

import (
	"testing"

	"pgregory.net/rapid"

	"hongbao/internal/packet"
)

func TestSlotIsFreeUntilItIsTakenInAnyOrder(t *testing.T) {
	const slots, bytesOfAGap = 40, 8
	rapid.Check(t, func(t *rapid.T) {
		var progress packet.Progress
		var taken [slots + 1]bool
		for _, next := range rapid.SliceOfDistinct(rapid.IntRange(0, slots-1), rapid.ID).Draw(t, "slots") {
			progress.TakeSlot(next)
			taken[next] = true
			gaps := 0
			for slot := range taken {
				if progress.IsFree(slot) == taken[slot] {
					t.Fatalf("slot %d: free is %t, and so is taken", slot, taken[slot])
				}
				if slot > 0 && taken[slot] && !taken[slot-1] {
					gaps++
				}
			}
			if len(progress.Gaps) != gaps*bytesOfAGap {
				t.Fatalf("%d gaps take %d bytes", gaps, len(progress.Gaps))
			}
		}
	})
}
