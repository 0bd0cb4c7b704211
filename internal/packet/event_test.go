package packet_test

import (
	"errors"
	"slices"
	"testing"

	"hongbao/internal/packet"
)

func TestPackedEventsComeBackWholeOrAsDamaged(t *testing.T) {
	const at = 1_800_000_000_000_000
	events := []packet.Event{
		{Type: packet.PacketCreated, No: 1 << 62, Win: packet.Win{Amount: 1<<53 - 1, AtUs: at}},
		{Type: packet.ClaimCreated, No: 7, Win: packet.Win{Claimant: packet.Claimant{User: "小明🧧", Ticket: 3}, Slot: 9, Amount: 5, AtUs: at + 2}},
		{Type: packet.ClaimCreated, No: 7, Win: packet.Win{Claimant: packet.Claimant{User: "bo"}, Amount: 1, AtUs: at + 1}},
		{Type: packet.ClaimCreated, No: 8, Win: packet.Win{Claimant: packet.Claimant{User: "bo"}, Amount: 2, AtUs: at}},
		{Type: packet.PacketFinished, No: 8, Win: packet.Win{AtUs: at}},
	}
	packed := packet.PackEvents(events)
	if got, err := packet.UnpackEvents(nil, packed); err != nil || !slices.Equal(got, events) {
		t.Errorf("got %+v, %v", got, err)
	}
	for length := range packed {
		got, err := packet.UnpackEvents(nil, packed[:length])
		if !errors.Is(err, packet.ErrDamaged) && (len(got) == len(events) || !slices.Equal(got, events[:len(got)])) {
			t.Errorf("the first %d bytes gave %+v, %v", length, got, err)
		}
	}
}
