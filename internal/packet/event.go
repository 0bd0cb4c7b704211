package packet

import "encoding/binary"

// EventType says what happened. The numbers are stored.
type EventType uint8

// The types of event.
const (
	PacketCreated EventType = iota
	ClaimCreated
	PacketFinished
	PacketRefunded
	PacketFrozen
)

var eventNames = [...]string{"packet.created", "claim.created", "packet.finished", "packet.refunded", "packet.frozen"}

func (t EventType) String() string { return eventNames[t] }

// Event is something that happened to a packet. Unless it is a claim, the win has only a time and perhaps an amount,
// and for a send the ledger's receipt as its user.
type Event struct {
	Type EventType
	No   No
	Win
}

// PackEvents prepares events for storage. Each run of one type and packet is the type, the packet's number
// and a length, then that many bytes from AppendWins.
func PackEvents(events []Event) (packed []byte) {
	var wins []Win
	var run []byte
	for i, event := range events {
		if wins = append(wins, event.Win); i+1 == len(events) || events[i+1].Type != event.Type || events[i+1].No != event.No {
			run, wins = AppendWins(run[:0], wins), wins[:0]
			packed = binary.BigEndian.AppendUint64(append(packed, byte(event.Type)), uint64(event.No))
			packed = append(binary.BigEndian.AppendUint32(packed, uint32(len(run))), run...)
		}
	}
	return packed
}

// UnpackEvents appends the events that PackEvents packed.
func UnpackEvents(events []Event, packed []byte) (_ []Event, err error) {
	const headBytes = 1 + 8 + 4
	var wins []Win
	for len(packed) > 0 {
		if len(packed) < headBytes || int(packed[0]) >= len(eventNames) || int(binary.BigEndian.Uint32(packed[9:])) > len(packed)-headBytes {
			return nil, ErrDamaged
		}
		end := headBytes + int(binary.BigEndian.Uint32(packed[9:]))
		if wins, err = UnpackWins(wins[:0], packed[headBytes:end]); err != nil {
			return nil, err
		}
		for _, win := range wins {
			events = append(events, Event{EventType(packed[0]), No(binary.BigEndian.Uint64(packed[1:])), win})
		}
		packed = packed[end:]
	}
	return events, nil
}
