package shop

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// The shop's tables. Nothing makes a receipt unique, so a statement that runs twice shows.
var tables = []string{
	`CREATE TABLE orders (ref varchar(100) PRIMARY KEY, amount_cents bigint NOT NULL, paid boolean NOT NULL DEFAULT false,
		payment_id varchar(100))`,
	`CREATE TABLE receipts (order_ref varchar(100) NOT NULL, FOREIGN KEY (order_ref) REFERENCES orders (ref))`,
	`CREATE TABLE idempotency_keys (
		idempotency_key varchar(100) PRIMARY KEY, status varchar(30) NOT NULL, order_ref varchar(100) NOT NULL,
		amount_cents bigint NOT NULL, currency varchar(3) NOT NULL, psp_id varchar(100), command text NOT NULL,
		created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL, payment_id varchar(100))`,
	`CREATE INDEX idempotency_keys_status ON idempotency_keys (status)`,
	`CREATE INDEX idempotency_keys_order_ref ON idempotency_keys (order_ref)`,
}

var mysqlTypes = strings.NewReplacer("timestamp(", "datetime(", "bigserial", "serial")

// Install creates the shop's tables, and those of a queue, in an empty database.
func Install(ctx context.Context, url string, queue Queue) error {
	db, err := sqldb.Open(url)
	if err != nil {
		return err
	}
	defer db.Close()
	return transact(ctx, db, func(tx sqldb.Tx) error {
		for _, statement := range append(queue.Tables(), tables...) {
			if tx.Dialect() == sqldb.MySQL {
				statement = mysqlTypes.Replace(statement)
			}
			if err := exec(ctx, tx, nil, statement); err != nil {
				return err
			}
		}
		return nil
	})
}

// named makes the shop's connections tell themselves apart from reprise's.
func named(url string) string {
	switch {
	case sqldb.DialectOf(url) == sqldb.MySQL:
		return url
	case strings.Contains(url, "?"):
		return url + "&application_name=shop"
	}
	return url + "?application_name=shop"
}

// Date is a moment as the shop's tables hold it: in UTC, with no zone.
func Date(at time.Time) sqldb.Arg { return sqldb.Text(at.UTC().Format("2006-01-02 15:04:05.999999")) }

// JSON is the order as the endpoint takes it.
func (o Order) JSON() string {
	body, _ := json.Marshal(o) // strings and a number cannot fail
	return string(body)
}

func (o Order) args(state dossier.State, externalID string, at time.Time) sqldb.Args {
	return sqldb.Args{
		"key": sqldb.Text(o.Key), "ref": sqldb.Text(o.Reference), "amount": sqldb.Text(strconv.FormatInt(o.Amount, 10)),
		"currency": sqldb.Text(o.Currency), "command": sqldb.Text(o.JSON()), "status": sqldb.Text(string(state)),
		"psp_id": sqldb.TextOrNull(externalID), "payment_id": sqldb.TextOrNull(o.Payment), "at": Date(at),
	}
}

const (
	insertOrder = `INSERT INTO orders (ref, amount_cents, payment_id) SELECT @ref, @amount, @payment_id
		FROM (SELECT 1) one WHERE NOT EXISTS (SELECT 1 FROM orders WHERE ref = @ref)`
	insertKey = `INSERT INTO idempotency_keys
		(idempotency_key, status, order_ref, amount_cents, currency, psp_id, command, created_at, updated_at, payment_id)
		VALUES (@key, @status, @ref, @amount, @currency, @psp_id, @command, @at, @at, @payment_id)`
	updateKey = `UPDATE idempotency_keys SET status = @status, psp_id = COALESCE(@psp_id, psp_id), updated_at = @at
		WHERE idempotency_key = @key`
)

// Place takes an order, and queues the command to charge it.
func (s *Shop) Place(ctx context.Context, o Order) error {
	return transact(ctx, s.db, func(tx sqldb.Tx) error {
		if err := exec(ctx, tx, o.args("", "", s.now()), insertOrder); err != nil {
			return err
		}
		return s.options.Queue.Push(ctx, tx, o, s.now())
	})
}

// Leftover is what a failed payment left in the database. The zero value of each field is the common case.
type Leftover struct {
	Order
	State      dossier.State // default unknown
	ExternalID string
	Age        time.Duration // default 30h, past the life of a key
	Error      string        // default ErrTimeout's text
	// NoIntention and NoMessage leave out one of the two rows.
	NoIntention, NoMessage bool
}

// DefaultAge is how long ago a Leftover failed, unless it says.
const DefaultAge = 30 * time.Hour

// Seed writes leftovers directly, without running the failure.
func (s *Shop) Seed(ctx context.Context, leftovers ...Leftover) error {
	return transact(ctx, s.db, func(tx sqldb.Tx) error {
		for _, l := range leftovers {
			at := s.now().Add(-cmp.Or(l.Age, DefaultAge))
			statements := []string{insertOrder, insertKey}
			if l.NoIntention {
				statements = statements[:1]
			}
			args := l.args(cmp.Or(l.State, dossier.Unknown), cmp.Or(l.ExternalID, s.storedID(l.Order)), at)
			if err := exec(ctx, tx, args, statements...); err != nil {
				return err
			}
			if l.NoMessage {
				continue
			}
			if err := s.options.Queue.Fail(ctx, tx, Message{Order: l.Order}, cmp.Or(l.Error, ErrTimeout.Error()), at); err != nil {
				return err
			}
		}
		return nil
	})
}

// AddEmails gives each intention so far a customer's address: order CMD-7 gets customer7@example.com.
func (s *Shop) AddEmails(ctx context.Context) error {
	return transact(ctx, s.db, func(tx sqldb.Tx) error {
		return exec(ctx, tx, nil,
			`ALTER TABLE idempotency_keys ADD billing_email varchar(200)`,
			`UPDATE idempotency_keys SET billing_email = CONCAT(REPLACE(order_ref, 'CMD-', 'customer'), '@example.com')`)
	})
}

// Messages lists the queue's rows, failed and live.
func (s *Shop) Messages(ctx context.Context) ([]Message, error) {
	return s.options.Queue.List(ctx, s.db.ReadOnly())
}
