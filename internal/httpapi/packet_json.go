package httpapi

import (
	"time"

	"hongbao/internal/auth"
	"hongbao/internal/packet"
	"hongbao/internal/split"
)

// SendRequest asks for a packet.
type SendRequest struct {
	SenderID   string        `json:"sender_id" doc:"Who pays." example:"alice"`
	Amount     int64         `json:"amount" minimum:"1" maximum:"9007199254740991" doc:"The total, in minor units." example:"8800"`
	Currency   string        `json:"currency,omitzero" doc:"CNY by default." example:"CNY"`
	Count      int           `json:"count" minimum:"1" maximum:"10000000" doc:"Shares." example:"8"`
	Split      *split.Method `json:"split,omitzero" enum:"double_mean,line_cut,equal,under_mean,wild,wechat" doc:"double_mean by default."`
	MinAmount  *int64        `json:"min_amount,omitzero" minimum:"1" doc:"The smallest share; 1 by default."`
	MaxAmount  *int64        `json:"max_amount,omitzero" minimum:"1" doc:"The largest share."`
	Message    string        `json:"message,omitzero" maxLength:"200" example:"恭喜发财"`
	OpensAt    time.Time     `json:"opens_at,omitzero" doc:"No grab before it; now by default."`
	ExpiresIn  *int          `json:"expires_in,omitzero" minimum:"1" maximum:"2592000" doc:"Seconds after opening; 86400 by default."`
	Recipients []string      `json:"recipients,omitzero" minItems:"1" maxItems:"10000" nullable:"false" doc:"Only these users may grab; anyone by default."`
}

func (in *SendRequest) order() packet.Order {
	order := packet.DefaultOrder()
	order.SenderID, order.Amount, order.Currency, order.Count = in.SenderID, in.Amount, in.Currency, in.Count
	order.MaxAmount, order.Message, order.OpensAt, order.Recipients = in.MaxAmount, in.Message, in.OpensAt, in.Recipients
	orDefault(&order.Split, in.Split)
	orDefault(&order.MinAmount, in.MinAmount)
	orDefault(&order.ExpiresIn, in.ExpiresIn)
	return order
}

// Packet is a packet and where it stands. Unclaimed shares are never shown.
type Packet struct {
	ID         packet.ID    `json:"id"`
	State      packet.State `json:"state" enum:"scheduled,open,paused,finished,expired,cancelled,frozen"`
	SenderID   string       `json:"sender_id" example:"alice"`
	Amount     int64        `json:"amount" example:"8800"`
	Currency   string       `json:"currency" example:"CNY"`
	Count      int          `json:"count" example:"8"`
	Split      split.Method `json:"split" example:"double_mean"`
	MinAmount  int64        `json:"min_amount" example:"1"`
	MaxAmount  int64        `json:"max_amount,omitzero"`
	Message    string       `json:"message" example:"恭喜发财"`
	Recipients []string     `json:"recipients,omitzero" nullable:"false" doc:"Not shown to user tokens."`
	CreatedAt  time.Time    `json:"created_at"`
	OpensAt    time.Time    `json:"opens_at"`
	ExpiresAt  time.Time    `json:"expires_at"`

	ClaimedCount   int   `json:"claimed_count" example:"3"`
	ClaimedAmount  int64 `json:"claimed_amount" example:"3120"`
	RemainingCount int   `json:"remaining_count" doc:"Shares that nobody has claimed." example:"5"`
	RefundedAmount int64 `json:"refunded_amount"`
	Settling       bool  `json:"settling" doc:"True if settlement is behind, so that recent wins may be missing."`

	FinishedAt time.Time `json:"finished_at,omitzero" doc:"When the last share went."`
	DurationMs *int64    `json:"duration_ms,omitzero" doc:"From opening to finished_at."`
	Luckiest   *Luckiest `json:"luckiest,omitzero" doc:"Once finished, unless the split is equal. The earliest among equals."`
}

// Luckiest is who got the largest share.
type Luckiest struct {
	UserID string `json:"user_id" example:"bob"`
	Amount int64  `json:"amount" example:"2048"`
}

func viewPacket(s packet.Status, caller auth.Caller, now time.Time) Packet {
	view := Packet{
		ID: s.ID, State: s.StateAt(now), SenderID: s.SenderID, Amount: s.Amount, Currency: s.Currency, Count: s.Count,
		Split: s.Split, MinAmount: s.MinAmount, MaxAmount: s.MaxAmount, Message: s.Message,
		CreatedAt: shown(s.CreatedAt()), OpensAt: shown(s.OpensAt), ExpiresAt: shown(s.ExpiresAt),
		ClaimedCount: s.ClaimedCount, ClaimedAmount: s.ClaimedAmount, RemainingCount: s.Count - s.ClaimedCount, RefundedAmount: s.RefundedAmount,
	}
	if caller.Server {
		view.Recipients = s.Recipients
	}
	if s.State == packet.Finished {
		view.FinishedAt = shown(time.UnixMicro(s.LastClaimAtUs))
		view.DurationMs = new(max(0, min(view.FinishedAt.Sub(view.OpensAt), view.FinishedAt.Sub(view.CreatedAt)).Milliseconds()))
		if s.Split != split.Equal {
			view.Luckiest = &Luckiest{UserID: s.Luckiest.User, Amount: s.Luckiest.Amount}
		}
	}
	return view
}

// Claim is a share that someone holds.
type Claim struct {
	ClaimID   string    `json:"claim_id"`
	UserID    string    `json:"user_id" example:"bob"`
	Amount    int64     `json:"amount" example:"2048"`
	ClaimedAt time.Time `json:"claimed_at"`
}

func viewClaim(id packet.ID, win packet.Win) Claim {
	return Claim{ClaimID: id.ClaimID(win.Slot), UserID: win.User, Amount: win.Amount, ClaimedAt: shown(win.At())}
}
