package client

import (
	"context"
	"net/http"
	"time"
)

const settingsPath = "/v1/settings"

// Settings is what an operator can change while the server runs.
// In a change, a nil field stays as it is, and an empty list or map clears it.
type Settings struct {
	// Version counts the changes. Send it back to be refused if there has been one since,
	// which may be your own, if its answer was lost and the call was repeated.
	Version *int64 `json:"version,omitzero"`

	Sending  *bool `json:"sending,omitzero"`
	Grabbing *bool `json:"grabbing,omitzero"`
	History  *bool `json:"history,omitzero"`
	Held     *bool `json:"held,omitzero"` // holds grabs, refunds and events; a restore sets it
	// RolledBack is true from when the database went back in time until Held becomes false. It cannot be set.
	RolledBack *bool `json:"rolled_back,omitzero"`

	UserRate   *int `json:"user_rate,omitzero"` // requests a second; 0 is off
	IPRate     *int `json:"ip_rate,omitzero"`   // requests a second; 0 is off
	BanAfter   *int `json:"ban_after,omitzero"` // seconds at twice the rate; 0 is off
	BanSeconds *int `json:"ban_seconds,omitzero"`

	AllowUsers     []string `json:"allow_users,omitzero"`
	DenyUsers      []string `json:"deny_users,omitzero"`
	AllowAddresses []string `json:"allow_addresses,omitzero"` // addresses and CIDR ranges
	DenyAddresses  []string `json:"deny_addresses,omitzero"`

	SendLimits       map[string]SendLimit `json:"send_limits,omitzero"` // by currency
	UnlimitedSenders []string             `json:"unlimited_senders,omitzero"`
}

// SendLimit bounds one sender in one currency. Zero is no limit.
type SendLimit struct {
	MaxPacketAmount int64 `json:"max_packet_amount,omitzero"`
	DailyCount      int64 `json:"daily_count,omitzero"`
	DailyAmount     int64 `json:"daily_amount,omitzero"`
}

// Change is one thing that an operator did.
type Change struct {
	Actor     string    `json:"actor"`
	Action    string    `json:"action"`
	Detail    string    `json:"detail"`
	CreatedAt time.Time `json:"created_at"`
}

// Settings reads the settings.
func (c *Client) Settings(ctx context.Context) (Settings, error) {
	return call[Settings](ctx, c, get(settingsPath, nil))
}

// PutSettings changes the fields that are set, and returns all the settings.
func (c *Client) PutSettings(ctx context.Context, change Settings) (Settings, error) {
	return call[Settings](ctx, c, request{method: http.MethodPut, path: settingsPath, body: change})
}

// SettingsChanges lists what operators changed, newest first.
func (c *Client) SettingsChanges(ctx context.Context, page Page) (List[Change], error) {
	return call[List[Change]](ctx, c, get(settingsPath+"/changes", page.of(query{})))
}
