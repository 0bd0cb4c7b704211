package httpapi

import (
	"cmp"
	"encoding/json"
	"iter"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

const examplePacketID, exampleTime = "34y5v9k2m7c01q8xw3hbt6rzn4e5dj0p", "2027-02-05T12:00:00Z"

// omitted keeps an optional field out of one operation's examples.
type omitted struct{}

// fieldExamples has the values that many schemas and parameters share, by name.
var fieldExamples = map[string]any{
	"id": examplePacketID, "packet_id": examplePacketID, "ids": []string{examplePacketID},
	"claim_id": examplePacketID + "-2", "event_id": examplePacketID + "-2", "entry_id": "dw3k9x0f2b7q",
	"user_id": "bob", "campaign": "new-year", "name": "webhook", "state": "open", "reference": "pay-1001", "date": "2027-02-06",
	"expires_at": "2027-02-06T12:00:00Z", "metadata": map[string]string{"group": "family"}, "balance": 10000,
	"next_cursor": json.RawMessage("null"), "resume_cursor": "AAAAAAAAAAEAAAAAAAAAKg",
}

var rainExample = map[string]any{"kind": "rain", "duration": 30, "drops": 20, "win_chance": 0.1, "max_wins_per_user": 1, "expires_at": "2027-02-05T12:00:35Z"}

var newPacketExample = map[string]any{"claimed_count": 0, "claimed_amount": 0, "remaining_count": 8}

var cancelledExample = map[string]any{"state": "cancelled", "refunded_amount": 5680}

// operationExamples has the values in which an operation differs from the rest, by field or by Schema.field.
var operationExamples = map[string][]map[string]any{
	"sendPacket":    {newPacketExample},
	"cancelPacket":  {cancelledExample},
	"createRain":    {rainExample, newPacketExample},
	"listRains":     {rainExample},
	"getRain":       {rainExample},
	"pauseRain":     {rainExample, {"state": "paused"}},
	"resumeRain":    {rainExample},
	"cancelRain":    {rainExample, cancelledExample},
	"catchDrop":     {{"drop": 0}},
	"deposit":       {{"user_id": "alice"}},
	"withdraw":      {{"user_id": "alice", "type": "withdrawal", "TransferRequest.amount": 500, "Transfer.amount": -500, "balance": 9500}},
	"getWallet":     {{"user_id": "alice"}},
	"listEntries":   {{"user_id": "alice", "type": "send", "reference": omitted{}}},
	"createToken":   {{"token": "eyJ…", "expires_at": "2027-02-05T13:00:00Z"}},
	"getSummary":    {{"sent_count": 1, "sent_amount": 8800, "received_count": 3, "received_amount": 5120, "luckiest_count": 1}},
	"getStatement":  {{"packet_count": 1, "funded": 8800, "claimed": 3120, "outstanding": 5680, "other_currencies": []string{}}},
	"listSinks":     {{"attended": true}},
	"replaySink":    {{"attended": true, "backlog": 42}},
	"forgetSink":    {{"items": []any{}}},
	"listEvents":    {{"type": "claim.created"}},
	"receiveEvents": {{"type": "claim.created", "webhook-id": "msg_7QZK4N2WJXH5BDF3TCRVM6YAEL", "webhook-timestamp": "1801828800", "webhook-signature": "v1,…"}},
}

var textExamples = map[string]string{
	csvType: "time,type,packet_id,claim_id,user_id,amount,amount_major,currency,funding,campaign,message\r\n" +
		"2027-02-06 20:00:00,send," + examplePacketID + ",,alice,8800,88.00,CNY,wallet,new-year,恭喜发财\r\n",
	"text/plain": "# TYPE go_goroutines gauge\ngo_goroutines 42\n",
	"text/html":  "<!doctype html>…",
}

// examples composes one operation's bodies from the examples of their fields.
type examples struct {
	schemas   huma.Registry
	operation string
}

func (e examples) content(mediaType string, t reflect.Type) map[string]*huma.MediaType {
	body := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeObject}, Example: json.RawMessage(`{"openapi":"3.1.0"}`)}
	if text, isText := textExamples[mediaType]; isText {
		body = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}, Example: text}
	} else if t != nil {
		body.Schema = e.schemas.Schema(t, true, "")
		body.Example = e.of(body.Schema)
	}
	return map[string]*huma.MediaType{mediaType: body}
}

func (e examples) required(in, name, description string) *huma.Param {
	return &huma.Param{Name: name, In: in, Required: true, Description: description, Schema: &huma.Schema{Type: huma.TypeString}, Example: e.named(name)}
}

// named is the example of a parameter, or nil.
func (e examples) named(name string) any {
	return cmp.Or(e.special(name), fieldExamples[name])
}

func (e examples) special(name string) any {
	for _, values := range operationExamples[e.operation] {
		if value, found := values[name]; found {
			return value
		}
	}
	return nil
}

func (e examples) of(schema *huma.Schema) any {
	switch {
	case schema.Ref != "":
		return e.object(schema.Ref)
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Format == "date-time":
		return exampleTime
	case schema.Type == huma.TypeArray:
		return []any{e.of(schema.Items)}
	default:
		return map[string]any{huma.TypeString: "", huma.TypeInteger: 0, huma.TypeNumber: 0, huma.TypeBoolean: false}[schema.Type]
	}
}

// object has the required fields, and the optional ones that have an example. It is text, to keep their order.
func (e examples) object(ref string) json.RawMessage {
	var members []string
	for name, field := range fieldsOf(e.schemas, ref) {
		candidates := slices.Concat([]any{e.special(path.Base(ref) + "." + name), e.special(name)}, field.Examples, []any{fieldExamples[name]})
		if slices.Contains(e.schemas.SchemaFromRef(ref).Required, name) {
			candidates = append(candidates, e.of(field))
		}
		if i := slices.IndexFunc(candidates, func(value any) bool { return value != nil }); i >= 0 && candidates[i] != (omitted{}) {
			value, _ := json.Marshal(candidates[i]) // plain values
			members = append(members, `"`+name+`":`+string(value))
		}
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

// fieldsOf lists a schema's properties in the order of its struct, which the schema forgets.
func fieldsOf(schemas huma.Registry, ref string) iter.Seq2[string, *huma.Schema] {
	return func(yield func(string, *huma.Schema) bool) {
		for _, field := range reflect.VisibleFields(schemas.TypeFromRef(ref)) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if property := schemas.SchemaFromRef(ref).Properties[name]; property != nil && !yield(name, property) {
				return
			}
		}
	}
}
