// Package shop is a small application for reprise to attach to, in the demo and the tests.
// It takes orders, keeps an idempotency table, and charges from a queue worker or an HTTP endpoint.
package shop

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/reprise/reprise/internal/sqldb"
)

// Order is the command to charge one order. Its JSON form is the body that the endpoint takes.
type Order struct {
	Key       string `json:"idempotencyKey"`
	Reference string `json:"orderRef"`
	Amount    int64  `json:"amount"` // in minor units
	Currency  string `json:"currency"`
	// Payment is the provider's id of what is captured or refunded. It is kept with the order, not in the command.
	Payment string `json:"-"`
}

// Guard is how much the shop's own check protects it from a command that comes twice.
type Guard uint8

// The guards.
const (
	// GuardUsual skips a key that has succeeded, and tries any other again. Many applications do just that.
	GuardUsual Guard = iota
	// GuardNone runs whatever arrives, so that every second send shows in the provider's ledger.
	GuardNone
	// GuardStrict also refuses any key that is neither new nor failed_retryable.
	GuardStrict
)

// Options describe a shop.
type Options struct {
	Database string // a URL, PostgreSQL or MySQL
	Provider string // the simulator's URL
	Queue    Queue  // default Symfony
	Guard    Guard
	Effect   Effect // default Charge
	// Ships adds a step after the payment that only the shop's own code can do, and an endpoint that does it.
	Ships bool
}

// Shop is a running application. Its workers start stopped.
type Shop struct {
	// URL is the endpoint that takes an Order by POST, with an Idempotency-Key header.
	URL string

	options Options
	db      sqldb.DB
	server  *http.Server
	alive   context.Context
	end     context.CancelFunc
	workers workers
	probing sync.Mutex

	mu          sync.Mutex
	behind      time.Duration
	fault       Fault
	scripts     map[string][]Fault
	released    chan struct{}
	deliveries  map[string]int
	requests    int
	stalled     int
	connections map[string]bool // those on which a request may be running
}

// Open starts a shop on a database that Install has prepared.
func Open(options Options) (*Shop, error) {
	options.Queue = cmp.Or[Queue](options.Queue, Symfony{})
	db, err := sqldb.Open(named(options.Database))
	if err != nil {
		return nil, err
	}
	if options.Ships {
		ctx := context.Background()
		if err := transact(ctx, db, func(tx sqldb.Tx) error { return exec(ctx, tx, nil, parcelsTable) }); err != nil {
			db.Close()
			return nil, err
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		db.Close()
		return nil, err
	}
	s := &Shop{
		URL: "http://" + listener.Addr().String() + "/payments", options: options, db: db, released: make(chan struct{}),
		scripts: map[string][]Fault{}, deliveries: map[string]int{}, connections: map[string]bool{},
	}
	s.alive, s.end = context.WithCancel(context.Background())
	s.server = &http.Server{Handler: s.routes(), ConnState: s.track, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.server.Serve(listener) }()
	return s, nil
}

// Close stops the workers and the endpoint.
func (s *Shop) Close() {
	s.end()
	s.StopWorkers()
	_ = s.server.Close()
	s.db.Close()
}

// Rewind sets the clock so far behind the real one, to stage what happened in the past. 0 ends that.
func (s *Shop) Rewind(behind time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.behind = behind
}

func (s *Shop) now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Now().Add(-s.behind).UTC()
}

func transact(ctx context.Context, db sqldb.DB, work func(sqldb.Tx) error) error {
	tx, err := db.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx)
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

// insist repeats a transaction through a restart of the database.
func (s *Shop) insist(work func(sqldb.Tx) error) error {
	_, err := backoff.Retry(s.alive, func() (struct{}, error) { return struct{}{}, transact(s.alive, s.db, work) },
		backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	return err
}

// exec runs statements that share their arguments.
func exec(ctx context.Context, tx sqldb.Tx, args sqldb.Args, statements ...string) error {
	for _, statement := range statements {
		if _, err := tx.Exec(ctx, statement, args); err != nil {
			return err
		}
	}
	return nil
}
