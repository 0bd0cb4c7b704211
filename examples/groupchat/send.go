package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"time"

	"hongbao/client"
)

// campaign tells this chat's packets from others on the same Hongbao.
const campaign = "group-chat"

var errNoMoney = errors.New("the wallet holds too little")

type draft struct {
	MessageID string `json:"message_id"`
	Amount    int64  `json:"amount"`
	Count     int    `json:"count"`
	Message   string `json:"message"`
}

type delivery struct {
	PacketID string `json:"packet_id,omitempty"`
	State    string `json:"state"`
}

// takeMoney debits the sender and notes the send in one transaction, so that no crash can part the two.
func (c *chat) takeMoney(ctx context.Context, group, sender string, d draft) (key string, err error) {
	err = c.transact(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRow(`SELECT key FROM sends WHERE sender_id = ? AND message_id = ?`, sender, d.MessageID).Scan(&key)
		if !errors.Is(err, sql.ErrNoRows) {
			return err // nil for a repeat
		}
		paid, err := changed(tx.Exec(`UPDATE wallets SET balance = balance - ?1 WHERE user_id = ?2 AND balance >= ?1`, d.Amount, sender))
		if !paid {
			return cmp.Or(err, errNoMoney)
		}
		key = rand.Text()
		_, err = tx.Exec(`INSERT INTO sends (key, sender_id, message_id, group_id, amount, count, message) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			key, sender, d.MessageID, group, d.Amount, d.Count, d.Message)
		return err
	})
	return key, err
}

// deliver asks Hongbao for a noted send's packet. It is safe to repeat: the key gives the first packet again.
func (c *chat) deliver(ctx context.Context, key string) (d delivery, err error) {
	// One at a time, or one attempt could give the money back while another succeeds.
	c.delivery.Lock()
	defer c.delivery.Unlock()

	var group string
	order := client.SendRequest{IdempotencyKey: key, Funding: client.FundingExternal, ServerOnly: true, Campaign: campaign}
	err = c.db.QueryRowContext(ctx, `SELECT sender_id, group_id, amount, count, message, state, packet_id FROM sends WHERE key = ?`, key).
		Scan(&order.SenderID, &group, &order.Amount, &order.Count, &order.Message, &d.State, &d.PacketID)
	if err != nil || d.State != "pending" {
		return d, err
	}
	order.Metadata, _ = json.Marshal(map[string]string{"group": group}) // strings always encode

	packet, err := c.hongbao.Send(ctx, order)
	switch {
	case err == nil:
		_, err = c.db.ExecContext(ctx, `UPDATE sends SET state = 'sent', packet_id = ? WHERE key = ?`, packet.ID, key)
		return delivery{packet.ID, "sent"}, err
	case neverSent(err):
		return delivery{State: "refused"}, c.transact(ctx, func(tx *sql.Tx) error {
			_, err := tx.Exec(`UPDATE sends SET state = 'refused' WHERE key = ?`, key)
			return errors.Join(err, credit(tx, order.SenderID, order.Amount))
		})
	default:
		log.Printf("send %s stays pending: %v", key, err)
		return d, nil
	}
}

// neverSent is true only if the order itself was refused. After a timeout, a 503 or even a 401, an earlier attempt may have worked.
func neverSent(err error) bool {
	refusal, ok := errors.AsType[*client.Error](err)
	return ok && (refusal.Status == http.StatusUnprocessableEntity && refusal.Code == client.CodeInvalidRequest || refusal.Code == client.CodeLimitExceeded)
}

// resendForever finishes the sends that a crash or an outage left pending.
func (c *chat) resendForever() {
	for ; ; time.Sleep(time.Second) {
		keys, err := c.column(context.Background(), `SELECT key FROM sends WHERE state = 'pending' LIMIT 100`)
		for _, key := range keys {
			_, failure := c.deliver(context.Background(), key)
			err = errors.Join(err, failure)
		}
		if err != nil {
			log.Printf("resend: %v", err)
		}
	}
}
