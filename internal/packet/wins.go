package packet

import (
	"encoding/binary"
	"errors"
)

// ErrDamaged means that stored bytes are not what this program wrote.
var ErrDamaged = errors.New("stored data is damaged")

// AppendWins packs wins for storage: for each, the change in time, the slot, the ticket, the amount
// and the length of the user id as varints, then the user id.
func AppendWins(packed []byte, wins []Win) []byte {
	var atUs int64
	for i := range wins {
		win := &wins[i]
		for _, n := range [...]int64{win.AtUs - atUs, int64(win.Slot), int64(win.Ticket), win.Amount, int64(len(win.User))} {
			packed = binary.AppendVarint(packed, n)
		}
		packed, atUs = append(packed, win.User...), win.AtUs
	}
	return packed
}

// UnpackWins appends the wins that AppendWins packed.
func UnpackWins(wins []Win, packed []byte) ([]Win, error) {
	text := string(packed) // user ids share this one copy
	var atUs int64
	for at := 0; at < len(packed); {
		var numbers [5]int64
		for i := range numbers {
			n, size := binary.Varint(packed[at:])
			if size <= 0 || i > 0 && n < 0 {
				return wins, ErrDamaged
			}
			numbers[i], at = n, at+size
		}
		if numbers[4] > int64(len(packed)-at) {
			return wins, ErrDamaged
		}
		user := text[at : at+int(numbers[4])]
		at, atUs = at+len(user), atUs+numbers[0]
		wins = append(wins, Win{Claimant{user, int(numbers[2])}, int(numbers[1]), numbers[3], atUs})
	}
	return wins, nil
}
