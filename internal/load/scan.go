package load

import (
	"bytes"
	"math"

	"hongbao/client"
)

// These read compact JSON without reflection or allocation. They can be this naive because
// every string in an answer is an id, and no id here holds a quote or a brace.

// result is what the generator needs of a grab's answer.
type result struct {
	outcome      []byte
	slot, amount uint32
}

// scanResult reads the first result in an answer, and returns what follows it.
func scanResult(answer []byte) (r result, rest []byte, ok bool) {
	object, rest, _ := bytes.Cut(answer, []byte("}"))
	if r.outcome, ok = stringAfter(object, `outcome":"`); !ok || string(r.outcome) != client.Won && string(r.outcome) != client.AlreadyWon {
		return r, rest, ok
	}
	claimID, _ := stringAfter(object, `claim_id":"`)
	if r.slot, ok = slotOf(claimID); ok {
		r.amount, ok = numberAfter(object, `amount":`)
	}
	return r, rest, ok
}

// slotOf reads a claim id, which is "<packet id>-<slot>".
func slotOf(claimID []byte) (uint32, bool) {
	return leadingNumber(claimID[bytes.LastIndexByte(claimID, '-')+1:])
}

func stringAfter(text []byte, marker string) ([]byte, bool) {
	_, text, _ = bytes.Cut(text, []byte(marker))
	value, _, found := bytes.Cut(text, []byte(`"`))
	return value, found
}

func numberAfter(text []byte, marker string) (uint32, bool) {
	_, text, _ = bytes.Cut(text, []byte(marker))
	return leadingNumber(text)
}

func leadingNumber(text []byte) (uint32, bool) {
	var n uint64
	digits := 0
	for ; digits < len(text) && '0' <= text[digits] && text[digits] <= '9'; digits++ {
		if n = 10*n + uint64(text[digits]-'0'); n > math.MaxUint32 {
			return 0, false
		}
	}
	return uint32(n), digits > 0
}
