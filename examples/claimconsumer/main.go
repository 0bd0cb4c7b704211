// Claimconsumer copies Hongbao's claims from RabbitMQ into a MySQL table of its own, each exactly once.
// It exits on any failure: run it under a supervisor, and the broker hands out again what it had not acknowledged.
// docs/integrating.md walks through it.
package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"

	_ "github.com/go-sql-driver/mysql" // registers "mysql"
	amqp "github.com/rabbitmq/amqp091-go"

	"hongbao/client"
)

const queue, prefetch = "hongbao.events", 100

// Ids are binary because Hongbao compares them byte for byte, and MySQL's collations would take Bob for bob.
const claimsTable = `CREATE TABLE IF NOT EXISTS red_packet_claims (
	claim_id   VARBINARY(64) PRIMARY KEY,
	packet_id  VARBINARY(32) NOT NULL,
	user_id    VARBINARY(128) NOT NULL,
	amount     BIGINT NOT NULL,
	currency   VARCHAR(16) NOT NULL,
	metadata   TEXT NOT NULL,
	claimed_at DATETIME(3) NOT NULL,
	KEY (user_id, claimed_at)
) CHARACTER SET utf8mb4`

// Every event as it came, for `hongbao recover` if Hongbao's database ever goes back in time.
const eventsTable = `CREATE TABLE IF NOT EXISTS red_packet_events (
	event_id VARBINARY(128) PRIMARY KEY,
	body     LONGBLOB NOT NULL
)`

func main() {
	log.Fatal(consume(os.Getenv("RABBITMQ_URL"), os.Getenv("MYSQL_DSN")))
}

func consume(brokerURL, dsn string) error {
	if brokerURL == "" || dsn == "" {
		return errors.New("set RABBITMQ_URL and MYSQL_DSN")
	}
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	for _, table := range []string{claimsTable, eventsTable} {
		if _, err := db.Exec(table); err != nil {
			return fmt.Errorf("create a table: %w", err)
		}
	}
	broker, err := amqp.Dial(brokerURL)
	if err != nil {
		return fmt.Errorf("connect to RabbitMQ: %w", err)
	}
	defer broker.Close()
	messages, err := subscribe(broker)
	if err != nil {
		return fmt.Errorf("subscribe to %s: %w", queue, err)
	}
	for message := range messages {
		if err := store(db, message.Body); err != nil {
			return fmt.Errorf("store event %s: %w", message.MessageId, err)
		}
		// Only after the commits. A crash in between brings the message again, and the primary keys absorb it.
		if err := message.Ack(false); err != nil {
			return err
		}
	}
	return errors.New("the connection to RabbitMQ closed")
}

func subscribe(broker *amqp.Connection) (<-chan amqp.Delivery, error) {
	channel, err := broker.Channel()
	if err != nil {
		return nil, err
	}
	// Durable, as Hongbao declares it, so that either may start first.
	if _, err := channel.QueueDeclare(queue, true, false, false, false, nil); err != nil {
		return nil, err
	}
	if err := channel.Qos(prefetch, 0, false); err != nil {
		return nil, err
	}
	const autoAck = false
	return channel.Consume(queue, "", autoAck, false, false, false, nil)
}

func store(db *sql.DB, body []byte) error {
	var event client.Event
	if err := json.Unmarshal(body, &event); err != nil {
		return err
	}
	// Not INSERT IGNORE, which would also hide a value that does not fit.
	_, err := db.Exec(`INSERT INTO red_packet_events VALUES (?, ?) ON DUPLICATE KEY UPDATE event_id = event_id`,
		event.EventID, body)
	if err != nil || event.Type != client.EventClaimCreated {
		return err
	}
	claim := event.Data
	_, err = db.Exec(`INSERT INTO red_packet_claims VALUES (?, ?, ?, ?, ?, ?, ?)
		ON DUPLICATE KEY UPDATE claim_id = claim_id`,
		claim.ClaimID, claim.PacketID, claim.UserID, claim.Amount, claim.Currency, string(claim.Metadata), event.CreatedAt)
	return err
}
