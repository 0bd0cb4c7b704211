package packet

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"hongbao/internal/money"
	"hongbao/internal/problem"
	"hongbao/internal/split"
)

// Limits of a packet.
const (
	MaxCount       = 10_000_000
	MaxLifeSeconds = 30 * 24 * 3600

	maxRecipients        = 10_000
	maxMessageCharacters = 200
	maxMetadataBytes     = 2048
	maxLead              = 366 * 24 * time.Hour

	defaultLifeSeconds = 24 * 3600
	secretBytes        = 16
)

// Order is a request to send a packet, with every default filled in.
// Its JSON is what an idempotency key is held against, so field names must stay as they are.
type Order struct {
	SenderID   string         `json:"sender_id"`
	Currency   string         `json:"currency"`
	Amount     int64          `json:"amount"`
	Count      int            `json:"count"`
	Split      split.Method   `json:"split"`
	MinAmount  int64          `json:"min_amount"`
	MaxAmount  *int64         `json:"max_amount,omitzero"`
	Message    string         `json:"message,omitzero"`
	OpensAt    time.Time      `json:"opens_at,omitzero"` // zero: at once
	ExpiresIn  int            `json:"expires_in,omitzero"`
	Recipients []string       `json:"recipients,omitzero"`
	ServerOnly bool           `json:"server_only,omitzero"`
	Passphrase *string        `json:"passphrase,omitzero"`
	Campaign   string         `json:"campaign,omitzero"`
	External   bool           `json:"external,omitzero"`
	Metadata   jsontext.Value `json:"metadata,omitzero"` // compact
	Rain       *Rain          `json:"rain,omitzero"`
}

// DefaultOrder has the value of each field that a request may leave out.
func DefaultOrder() Order {
	return Order{Split: split.DoubleMean, MinAmount: 1, ExpiresIn: defaultLifeSeconds}
}

// Spec says how the order's amount is split.
func (o Order) Spec() split.Spec {
	spec := split.Spec{Method: o.Split, Amount: o.Amount, Count: o.Count, Min: o.MinAmount}
	if o.MaxAmount != nil {
		spec.Max = *o.MaxAmount
	}
	return spec
}

// Validate checks all that does not depend on the time or the ledger.
func (o Order) Validate() error {
	if err := cmp.Or(
		CheckUserID("sender_id", o.SenderID),
		money.CheckAmount("amount", o.Amount),
		problem.CheckRange("count", o.Count, 1, MaxCount),
		money.CheckAmount("min_amount", o.MinAmount),
		checkMessage("message", o.Message, maxMessageCharacters),
		problem.CheckRange("expires_in", o.ExpiresIn, 1, MaxLifeSeconds),
		checkRecipients(o.Recipients),
		CheckCampaign(o.Campaign),
		o.validateOptions(),
	); err != nil {
		return err
	}
	if refusal, ok := errors.AsType[*split.Error](o.Spec().Validate()); ok {
		return problem.Invalid(refusal.Field, "%s", refusal.Reason)
	}
	return nil
}

func (o Order) validateOptions() error {
	var maxAmount, passphrase, rain, metadata error
	if len(o.Metadata) > maxMetadataBytes {
		metadata = problem.Invalid("metadata", "has %d bytes; the limit is %d", len(o.Metadata), maxMetadataBytes)
	}
	if o.MaxAmount != nil {
		maxAmount = money.CheckAmount("max_amount", *o.MaxAmount)
	}
	if o.Passphrase != nil {
		passphrase = checkPassphrase(*o.Passphrase)
	}
	if o.Rain != nil {
		rain = o.Rain.validate()
	}
	return cmp.Or(maxAmount, passphrase, rain, metadata)
}

// Kind says whether the order is for a packet or a rain.
func (o Order) Kind() Kind {
	if o.Rain != nil {
		return RainKind
	}
	return PlainKind
}

// Audience is the order's recipients, sorted, and each of them once.
func (o Order) Audience() []string {
	return slices.Compact(slices.Sorted(slices.Values(o.Recipients)))
}

// Packet makes the packet that a valid order asks for, at the moment that its number was drawn.
func (o Order) Packet(no No) (*Packet, error) {
	now := no.Time()
	opensAt := cmp.Or(o.OpensAt, now).Truncate(time.Millisecond)
	expiresAt := opensAt.Add(time.Duration(o.ExpiresIn) * time.Second)
	if o.Rain != nil {
		expiresAt = opensAt.Add(o.Rain.Duration() + CatchWindow)
	}
	if opensAt.After(now.Add(maxLead)) {
		return nil, problem.Invalid("opens_at", "is more than 366 days ahead")
	}
	if !expiresAt.After(now) {
		return nil, problem.Invalid("opens_at", "is so far back that the packet would be over already")
	}
	secret := make([]byte, secretBytes)
	_, _ = rand.Read(secret) // never fails
	p := &Packet{
		No: no, ID: NewID(no), SenderID: o.SenderID, Currency: o.Currency, Funding: FromWallet,
		Amount: o.Amount, Count: o.Count, Split: o.Split, MinAmount: o.MinAmount, MaxAmount: o.Spec().Max,
		Message: o.Message, OpensAt: opensAt, ExpiresAt: expiresAt, Secret: secret,
		Recipients: o.Audience(), ServerOnly: o.ServerOnly, Campaign: o.Campaign,
		Metadata: string(o.Metadata),
	}
	if o.External {
		p.Funding = External
	}
	if o.Passphrase != nil {
		p.Passphrase = p.digestPassphrase(plainPassphrase(*o.Passphrase))
	}
	if o.Rain != nil {
		p.Rain = *o.Rain
	}
	return p, nil
}

func checkRecipients(recipients []string) error {
	switch {
	case recipients != nil && len(recipients) == 0:
		// An empty list is more often a failed lookup than a wish to pay anyone.
		return problem.Invalid("recipients", "is empty; leave it out to let anyone grab")
	case len(recipients) > maxRecipients:
		return problem.Invalid("recipients", "has %d user ids; the limit is %d", len(recipients), maxRecipients)
	}
	for i, user := range recipients {
		if CheckUserID("", user) != nil {
			return CheckUserID(fmt.Sprintf("recipients[%d]", i), user)
		}
	}
	return nil
}
