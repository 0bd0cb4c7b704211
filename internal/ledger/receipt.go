package ledger

import (
	"crypto/sha256"
	"slices"
)

// receipt is what a send's event keeps of its request: the digests of its key and its body, and a byte more if
// the packet has recipients. It is stored in the place of a winner's id.
func (m *Move) receipt() string {
	receipt := slices.Concat(m.Key[:], m.Request[:])
	if len(m.Packet.Recipients) > 0 {
		receipt = append(receipt, 1)
	}
	return string(receipt)
}

// ReadReceipt gives a lost send its digests back, so that a repeat of it gets the first answer.
// It reports whether the packet had recipients.
func (m *Move) ReadReceipt(receipt string) (private bool) {
	if len(receipt) < 2*sha256.Size { // an event from before receipts were kept
		m.Key = sha256.Sum256([]byte("recovered\n" + m.Packet.ID))
		return true
	}
	copy(m.Key[:], receipt)
	copy(m.Request[:], receipt[sha256.Size:])
	return len(receipt) > 2*sha256.Size
}
