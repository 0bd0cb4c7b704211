package packet

import "encoding/binary"

// SmallShares is the count up to which a packet's shares and claims are handled whole.
const SmallShares = 256

// IsSmall reports whether the packet has at most SmallShares.
func (p *Packet) IsSmall() bool { return p.Count <= SmallShares }

// Winnings is some wins of one packet, with what a wallet must know of it.
type Winnings struct {
	No       No
	Currency string
	ToWallet bool // false with external funding
	Wins     []Win
	// Damaged says that the stored bytes could be read only in part.
	Damaged bool
}

// Winnings names the packet of some of its wins.
func (p *Packet) Winnings(wins []Win) Winnings {
	return Winnings{No: p.No, Currency: p.Currency, ToWallet: p.Funding == FromWallet, Wins: wins}
}

// winningsHead is the packet's number, the count of wins, their length, ToWallet, and the currency's length.
const winningsHead = 8 + 4 + 4 + 1 + 1

// PackWinnings prepares winnings for storage. Each is a head, the currency, and the bytes of AppendWins.
func PackWinnings(all []Winnings) []byte {
	const typicalWinBytes = 24
	size := 0
	for _, w := range all {
		size += winningsHead + len(w.Currency) + typicalWinBytes*(1+len(w.Wins))
	}
	packed := make([]byte, 0, size)
	for _, w := range all {
		start, toWallet := len(packed), byte(0)
		if w.ToWallet {
			toWallet = 1
		}
		packed = binary.BigEndian.AppendUint64(packed, uint64(w.No))
		packed = binary.BigEndian.AppendUint32(packed, uint32(len(w.Wins)))
		packed = append(packed, 0, 0, 0, 0, toWallet, byte(len(w.Currency)))
		packed = AppendWins(append(packed, w.Currency...), w.Wins)
		binary.BigEndian.PutUint32(packed[start+12:], uint32(len(packed)-start-winningsHead-len(w.Currency)))
	}
	return packed
}

// UnpackWinnings reads what PackWinnings packed. Damage that hides which packet it hit is given the number 0.
func UnpackWinnings(packed []byte) (all []Winnings) {
	for len(packed) > 0 {
		if len(packed) < winningsHead {
			return append(all, Winnings{Damaged: true})
		}
		w := Winnings{No: No(binary.BigEndian.Uint64(packed)), ToWallet: packed[16] == 1}
		count, start := int(binary.BigEndian.Uint32(packed[8:])), winningsHead+int(packed[17])
		end := start + int(binary.BigEndian.Uint32(packed[12:]))
		if end > len(packed) {
			return append(all, Winnings{No: w.No, Damaged: true})
		}
		wins, err := UnpackWins(make([]Win, 0, min(count, end)), packed[start:end])
		w.Currency, w.Wins, w.Damaged = string(packed[winningsHead:start]), wins, err != nil || len(wins) != count
		all, packed = append(all, w), packed[end:]
	}
	return all
}
