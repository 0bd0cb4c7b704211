// Package settings holds what an operator can change while the service runs.
package settings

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

	Sending    *bool `json:"sending,omitzero" doc:"False answers 503 to new packets and rains."`
	Grabbing   *bool `json:"grabbing,omitzero" doc:"False answers 503 to grabs and catches."`
	History    *bool `json:"history,omitzero" doc:"False answers 503 to lists, summaries and statements."`
	Held       *bool `json:"held,omitzero" doc:"True holds grabs, refunds and events. A restore sets it."`
	RolledBack *bool `json:"rolled_back,omitzero" doc:"True from when the database went back in time until held becomes false. Sends and withdrawals then wait too. A change of it is ignored."`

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
		Version: new(int64(0)), Sending: new(true), Grabbing: new(true), History: new(true), Held: new(false), RolledBack: new(false),
		UserRate: &userRate, IPRate: &ipRate, BanAfter: new(10), BanSeconds: new(300),
		AllowUsers: []string{}, DenyUsers: []string{}, AllowAddresses: []string{}, DenyAddresses: []string{},
		SendLimits: map[string]SendLimit{}, UnlimitedSenders: []string{},
	}
}
