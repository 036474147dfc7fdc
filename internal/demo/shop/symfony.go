package shop

import (
	"context"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/sqldb"
)

// Symfony is Messenger's Doctrine transport with the PHP serializer and no retries.
type Symfony struct{}

// Tables has no trigger that notifies, as in recent versions: whoever queues must do it.
func (Symfony) Tables() []string {
	return []string{
		`CREATE TABLE messenger_messages (id bigserial PRIMARY KEY, body text NOT NULL, headers text NOT NULL,
			queue_name varchar(190) NOT NULL, created_at timestamp(0) NOT NULL, available_at timestamp(0) NOT NULL, delivered_at timestamp(0))`,
		`CREATE INDEX messenger_messages_queue_name ON messenger_messages (queue_name)`,
	}
}

// YAML implements Queue.
func (Symfony) YAML() string {
	return `{type: symfony, messages: [App\Message\ChargeOrder], transports: {async: default}, fields: ` + Fields + `}`
}

// Channel implements Queue.
func (Symfony) Channel() string { return "messenger_messages" }

func insertMessage(ctx context.Context, tx sqldb.Tx, queue, body string, now time.Time) error {
	args := sqldb.Args{"queue": sqldb.Text(queue), "body": sqldb.Text(body), "at": Date(now.Truncate(time.Second))}
	err := exec(ctx, tx, args, `INSERT INTO messenger_messages (body, headers, queue_name, created_at, available_at)
		VALUES (@body, '[]', @queue, @at, @at)`)
	if err != nil || tx.Dialect() == sqldb.MySQL {
		return err
	}
	return exec(ctx, tx, args, `SELECT pg_notify('messenger_messages', @queue)`)
}

// Push implements Queue.
func (Symfony) Push(ctx context.Context, tx sqldb.Tx, o Order, now time.Time) error {
	return insertMessage(ctx, tx, "default", envelope(o), now)
}

// Fail drops a message that still carries the failure stamp, as Symfony does.
func (Symfony) Fail(ctx context.Context, tx sqldb.Tx, m Message, cause string, now time.Time) error {
	if strings.Contains(m.Body, failureStamp) {
		return nil
	}
	return insertMessage(ctx, tx, "failed", envelope(m.Order, failureStamps(cause, now)...), now)
}

func readMessages(ctx context.Context, q sqldb.Querier, clauses string, args sqldb.Args) ([]Message, error) {
	var messages []Message
	err := q.Query(ctx, `SELECT id, body, queue_name FROM messenger_messages `+clauses, args, func(row sqldb.Row) error {
		body := string(row.Values[1])
		failed := string(row.Values[2]) == "failed"
		messages = append(messages, Message{Order: orderIn(body), ID: string(row.Values[0]), Body: body, Failed: failed})
		return nil
	})
	return messages, err
}

// Take implements Queue.
func (Symfony) Take(ctx context.Context, tx sqldb.Tx, now time.Time) (*Message, error) {
	args := sqldb.Args{"now": Date(now.Truncate(time.Second))}
	next, err := readMessages(ctx, tx, `WHERE queue_name = 'default' AND delivered_at IS NULL AND available_at <= @now
		ORDER BY available_at, id LIMIT 1 FOR UPDATE`, args)
	if err != nil || len(next) == 0 {
		return nil, err
	}
	args["id"] = sqldb.Text(next[0].ID)
	return &next[0], exec(ctx, tx, args, `UPDATE messenger_messages SET delivered_at = @now WHERE id = @id`)
}

// Ack leaves the row behind on MySQL, with a date that marks it as handled, as Symfony does.
func (Symfony) Ack(ctx context.Context, tx sqldb.Tx, m Message) error {
	statement := `DELETE FROM messenger_messages WHERE id = @id`
	if tx.Dialect() == sqldb.MySQL {
		statement = `UPDATE messenger_messages SET delivered_at = '9999-12-31 23:59:59' WHERE id = @id`
	}
	return exec(ctx, tx, sqldb.Args{"id": sqldb.Text(m.ID)}, statement)
}

// List implements Queue.
func (Symfony) List(ctx context.Context, q sqldb.Querier) ([]Message, error) {
	return readMessages(ctx, q, `WHERE delivered_at IS NULL OR delivered_at < '9999-01-01' ORDER BY id`, nil)
}
