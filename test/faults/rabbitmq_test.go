//go:build stacks

package faults

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/amqptest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// retryWindow is short because the shop never retries. See also awaitRequestsToTheShop.
const retryWindow = 500 * time.Millisecond

// rabbitQueue has JSON messages in RabbitMQ. Those that a worker rejects go to a quorum queue, with its delivery limit.
type rabbitQueue struct {
	broker *amqptest.Broker
	link   *amqptest.Proxy

	mu   sync.Mutex
	held map[string]*heldMessage
	// seeded lists the dead letters that were there at the start, and rejected counts those that came later.
	seeded   []shop.Message
	rejected int
	// lastRejected is by key.
	lastRejected map[string]time.Time
}

type heldMessage struct {
	delivery amqp.Delivery
	since    time.Time
	failed   bool
}

func startRabbitMQ(t *testing.T) broker {
	b := amqptest.Start(t)
	b.Declare(amqptest.Quorum)
	return &rabbitQueue{broker: b, link: b.Proxy(), held: map[string]*heldMessage{}, lastRejected: map[string]time.Time{}}
}

func (*rabbitQueue) Tables() []string { return nil }
func (*rabbitQueue) Channel() string  { return "" }

func (q *rabbitQueue) YAML() string {
	return fmt.Sprintf("{type: rabbitmq, url: %q, dead_letters: %s, retry_window: %s, fields: %s}",
		q.link.URL, q.broker.Dead, retryWindow, shop.Fields)
}

func (*rabbitQueue) Push(context.Context, sqldb.Tx, shop.Order, time.Time) error {
	return errors.New("the scenarios on RabbitMQ seed their failures")
}

func messageOf(id string, body []byte) shop.Message {
	m := shop.Message{ID: id, Body: string(body)}
	_ = json.Unmarshal(body, &m.Order)
	return m
}

func (q *rabbitQueue) Take(context.Context, sqldb.Tx, time.Time) (*shop.Message, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delivery, found, err := q.broker.Channel.Get(q.broker.Live, false)
	if !found {
		return nil, err
	}
	m := messageOf(fmt.Sprint(delivery.DeliveryTag), delivery.Body)
	q.held[m.ID] = &heldMessage{delivery: delivery, since: time.Now()}
	return &m, nil
}

// Fail leaves a worker's message for Ack to reject. A seeded one gets the header that the broker would have written.
func (q *rabbitQueue) Fail(_ context.Context, _ sqldb.Tx, m shop.Message, _ string, now time.Time) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if m.ID != "" {
		q.held[m.ID].failed = true
		return nil
	}
	// The number lets the judge tell two messages of one order apart.
	m.Body = fmt.Sprintf(`{"n":%d,%s`, len(q.seeded), m.JSON()[1:])
	q.seeded = append(q.seeded, m)
	death := amqp.Table{"queue": q.broker.Live, "reason": "rejected", "count": int64(1), "time": now}
	q.broker.Publish(q.broker.Dead, amqp.Publishing{Headers: amqp.Table{"x-death": []any{death}}, Body: []byte(m.Body)})
	return nil
}

func (q *rabbitQueue) Ack(_ context.Context, _ sqldb.Tx, m shop.Message) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	held := q.held[m.ID]
	delete(q.held, m.ID)
	switch {
	case held == nil:
		return nil // the worker repeats a step whose commit failed
	case held.failed:
		q.rejected++
		q.lastRejected[m.Key] = time.Now()
		return held.delivery.Reject(false)
	}
	return held.delivery.Ack(false)
}

// List gives the collected messages, and an empty one for each that is live. It cannot read the dead letters either.
func (q *rabbitQueue) List(ctx context.Context, from sqldb.Querier) ([]shop.Message, error) {
	q.mu.Lock()
	messages := make([]shop.Message, q.broker.Count(q.broker.Live)+len(q.held))
	q.mu.Unlock()
	err := from.Query(ctx, "SELECT id, body FROM reprise.collected ORDER BY id", nil, func(row sqldb.Row) error {
		m := messageOf(string(row.Values[0]), row.Values[1])
		m.Failed = true
		messages = append(messages, m)
		return nil
	})
	return messages, err
}

func (q *rabbitQueue) breakLink(d dice) {
	pick(d, q.link.LoseConfirmations, q.link.LoseConfirmations, q.link.DropPublishes, q.link.DropAcknowledgements)(true)
}

func (q *rabbitQueue) mendLink() {
	q.link.LoseConfirmations(false)
	q.link.DropPublishes(false)
	q.link.DropAcknowledgements(false)
}

func (q *rabbitQueue) brokenWrites() int { return q.link.Faults() }

func (q *rabbitQueue) redeliver() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, held := range q.held {
		_ = held.delivery.Reject(true)
	}
	clear(q.held)
}

// justTaken leaves out a message that a worker holds without knowing, after a restart of the database.
func (q *rabbitQueue) justTaken() (count int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, held := range q.held {
		if time.Since(held.since) < 5*time.Second {
			count++
		}
	}
	return count
}

func (q *rabbitQueue) rejectedAt(key string) time.Time {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.lastRejected[key]
}

// deadLetters takes the lock because the worker uses the same channel, which can wait for only one reply at a time.
func (q *rabbitQueue) deadLetters() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.broker.Count(q.broker.Dead)
}

func (q *rabbitQueue) judgeCollections(tr *trial, v *verdict) {
	if left := q.deadLetters(); left > 0 {
		v.add(unfinishedWork, "%d dead letters were never collected", left)
	}
	archive := tr.rows(tr.journalDB, "SELECT bytes FROM reprise.archive")
	for _, m := range q.seeded {
		archived := slices.ContainsFunc(archive, func(row []string) bool { return strings.Contains(row[0], m.Body) })
		if !archived && !tr.wasPurged(m.Key) {
			v.add(lostMessage, "the dead letter %s is not in the archive", m.Body)
		}
	}
	stored, _ := strconv.Atoi(dbtest.Value(tr.T, tr.journalDB,
		"SELECT sum(json_array_length(entry::json -> 'archive')) FROM reprise.journal WHERE event = 'collected'"))
	if dead := len(q.seeded) + q.rejected; stored < dead {
		v.add(lostMessage, "the broker had %d dead letters, and the journal has stored %d", dead, stored)
	}
}
