package packet

import (
	"encoding/binary"
	"sort"
)

// Gaps is the slots below a packet's highest claim that have none. They are few: batches that commit out of order
// leave them for a moment, and a node that dies leaves them until a reload.
// It is stored as it is: sorted pairs of a first slot and an end, 4 bytes each.
type Gaps string

const gapBytes = 8

func gap(first, end int) Gaps {
	if first >= end {
		return ""
	}
	return Gaps(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(first)), uint32(end)))
}

func (g Gaps) at(i int) (first, end int) {
	pair := []byte(g[i*gapBytes : (i+1)*gapBytes])
	return int(binary.BigEndian.Uint32(pair)), int(binary.BigEndian.Uint32(pair[4:]))
}

// find returns the index of the gap that has a slot.
func (g Gaps) find(slot int) (i int, found bool) {
	count := len(g) / gapBytes
	i = sort.Search(count, func(i int) bool {
		_, end := g.at(i)
		return end > slot
	})
	if i == count {
		return i, false
	}
	first, _ := g.at(i)
	return i, first <= slot
}

// IsFree reports whether a slot has no claim.
func (g *Progress) IsFree(slot int) bool {
	if slot >= g.SlotMark {
		return true
	}
	_, inGap := g.Gaps.find(slot)
	return inGap
}

// TakeSlot notes that a free slot has a claim.
func (g *Progress) TakeSlot(slot int) {
	if slot >= g.SlotMark {
		g.Gaps += gap(g.SlotMark, slot)
		g.SlotMark = slot + 1
	} else if i, found := g.Gaps.find(slot); found {
		first, end := g.Gaps.at(i)
		g.Gaps = g.Gaps[:i*gapBytes] + gap(first, slot) + gap(slot+1, end) + g.Gaps[(i+1)*gapBytes:]
	}
}
