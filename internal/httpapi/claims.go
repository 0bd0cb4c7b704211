package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofiber/fiber/v3"

	"hongbao/internal/packet"
)

// claimsRoute completes a route that lists claims. In a chat every tap is followed by this read, so like a grab it
// is written without reflection.
func (s *Server) claimsRoute(r route) route {
	r.status, r.body, r.answer, r.serve = http.StatusOK, reflect.TypeFor[none](), reflect.TypeFor[Page[Claim]](), s.listClaims
	return r
}

func (s *Server) listClaims(c call) error {
	ctx := context.Background() // packets and the claims of small ones come by shared queries, which have their own bounds
	p, err := s.pathPacket(ctx, c)
	if err != nil {
		return err
	}
	var fromSlot int32
	limit, err := c.paging(&fromSlot)
	if err != nil {
		return err
	}
	if !p.IsSmall() || fromSlot > 0 {
		var cancel context.CancelFunc
		ctx, cancel = requestContext()
		defer cancel()
	}
	onlyUser := ""
	if p.Kind() == packet.RainKind {
		onlyUser = c.User
	}
	claims, err := s.Service.Claims(ctx, p, onlyUser, int(fromSlot), limit+1)
	if err != nil {
		return err
	}
	response := c.Response()
	response.SwapBody(appendClaimsPage(response.SwapBody(nil)[:0], p, claims, limit))
	response.Header.SetContentType(fiber.MIMEApplicationJSON)
	return c.holdAnswer()
}

// appendClaimsPage writes what newPage and viewClaim would give.
func appendClaimsPage(text []byte, p *packet.Packet, claims []packet.Win, limit int) []byte {
	text = append(text, `{"items":[`...)
	for i, claim := range claims[:min(len(claims), limit)] {
		if i > 0 {
			text = append(text, ',')
		}
		text = p.ID.AppendClaimID(append(text, `{"claim_id":"`...), claim.Slot)
		text, _ = jsontext.AppendQuote(append(text, `","user_id":`...), claim.User) // ids were checked as UTF-8
		text = strconv.AppendInt(append(text, `,"amount":`...), claim.Amount, 10)
		text = append(shown(claim.At()).AppendFormat(append(text, `,"claimed_at":"`...), time.RFC3339Nano), '"')
		if p.Kind() == packet.RainKind {
			text = strconv.AppendInt(append(text, `,"drop":`...), int64(claim.Ticket), 10)
		}
		text = append(text, '}')
	}
	cursor := "null"
	if len(claims) > limit {
		cursor = `"` + encodeCursor(int32(claims[limit-1].Slot+1)) + `"`
	}
	return append(append(append(text, `],"next_cursor":`...), cursor...), `,"settling":false}`...)
}
