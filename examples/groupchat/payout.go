package main

import (
	"database/sql"
	"encoding/json"
	"io"
	"net/http"

	"hongbao/client"
)

const maxWebhookBytes = 1 << 20

// receiveEvents answers 2xx only once the payouts have committed. Hongbao repeats the batch until then.
func (c *chat) receiveEvents(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxWebhookBytes))
	if err != nil || c.webhook.Verify(body, r.Header) != nil {
		http.Error(w, "not signed by Hongbao", http.StatusUnauthorized)
		return
	}
	var batch struct{ Events []client.Event }
	if err = json.Unmarshal(body, &batch); err == nil {
		err = c.transact(r.Context(), func(tx *sql.Tx) error { return payAll(tx, batch.Events) })
	}
	answer(w, struct{}{}, err)
}

func payAll(tx *sql.Tx, events []client.Event) error {
	for _, event := range events {
		data := event.Data
		pays := event.Type == client.EventClaimCreated || event.Type == client.EventPacketRefunded
		if !pays || data.Funding != client.FundingExternal || data.Campaign != campaign {
			continue
		}
		first, err := changed(tx.Exec(`INSERT INTO payouts VALUES (?, ?, ?, ?) ON CONFLICT (event_id) DO NOTHING`,
			event.EventID, data.UserID, data.Amount, string(data.Metadata)))
		if first {
			err = credit(tx, data.UserID, data.Amount)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
