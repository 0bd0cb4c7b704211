package client

import (
	"context"
	"encoding/json"
	"net/url"
	"time"
)

// The states of a Packet.
const (
	StateScheduled = "scheduled"
	StateOpen      = "open"
	StatePaused    = "paused"
	StateFinished  = "finished"
	StateExpired   = "expired"
	StateCancelled = "cancelled"
	StateFrozen    = "frozen"
)

// The kinds of a Packet.
const (
	KindPacket = "packet"
	KindRain   = "rain"
)

// Where a packet's money comes from.
const (
	FundingWallet   = "wallet"
	FundingExternal = "external" // no wallet moves: you took the money, and you pay out from events
)

// SendRequest describes a new packet. SenderID, Amount and Count are required;
// any other field that is left zero takes the server's default.
type SendRequest struct {
	SenderID   string          `json:"sender_id"`
	Amount     int64           `json:"amount"`
	Count      int             `json:"count"`
	Currency   string          `json:"currency,omitempty"`
	Split      string          `json:"split,omitempty"`
	MinAmount  int64           `json:"min_amount,omitempty"`
	MaxAmount  int64           `json:"max_amount,omitempty"`
	Message    string          `json:"message,omitempty"`
	OpensAt    time.Time       `json:"opens_at,omitzero"`
	ExpiresIn  int             `json:"expires_in,omitempty"`  // seconds after opening
	Recipients []string        `json:"recipients,omitzero"`   // nil is anyone
	ServerOnly bool            `json:"server_only,omitempty"` // refuses user tokens
	Passphrase string          `json:"passphrase,omitempty"`
	Campaign   string          `json:"campaign,omitempty"`
	Funding    string          `json:"funding,omitempty"`
	Metadata   json.RawMessage `json:"metadata,omitempty"` // up to 2 KB, echoed in events
	// IdempotencyKey is random if left empty. Set it to stay safe across your own restarts.
	IdempotencyKey string `json:"-"`
}

// Packet is a red packet or a rain, as the ledger has it.
type Packet struct {
	ID         string   `json:"id"`
	SenderID   string   `json:"sender_id"`
	Amount     int64    `json:"amount"`
	Count      int      `json:"count"`
	Currency   string   `json:"currency"`
	Split      string   `json:"split"`
	MinAmount  int64    `json:"min_amount"`
	MaxAmount  int64    `json:"max_amount"`
	Message    string   `json:"message"`
	Recipients []string `json:"recipients"`

	Kind             string          `json:"kind"`
	CurrencyDecimals int             `json:"currency_decimals"`
	ServerOnly       bool            `json:"server_only"`
	HasPassphrase    bool            `json:"has_passphrase"`
	Campaign         string          `json:"campaign"`
	Funding          string          `json:"funding"`
	Metadata         json.RawMessage `json:"metadata"` // not shown to user tokens

	// Set in a rain.
	Duration       int       `json:"duration"` // seconds
	Drops          int       `json:"drops"`
	WinChance      float64   `json:"win_chance"`
	MaxWinsPerUser int       `json:"max_wins_per_user"`
	ServerTime     time.Time `json:"server_time"`

	State          string    `json:"state"`
	ClaimedCount   int       `json:"claimed_count"`
	ClaimedAmount  int64     `json:"claimed_amount"`
	RemainingCount int       `json:"remaining_count"`
	RefundedAmount int64     `json:"refunded_amount"`
	CreatedAt      time.Time `json:"created_at"`
	OpensAt        time.Time `json:"opens_at"`
	ExpiresAt      time.Time `json:"expires_at"`
	Settling       bool      `json:"settling"` // recent wins may be missing

	// Set once the packet is finished. An equal split, or a single share, has no Luckiest.
	FinishedAt time.Time `json:"finished_at"`
	DurationMS int64     `json:"duration_ms"`
	Luckiest   *Luckiest `json:"luckiest"`

	// Set when the read names a user.
	MyClaim     *Claim    `json:"my_claim"`
	CanGrab     bool      `json:"can_grab"`
	MyClaims    []Claim   `json:"my_claims"`     // in a rain
	FirstDropAt time.Time `json:"first_drop_at"` // in a rain
}

// Luckiest is the holder of a packet's largest share.
type Luckiest struct {
	UserID string `json:"user_id"`
	Amount int64  `json:"amount"`
}

// Claim is a share that a user won.
type Claim struct {
	ClaimID   string    `json:"claim_id"`
	UserID    string    `json:"user_id"`
	Amount    int64     `json:"amount"`
	ClaimedAt time.Time `json:"claimed_at"`
	Drop      int       `json:"drop"` // in a rain
}

// Send moves money from the sender's wallet into a new packet.
func (c *Client) Send(ctx context.Context, r SendRequest) (Packet, error) {
	return call[Packet](ctx, c, post("/v1/packets", r).once(r.IdempotencyKey))
}

// Packet reads a packet, as userID sees it unless that is empty.
func (c *Client) Packet(ctx context.Context, id, userID string) (Packet, error) {
	return call[Packet](ctx, c, get(packetPath(id), query{"user_id": userID}))
}

// Lookup reads up to 200 packets in the order given, as userID sees them unless that is empty.
// Those that do not exist, or that a token may not see, are left out.
func (c *Client) Lookup(ctx context.Context, ids []string, userID string) (List[Packet], error) {
	body := struct {
		IDs    []string `json:"ids"`
		UserID string   `json:"user_id,omitempty"`
	}{append([]string{}, ids...), userID} // nil would be sent as null, which is refused
	return call[List[Packet]](ctx, c, post("/v1/packets/lookup", body))
}

// Packets lists packets, newest first. Rains have a list of their own.
func (c *Client) Packets(ctx context.Context, filter Filter, page Page) (List[Packet], error) {
	return c.listPackets(ctx, "/v1/packets", filter, page)
}

func (c *Client) listPackets(ctx context.Context, path string, filter Filter, page Page) (List[Packet], error) {
	q := page.of(query{"sender_id": filter.SenderID, "state": filter.State, "campaign": filter.Campaign})
	return call[List[Packet]](ctx, c, get(path, q))
}

// Claims lists a packet's claims in slot order.
func (c *Client) Claims(ctx context.Context, id string, page Page) (List[Claim], error) {
	return call[List[Claim]](ctx, c, get(packetPath(id)+"/claims", page.of(query{})))
}

// Cancel closes a packet and refunds what nobody claimed.
func (c *Client) Cancel(ctx context.Context, id string) (Packet, error) {
	return call[Packet](ctx, c, post(packetPath(id)+"/cancel", nil))
}

func packetPath(id string) string {
	return "/v1/packets/" + url.PathEscape(id)
}
