package httpapi

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"hongbao/internal/auth"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/service"
	"hongbao/internal/split"
)

// Offer is what the requests for a packet and for a rain share.
type Offer struct {
	SenderID   string          `json:"sender_id" doc:"Who pays." example:"alice"`
	Amount     int64           `json:"amount" minimum:"1" maximum:"9007199254740991" doc:"The total, in minor units." example:"8800"`
	Currency   string          `json:"currency,omitzero" doc:"CNY by default." example:"CNY"`
	Count      int             `json:"count" minimum:"1" maximum:"10000000" doc:"Shares." example:"8"`
	Split      *split.Method   `json:"split,omitzero" enum:"double_mean,line_cut,equal,under_mean,wild,wechat" doc:"double_mean by default."`
	MinAmount  *int64          `json:"min_amount,omitzero" minimum:"1" doc:"The smallest share; 1 by default."`
	MaxAmount  *int64          `json:"max_amount,omitzero" minimum:"1" doc:"The largest share."`
	Message    string          `json:"message,omitzero" maxLength:"200" example:"恭喜发财"`
	OpensAt    time.Time       `json:"opens_at,omitzero" doc:"No grab before it; now by default."`
	Recipients []string        `json:"recipients,omitzero" minItems:"1" maxItems:"10000" nullable:"false" doc:"Only these users may grab; anyone by default."`
	ServerOnly bool            `json:"server_only,omitzero" doc:"No user tokens: your server decides who may grab."`
	Campaign   string          `json:"campaign,omitzero" maxLength:"100" doc:"A label for lists and statements."`
	Funding    *packet.Funding `json:"funding,omitzero" enum:"wallet,external" doc:"wallet by default. With external no wallet moves: you took the money, and you pay out from events."`
	Metadata   jsontext.Value  `json:"metadata,omitzero" doc:"Up to 2 KB of your own JSON, echoed in events."`
}

// SendRequest asks for a packet.
type SendRequest struct {
	Offer
	ExpiresIn  *int    `json:"expires_in,omitzero" minimum:"1" maximum:"2592000" doc:"Seconds after opening; 86400 by default."`
	Passphrase *string `json:"passphrase,omitzero" maxLength:"100" doc:"Needed to grab, and never shown again. Extra spaces, invisible characters and full or half width do not matter."`
}

func (in *Offer) order() (packet.Order, error) {
	order := packet.DefaultOrder()
	order.SenderID, order.Amount, order.Currency, order.Count = in.SenderID, in.Amount, in.Currency, in.Count
	order.MaxAmount, order.Message, order.OpensAt, order.Recipients = in.MaxAmount, in.Message, in.OpensAt, in.Recipients
	orDefault(&order.Split, in.Split)
	orDefault(&order.MinAmount, in.MinAmount)
	order.ServerOnly, order.Campaign = in.ServerOnly, in.Campaign
	if order.External = in.Funding != nil && *in.Funding == packet.External; in.Funding != nil && !order.External && *in.Funding != packet.FromWallet {
		return order, problem.Invalid("funding", "must be wallet or external")
	}
	if len(in.Metadata) > 0 && in.Metadata.Kind() != 'n' {
		order.Metadata = in.Metadata
		return order, order.Metadata.Format() // without spaces and needless escapes; numbers stay as they are
	}
	return order, nil
}

// Packet is a packet or a rain, and where it stands. Unclaimed shares are never shown.
type Packet struct {
	ID            packet.ID      `json:"id"`
	Kind          packet.Kind    `json:"kind" enum:"packet,rain"`
	State         packet.State   `json:"state" enum:"scheduled,open,paused,finished,expired,cancelled,frozen"`
	SenderID      string         `json:"sender_id" example:"alice"`
	Amount        int64          `json:"amount" example:"8800"`
	Currency      string         `json:"currency" example:"CNY"`
	Decimals      int            `json:"currency_decimals" doc:"Decimal places of the currency, for showing amounts." example:"2"`
	Count         int            `json:"count" example:"8"`
	Split         split.Method   `json:"split" example:"double_mean"`
	MinAmount     int64          `json:"min_amount" example:"1"`
	MaxAmount     int64          `json:"max_amount,omitzero"`
	Message       string         `json:"message" example:"恭喜发财"`
	Recipients    []string       `json:"recipients,omitzero" nullable:"false" doc:"Not shown to user tokens, nor in lists."`
	ServerOnly    bool           `json:"server_only"`
	HasPassphrase bool           `json:"has_passphrase"`
	Campaign      string         `json:"campaign,omitzero"`
	Funding       packet.Funding `json:"funding" enum:"wallet,external"`
	Metadata      jsontext.Value `json:"metadata,omitzero" doc:"Not shown to user tokens."`
	CreatedAt     time.Time      `json:"created_at"`
	OpensAt       time.Time      `json:"opens_at"`
	ExpiresAt     time.Time      `json:"expires_at"`

	ClaimedCount   int   `json:"claimed_count" example:"3"`
	ClaimedAmount  int64 `json:"claimed_amount" example:"3120"`
	RemainingCount int   `json:"remaining_count" doc:"Shares that nobody has claimed." example:"5"`
	RefundedAmount int64 `json:"refunded_amount"`
	Settling       bool  `json:"settling" doc:"False while the stores are well. True says that recent wins may be missing."`

	FinishedAt time.Time `json:"finished_at,omitzero" doc:"When the last share went."`
	DurationMs *int64    `json:"duration_ms,omitzero" doc:"From opening to finished_at."`
	Luckiest   *Luckiest `json:"luckiest,omitzero" doc:"Once finished, unless the split is equal or there is one share. The earliest among equals."`

	Duration       int       `json:"duration,omitzero" doc:"Of a rain, in seconds."`
	Drops          int       `json:"drops,omitzero" doc:"Of a rain."`
	WinChance      float64   `json:"win_chance,omitzero" doc:"Of a rain."`
	MaxWinsPerUser int       `json:"max_wins_per_user,omitzero" doc:"Of a rain."`
	ServerTime     time.Time `json:"server_time,omitzero" doc:"Of a rain, or with a user named. Count down by this, not by the device's clock."`

	MyClaim     *Claim    `json:"my_claim,omitzero" doc:"With a user named: their claim, or in a rain their first."`
	MyClaims    []Claim   `json:"my_claims,omitzero" nullable:"false" doc:"With a user named, in a rain: all their claims."`
	CanGrab     *bool     `json:"can_grab,omitzero" doc:"With a user named: whether they could win now, given luck and the passphrase."`
	FirstDropAt time.Time `json:"first_drop_at,omitzero" doc:"With a user named, in a rain. Later drops are duration / drops apart."`
}

// Luckiest is who got the largest share.
type Luckiest struct {
	UserID string `json:"user_id" example:"bob"`
	Amount int64  `json:"amount" example:"2048"`
}

func (s *Server) viewPacket(p packet.Status, settling bool, caller auth.Caller, now time.Time) Packet {
	view := Packet{
		ID: p.ID, State: p.StateAt(now), SenderID: p.SenderID, Amount: p.Amount, Currency: p.Currency, Count: p.Count,
		Split: p.Split, MinAmount: p.MinAmount, MaxAmount: p.MaxAmount, Message: p.Message,
		CreatedAt: shown(p.CreatedAt()), OpensAt: shown(p.OpensAt), ExpiresAt: shown(p.ExpiresAt),
		ClaimedCount: p.ClaimedCount, ClaimedAmount: p.ClaimedAmount, RemainingCount: p.Count - p.ClaimedCount, RefundedAmount: p.RefundedAmount,
		Kind: p.Kind(), Funding: p.Funding, Decimals: s.Service.Currencies[p.Currency], ServerOnly: p.ServerOnly, HasPassphrase: p.HasPassphrase(), Campaign: p.Campaign, Settling: settling,
		Duration: p.Rain.Seconds, Drops: p.Rain.Drops, WinChance: p.Rain.WinChance, MaxWinsPerUser: p.Rain.MaxWins,
	}
	if p.Kind() == packet.RainKind {
		view.ServerTime = shown(now)
	}
	if caller.Server {
		if view.Recipients = p.Recipients; p.Metadata != "" {
			view.Metadata = jsontext.Value(p.Metadata)
		}
	}
	if p.State == packet.Finished {
		view.FinishedAt = shown(time.UnixMicro(p.LastClaimAtUs))
		view.DurationMs = new(max(0, min(view.FinishedAt.Sub(view.OpensAt), view.FinishedAt.Sub(view.CreatedAt)).Milliseconds()))
		// Of a rain, a user sees only their own claims.
		if p.HasLuckiest() && (caller.Server || p.Kind() == packet.PlainKind || p.Luckiest.User == caller.User) {
			view.Luckiest = &Luckiest{UserID: p.Luckiest.User, Amount: p.Luckiest.Amount}
		}
	}
	return view
}

// viewFor adds what a named user holds, and can do.
func (s *Server) viewFor(c call, user string, v service.View) Packet {
	now := s.Service.Now()
	view := s.viewPacket(v.Status, false, c.Caller, now)
	if user == "" {
		return view
	}
	view.ServerTime = shown(now)
	view.CanGrab = new(v.CanGrab(user, !c.Server, len(v.Claims), now) && !s.Service.Settings.Rules().DeniedUsers[user])
	if len(v.Claims) > 0 {
		view.MyClaim = new(viewClaim(v.Packet, v.Claims[0]))
	}
	if v.Kind() == packet.RainKind {
		view.FirstDropAt, view.MyClaims = shown(v.DropAt(packet.Claimant{User: user})), make([]Claim, len(v.Claims))
		for i, claim := range v.Claims {
			view.MyClaims[i] = viewClaim(v.Packet, claim)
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
	Drop      *int      `json:"drop,omitzero" doc:"In a rain."`
}

func viewClaim(p *packet.Packet, win packet.Win) Claim {
	claim := Claim{ClaimID: p.ID.ClaimID(win.Slot), UserID: win.User, Amount: win.Amount, ClaimedAt: shown(win.At())}
	if p.Kind() == packet.RainKind {
		claim.Drop = &win.Ticket
	}
	return claim
}
