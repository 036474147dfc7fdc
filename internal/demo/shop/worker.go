package shop

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/sqldb"
)

// Message is one row of a queue.
type Message struct {
	Order // zero when the body cannot be decoded
	ID    string
	Body  string
	// Failed means that the row is in the failure queue.
	Failed bool
}

// Queue is a framework's way of keeping messages in tables.
type Queue interface {
	// Tables are written for PostgreSQL; Install adapts the types to MySQL.
	Tables() []string
	// YAML is the queue's entry in reprise.yaml, on one line.
	YAML() string
	// Channel is what workers LISTEN to on PostgreSQL, or "" if they poll.
	Channel() string
	Push(ctx context.Context, tx sqldb.Tx, o Order, now time.Time) error
	// Take marks the next live message as held by a worker. It returns nil when there is none.
	Take(ctx context.Context, tx sqldb.Tx, now time.Time) (*Message, error)
	// Fail adds a message to the failure queue. m has no ID when it is seeded.
	Fail(ctx context.Context, tx sqldb.Tx, m Message, cause string, now time.Time) error
	// Ack removes a message that a worker holds, whatever came of it.
	Ack(ctx context.Context, tx sqldb.Tx, m Message) error
	List(ctx context.Context, q sqldb.Querier) ([]Message, error)
}

const (
	pollEvery = 20 * time.Millisecond
	// Symfony's listening worker looks by itself once a minute, so a missing NOTIFY shows.
	listenPatience = time.Minute
)

type workers struct {
	mu      sync.Mutex
	stops   []context.CancelFunc
	running sync.WaitGroup
}

// StartWorker starts one more worker. Each handles one message at a time.
func (s *Shop) StartWorker() {
	s.workers.mu.Lock()
	defer s.workers.mu.Unlock()
	ctx, stop := context.WithCancel(s.alive)
	s.workers.stops = append(s.workers.stops, stop)
	s.workers.running.Go(func() { s.work(ctx) })
}

// StopWorkers returns once each worker has finished the message that it holds.
func (s *Shop) StopWorkers() {
	s.workers.mu.Lock()
	defer s.workers.mu.Unlock()
	for _, stop := range s.workers.stops {
		stop()
	}
	s.workers.stops = nil
	s.workers.running.Wait()
}

func (s *Shop) work(ctx context.Context) {
	var listener *pgx.Conn
	for ctx.Err() == nil {
		took, err := s.WorkOnce()
		if err != nil && ctx.Err() == nil {
			slog.Warn("the shop's worker failed", "error", err)
		}
		if !took {
			listener = s.await(ctx, listener)
		}
	}
	if listener != nil {
		_ = listener.Close(s.alive)
	}
}

// await returns when a message may have arrived, with the connection to use next time.
func (s *Shop) await(ctx context.Context, listener *pgx.Conn) *pgx.Conn {
	if listener != nil && !listener.IsClosed() {
		patient, cancel := context.WithTimeout(ctx, listenPatience)
		defer cancel()
		_, _ = listener.WaitForNotification(patient)
		return listener
	}
	if channel := s.options.Queue.Channel(); channel != "" && sqldb.DialectOf(s.options.Database) == sqldb.Postgres {
		if conn, err := pgx.Connect(ctx, named(s.options.Database)); err == nil {
			if _, err := conn.Exec(ctx, "LISTEN "+channel); err == nil {
				return conn
			}
			_ = conn.Close(ctx)
		}
	}
	select {
	case <-ctx.Done():
	case <-time.After(pollEvery):
	}
	return nil
}

// WorkOnce handles the next live message, and reports whether there was one. The message is
// failed and removed in two steps, as the frameworks do: for a moment it is in both queues.
func (s *Shop) WorkOnce() (bool, error) {
	queue := s.options.Queue
	var m *Message
	err := s.insist(func(tx sqldb.Tx) (err error) {
		m, err = queue.Take(s.alive, tx, s.now())
		return err
	})
	if err != nil || m == nil {
		return false, err
	}
	// Like Symfony's, the worker deletes what it cannot decode.
	if m.Key != "" {
		if failure := s.handle(m.Order, s.receive(m.Key)); failure != nil {
			err = s.insist(func(tx sqldb.Tx) error { return queue.Fail(s.alive, tx, *m, failure.Error(), s.now()) })
		}
	}
	return true, errors.Join(err, s.insist(func(tx sqldb.Tx) error { return queue.Ack(s.alive, tx, *m) }))
}
