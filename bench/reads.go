package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"hongbao/client"
)

const timedReads = 500

// A read is one request to time. With a body it is a POST.
type read struct {
	*server
	path, body string
}

func (r read) into(ctx context.Context, answer io.Writer) error {
	method := http.MethodGet
	if r.body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, r.url+r.path, strings.NewReader(r.body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+r.apiKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", r.path, response.Status)
	}
	_, err = io.Copy(answer, response.Body)
	return err
}

// compareReads takes turns between two reads, so that both meet the same machine, and gives their medians.
func compareReads(ctx context.Context, unit string, ours, base read, against string, goal target) (figure, error) {
	var microseconds [2][]float64
	for range timedReads {
		for i, r := range []read{ours, base} {
			started := time.Now()
			if err := r.into(ctx, io.Discard); err != nil {
				return figure{}, err
			}
			microseconds[i] = append(microseconds[i], float64(time.Since(started).Microseconds()))
		}
	}
	middle := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	return figure{unit: unit + ", µs", value: middle(microseconds[0]), against: against, baseline: middle(microseconds[1]), target: goal}, nil
}

// measureLookup reads a chat's 50 packets, in each of which the user has won, against reading one of them.
func measureLookup(ctx context.Context, l *lab) ([]figure, error) {
	return l.onEachSetup(ctx, func(s *server) ([]figure, error) {
		api := client.New(s.url, s.apiKey)
		_, err := api.Deposit(ctx, client.Transfer{UserID: "alice", Amount: 1_000_000})
		ids := make([]string, 50)
		for i := 0; err == nil && i < len(ids); i++ {
			var sent client.Packet
			if sent, err = api.Send(ctx, client.SendRequest{SenderID: "alice", Amount: 8800, Count: 1 + i%3, Message: "恭喜发财，大吉大利"}); err == nil {
				ids[i] = sent.ID
				_, err = api.Grab(ctx, client.GrabRequest{PacketID: sent.ID, UserID: "bob"})
			}
		}
		if err != nil {
			return nil, err
		}
		body, _ := json.Marshal(map[string]any{"ids": ids, "user_id": "bob"})
		f, err := compareReads(ctx, "50 packets", read{s, "/v1/packets/lookup", string(body)},
			read{s, "/v1/packets/" + ids[0] + "?user_id=bob", ""}, "one read", atMost(3))
		return []figure{f}, err
	})
}
