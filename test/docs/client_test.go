//go:build unix

package docs

import (
	"encoding/json"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func TestClientFollowsAClaimIntoHistoryStatementsAndEvents(t *testing.T) {
	t.Parallel()
	api, ctx := harness.Embedded.New(t).Serve(t, "--time-zone", "UTC").Client(), t.Context()
	empty, err := api.Events(ctx, time.Time{}, client.Page{})
	testenv.Require(t, err)
	packet, err := api.Send(ctx, client.SendRequest{SenderID: "ann", Amount: 600, Count: 3, Split: "equal", Campaign: "新年", Funding: client.FundingExternal})
	testenv.Require(t, err)
	win, err := api.Grab(ctx, client.GrabRequest{PacketID: packet.ID, UserID: "李/4"})
	testenv.Require(t, err)

	claims, err := api.UserClaims(ctx, win.UserID, "", client.Page{})
	testenv.Require(t, err)
	want(t, "the claim", claims.Items[0].ClaimID, win.ClaimID)
	summary, err := api.Summary(ctx, win.UserID, "", claims.Items[0].ClaimedAt.Year())
	testenv.Require(t, err)
	want(t, "received", summary.ReceivedAmount.String(), "200")

	totals, err := api.Statement(ctx, client.StatementRequest{Campaign: "新年"})
	testenv.Require(t, err)
	want(t, "outstanding", totals.Outstanding.String(), "400")
	download, err := api.StatementCSV(ctx, client.StatementRequest{Date: packet.CreatedAt.Format(time.DateOnly)})
	testenv.Require(t, err)
	defer download.Close()
	lines, err := io.ReadAll(download)
	testenv.Require(t, err)
	want(t, "the claim's lines", strings.Count(string(lines), win.ClaimID+",李/4,200,"), 1)

	first, err := api.Events(ctx, time.Time{}, client.Page{Limit: 1, Cursor: empty.ResumeCursor})
	testenv.Require(t, err)
	want(t, "the first event", first.Items[0].Type, client.EventPacketCreated)
	rest, err := api.Events(ctx, time.Time{}, client.Page{Cursor: first.ResumeCursor})
	testenv.Require(t, err)
	want(t, "the next event", rest.Items[0].Data.ClaimID, win.ClaimID)
}

func TestClientHasEveryFieldThatTheServerDocuments(t *testing.T) {
	t.Parallel()
	text, _ := get(t, harness.Embedded.New(t).Serve(t).URL+"/openapi.json")
	var document struct {
		Components struct {
			Schemas map[string]struct{ Properties map[string]any }
		}
	}
	testenv.Require(t, json.Unmarshal([]byte(text), &document))
	for schema, value := range map[string]any{
		"SendRequest": client.SendRequest{}, "RainRequest": client.RainRequest{}, "Packet": client.Packet{}, "Claim": client.Claim{},
		"Result": client.Result{}, "TransferRequest": client.Transfer{}, "Transfer": client.Receipt{}, "Wallet": client.Wallet{},
		"Entry": client.Entry{}, "UserClaim": client.UserClaim{}, "Summary": client.Summary{}, "Statement": client.Statement{},
		"Event": client.Event{}, "EventData": client.EventData{}, "Sink": client.Sink{}, "Token": client.Token{},
		"Settings": client.Settings{}, "SendLimit": client.SendLimit{}, "Change": client.Change{},
	} {
		var names []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		if documented := slices.Sorted(maps.Keys(document.Components.Schemas[schema].Properties)); !slices.Equal(names, documented) {
			t.Errorf("%T has %q, and the server's %s has %q", value, names, schema, documented)
		}
	}
}
