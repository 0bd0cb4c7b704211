// Package settings holds what an operator can change while the service runs.
package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hongbao/internal/ledger"
	"hongbao/internal/limit"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

// Limits of the settings themselves.
const (
	MaxListLength = 100_000
	MaxRate       = 1_000_000
	maxBanAfter   = 3600
	maxBanSeconds = 24 * 3600
)

// Settings is the document that the API shows and the ledger stores. In a change, a field that is nil stays as it is.
type Settings struct {
	Version *int64 `json:"version,omitzero" doc:"Counts the changes. Send it back to be refused if someone else has changed the settings since."`

	Sending  *bool `json:"sending,omitzero" doc:"False answers 503 to new packets and rains."`
	Grabbing *bool `json:"grabbing,omitzero" doc:"False answers 503 to grabs and catches."`
	History  *bool `json:"history,omitzero" doc:"False answers 503 to lists, summaries and statements."`
	Held     *bool `json:"held,omitzero" doc:"True holds grabs, refunds and events. A restore sets it."`

	UserRate   *int `json:"user_rate,omitzero" minimum:"0" maximum:"1000000" doc:"Requests a second for each user token's sub; 0 is off." example:"20"`
	IPRate     *int `json:"ip_rate,omitzero" minimum:"0" maximum:"1000000" doc:"Requests a second for each address without the API key; 0 is off." example:"500"`
	BanAfter   *int `json:"ban_after,omitzero" minimum:"0" maximum:"3600" doc:"Seconds at twice the rate that bring a ban; 0 is off." example:"10"`
	BanSeconds *int `json:"ban_seconds,omitzero" minimum:"5" maximum:"86400" doc:"How long a ban lasts." example:"300"`

	AllowUsers     []string `json:"allow_users,omitzero" nullable:"false" doc:"Free of the user rate and its bans."`
	DenyUsers      []string `json:"deny_users,omitzero" nullable:"false" doc:"Cannot win by any route."`
	AllowAddresses []string `json:"allow_addresses,omitzero" nullable:"false" doc:"Addresses and CIDR ranges that are free of the address rate and its bans."`
	DenyAddresses  []string `json:"deny_addresses,omitzero" nullable:"false" doc:"Addresses and CIDR ranges that get 403 without the API key."`

	SendLimits       map[string]SendLimit `json:"send_limits,omitzero" doc:"By currency. It replaces the limits of every currency."`
	UnlimitedSenders []string             `json:"unlimited_senders,omitzero" nullable:"false" doc:"Free of send_limits, such as a campaign's wallet."`
}

// SendLimit bounds one sender in one currency. 0 is no limit.
type SendLimit struct {
	MaxPacketAmount int64 `json:"max_packet_amount,omitzero" minimum:"0" doc:"The largest packet or rain." example:"20000"`
	DailyCount      int64 `json:"daily_count,omitzero" minimum:"0" doc:"Packets and rains in one day." example:"100"`
	DailyAmount     int64 `json:"daily_amount,omitzero" minimum:"0" doc:"Their total. Refunds do not lower it." example:"500000"`
}

// Defaults are the settings that nobody has changed.
func Defaults(userRate, ipRate int) Settings {
	return Settings{
		Version: new(int64(0)), Sending: new(true), Grabbing: new(true), History: new(true), Held: new(false),
		UserRate: &userRate, IPRate: &ipRate, BanAfter: new(10), BanSeconds: new(300),
		AllowUsers: []string{}, DenyUsers: []string{}, AllowAddresses: []string{}, DenyAddresses: []string{},
		SendLimits: map[string]SendLimit{}, UnlimitedSenders: []string{},
	}
}

// clean checks a change, and puts its lists and currencies into one form.
func (s *Settings) clean(currencies money.Currencies) error {
	limits := s.SendLimits
	if limits != nil {
		s.SendLimits = map[string]SendLimit{}
	}
	for code, l := range limits {
		currency, err := currencies.Resolve(code)
		if _, twice := s.SendLimits[currency]; twice {
			err = problem.Invalid(currency, "is there twice")
		} else if err == nil && (min(l.MaxPacketAmount, l.DailyCount, l.DailyAmount) < 0 || max(l.MaxPacketAmount, l.DailyCount, l.DailyAmount) > money.MaxAmount) {
			err = problem.Invalid(currency, "each limit must be an integer from 0, which is none, to %d", int64(money.MaxAmount))
		}
		if err != nil {
			return problem.Within("send_limits", err)
		}
		s.SendLimits[currency] = l
	}
	return cmp.Or(
		checkGiven("user_rate", s.UserRate, 0, MaxRate), checkGiven("ip_rate", s.IPRate, 0, MaxRate),
		checkGiven("ban_after", s.BanAfter, 0, maxBanAfter), checkGiven("ban_seconds", s.BanSeconds, 5, maxBanSeconds),
		cleanList("allow_users", &s.AllowUsers, cleanUser), cleanList("deny_users", &s.DenyUsers, cleanUser),
		cleanList("allow_addresses", &s.AllowAddresses, cleanRange), cleanList("deny_addresses", &s.DenyAddresses, cleanRange),
		cleanList("unlimited_senders", &s.UnlimitedSenders, cleanUser),
	)
}

func checkGiven(field string, value *int, low, high int) error {
	if value == nil {
		return nil
	}
	return problem.CheckRange(field, *value, low, high)
}

func cleanList(field string, list *[]string, clean func(string) (string, error)) error {
	if len(*list) > MaxListLength {
		return problem.Invalid(field, "has %d items; the limit is %d", len(*list), MaxListLength)
	}
	kept := (*list)[:0]
	for i, item := range *list {
		if item == "" {
			continue
		}
		item, err := clean(item)
		if err != nil {
			return problem.Invalid(fmt.Sprintf("%s[%d]", field, i), "%s", strings.TrimPrefix(err.Error(), ": "))
		}
		kept = append(kept, item)
	}
	slices.Sort(kept)
	*list = slices.Compact(kept)
	return nil
}

func cleanUser(user string) (string, error) { return user, packet.CheckUserID("", user) }

func cleanRange(text string) (string, error) {
	prefix, err := limit.ParseRange(text)
	if prefix.IsSingleIP() {
		return prefix.Addr().String(), err
	}
	return prefix.String(), err
}

// Rules is the settings in the form that requests are checked against.
type Rules struct {
	Settings
	UserRule, AddressRule             limit.Rule
	AllowedUsers, DeniedUsers         map[string]bool
	AllowedAddresses, DeniedAddresses limit.Ranges
	unlimitedSenders                  map[string]bool
}

// compile needs settings in which every field is set.
func (s Settings) compile() (*Rules, error) {
	rule := func(count int) limit.Rule {
		return limit.Rule{Count: count, Period: time.Second, BanAfter: *s.BanAfter, BanFor: time.Duration(*s.BanSeconds) * time.Second}
	}
	allowed, allowErr := limit.ParseRanges(s.AllowAddresses)
	denied, denyErr := limit.ParseRanges(s.DenyAddresses)
	return &Rules{
		Settings: s, UserRule: rule(*s.UserRate), AddressRule: rule(*s.IPRate),
		AllowedUsers: setOf(s.AllowUsers), DeniedUsers: setOf(s.DenyUsers), unlimitedSenders: setOf(s.UnlimitedSenders),
		AllowedAddresses: allowed, DeniedAddresses: denied,
	}, cmp.Or(allowErr, denyErr)
}

// SendLimit is what bounds the sends from a wallet.
func (r *Rules) SendLimit(wallet ledger.Wallet) SendLimit {
	if r.unlimitedSenders[wallet.UserID] {
		return SendLimit{}
	}
	return r.SendLimits[wallet.Currency]
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
