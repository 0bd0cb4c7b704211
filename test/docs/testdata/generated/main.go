// This program validates openapi.json, then sends and grabs a packet with the client that was generated from it.
package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"net/http"
	"os"

	"github.com/getkin/kin-openapi/openapi3"
)

func main() {
	ctx := context.Background()
	validate(ctx)

	api, err := NewClientWithResponses(os.Args[1], WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		r.Header.Set("Authorization", "Bearer "+os.Getenv("HONGBAO_API_KEY"))
		return nil
	}))
	check(err)
	_, err = api.DepositWithResponse(ctx, "alice", &DepositParams{IdempotencyKey: "pay-1"}, TransferRequest{Amount: 888})
	check(err)
	sent, err := api.SendPacketWithResponse(ctx, &SendPacketParams{IdempotencyKey: "send-1"}, SendRequest{SenderId: "alice", Amount: 888, Count: 1})
	check(err)
	if sent.JSON201 == nil {
		log.Fatalf("send: %s", sent.Body)
	}
	grabbed, err := api.GrabPacketWithResponse(ctx, sent.JSON201.Id, GrabRequest{UserId: new("bob")})
	check(err)
	if grabbed.JSON200 == nil {
		log.Fatalf("grab: %s", grabbed.Body)
	}
	fmt.Println(grabbed.JSON200.UserId, grabbed.JSON200.Outcome, *grabbed.JSON200.Amount)
}

// validate also holds each example against its schema.
func validate(ctx context.Context) {
	document, err := openapi3.NewLoader().LoadFromFile("openapi.json")
	check(err)
	check(document.Validate(ctx))
	items := document.Paths.Map()
	maps.Copy(items, document.Webhooks)
	for _, item := range items {
		for _, operation := range item.Operations() {
			if operation.RequestBody != nil {
				needExamples(operation, operation.RequestBody.Value.Content)
			}
			for _, response := range operation.Responses.Map() {
				needExamples(operation, response.Value.Content)
			}
		}
	}
}

func needExamples(operation *openapi3.Operation, content openapi3.Content) {
	for mediaType, body := range content {
		if body.Example == nil {
			log.Fatalf("%s has no example of %s", operation.OperationID, mediaType)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
