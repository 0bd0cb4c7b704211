package httpapi

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofiber/fiber/v3"

	"hongbao/internal/grab"
	"hongbao/internal/packet"
)

// Result is the answer to a grab. It documents what appendResult writes.
type Result struct {
	Outcome        packet.Outcome `json:"outcome" enum:"won,already_won,sold_out,expired,cancelled,not_open,not_allowed,wrong_passphrase,missed,limit_reached,paused,not_found,rate_limited,unavailable" doc:"Both won and already_won mean that the user holds the claim. The last three appear only in a batch."`
	PacketID       packet.ID      `json:"packet_id"`
	UserID         string         `json:"user_id" example:"bob"`
	ClaimID        string         `json:"claim_id,omitzero" doc:"With won and already_won."`
	Amount         int64          `json:"amount,omitzero" doc:"With won and already_won." example:"2048"`
	Drop           *int           `json:"drop,omitzero" doc:"With won and already_won, in a rain."`
	RemainingCount *int           `json:"remaining_count,omitzero" doc:"With won." example:"5"`
}

// BatchResult has a result for each grab, in the same order.
type BatchResult struct {
	Results []Result `json:"results" nullable:"false"`
}

// appendResult writes a Result without reflection, which would cost more than the grab itself.
func appendResult(text []byte, g *grab.Grab) []byte {
	text = append(append(text, `{"outcome":"`...), g.Outcome...)
	text, _ = jsontext.AppendQuote(append(text, `","packet_id":`...), g.PacketID) // both were checked as UTF-8
	text, _ = jsontext.AppendQuote(append(text, `,"user_id":`...), g.User)
	if g.Outcome.Holds() {
		text = g.PacketID.AppendClaimID(append(text, `,"claim_id":"`...), g.Slot)
		text = strconv.AppendInt(append(text, `","amount":`...), g.Amount, 10)
		if g.IsCatch {
			text = strconv.AppendInt(append(text, `,"drop":`...), int64(g.Ticket), 10)
		}
	}
	if g.Outcome == packet.Won {
		text = strconv.AppendInt(append(text, `,"remaining_count":`...), int64(g.Remaining), 10)
	}
	return append(text, '}')
}

// answerResults writes the results, separated by commas, straight into the response's buffer.
func (c call) answerResults(prefix string, grabs []grab.Grab, suffix string) {
	response := c.Response()
	text := response.SwapBody(nil)[:0]
	text = append(text, prefix...)
	for i := range grabs {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendResult(text, &grabs[i])
	}
	response.SwapBody(append(text, suffix...))
	response.Header.SetContentType(fiber.MIMEApplicationJSON)
}
