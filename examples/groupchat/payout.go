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
	var batch struct{ Events []json.RawMessage }
	if err = json.Unmarshal(body, &batch); err == nil {
		err = c.transact(r.Context(), func(tx *sql.Tx) error { return keepAndPay(tx, batch.Events) })
	}
	answer(w, struct{}{}, err)
}

func keepAndPay(tx *sql.Tx, bodies []json.RawMessage) error {
	for _, body := range bodies {
		var event client.Event
		if err := json.Unmarshal(body, &event); err != nil {
			return err
		}
		// The text itself, of every type: recovery needs fields that this program does not read.
		_, err := tx.Exec(`INSERT INTO events VALUES (?, ?) ON CONFLICT (event_id) DO NOTHING`, event.EventID, string(body))
		if err != nil {
			return err
		}
		if err := pay(tx, event); err != nil {
			return err
		}
	}
	return nil
}

func pay(tx *sql.Tx, event client.Event) error {
	data := event.Data
	pays := event.Type == client.EventClaimCreated || event.Type == client.EventPacketRefunded
	if !pays || data.Funding != client.FundingExternal || data.Campaign != campaign {
		return nil
	}
	first, err := changed(tx.Exec(`INSERT INTO payouts VALUES (?, ?, ?, ?) ON CONFLICT (event_id) DO NOTHING`,
		event.EventID, data.UserID, data.Amount, string(data.Metadata)))
	if !first {
		return err
	}
	return credit(tx, data.UserID, data.Amount)
}
