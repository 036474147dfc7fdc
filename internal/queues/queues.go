// Package queues is the contract between reprise and an application's message queues.
package queues

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// A payload past either limit is undecodable.
const (
	MaxPayloadBytes = 16 << 20
	MaxPayloadDepth = 200
)

// ErrChanged means that a row is no longer as it was read, so nothing was done to it.
var ErrChanged = errors.New("the message has changed since it was read")

// Ref names a row and says where it is. IDs are unique among one reader's failed and live rows.
type Ref struct {
	ID    string
	Place dossier.Place
}

// Row is one decoded message. Its strings may be kept; Payload is valid only during the visit.
type Row struct {
	Ref
	Type     string    // the message's class or kind; "" when unknown
	FailedAt time.Time // the latest moment that its failure date can mean; zero for a live row
	Errors   []string  // oldest first, whole and as they were written
	Tries    int32
	Size     int32 // of the row, in bytes
	// Undecodable, Invalid (a senseless date) and CannotRequeue each give a reason, or are empty.
	Undecodable, Invalid, CannotRequeue string
	// Handled means that the message has several handlers, and that one of them has succeeded.
	Handled bool
	// WorkLeft says what else depends on the message running to its end, as in "2 jobs are chained after it".
	WorkLeft string
	// HeldSince is set for a failed message that a worker has taken from the failure queue. Its Place is
	// WithWorker, and the rest reads as for any failed message, since that worker may have died.
	HeldSince time.Time
	// RunsAt is when a live message is scheduled to run, if the queue says.
	RunsAt  time.Time
	Payload Payload // nil when undecodable
}

// Failed reports whether the message is in the failure queue, whether or not a worker holds it.
func (r *Row) Failed() bool { return r.Place == dossier.InFailureQueue || !r.HeldSince.IsZero() }

// Decoder fills a row, whose Ref is set, from its columns. A bad row is never an error; a wrong
// configuration is. The row's Payload may share memory with the next call's.
type Decoder func(row *Row, original Original) error

// Fill runs the decoder, and bounds the texts that came from the payload.
func (decode Decoder) Fill(row *Row, original Original) error {
	err := decode(row, original)
	for _, cell := range original {
		row.Size += int32(len(cell.Value))
	}
	row.Type = dossier.CleanError(row.Type)
	row.CannotRequeue = dossier.CleanError(row.CannotRequeue)
	if row.Undecodable != "" {
		row.Payload = nil
		row.CannotRequeue = cmp.Or(row.CannotRequeue, row.Undecodable)
	}
	return err
}

// Payload gives access to a message's content.
type Payload interface {
	// Field returns the scalar at a path from the configuration's "fields", as a new string.
	// It reports false for a missing, null or composite value.
	Field(path string) (string, bool)
	// Members names the members of the list or object at a path, in order. The path "" is the whole message.
	Members(path string) []string
	// Fields yields every scalar with its path.
	Fields() iter.Seq2[string, string]
	// Command is the message as the body of an HTTP request, or nil when it has no such form.
	Command() []byte
}

// Reader looks at one queue and can change nothing. One bad row is a Row, never an error.
type Reader interface {
	// Name is the table, as reports show it.
	Name() string
	// Scan streams every failed and live message once. Visits do not overlap.
	Scan(ctx context.Context, visit func(*Row) error) error
	// List names every failed and live message without reading payloads. A message that
	// is moving from the live queue to the failure queue is in it at least once.
	List(ctx context.Context, visit func(Ref)) error
	// ListLive is List less the failed messages. It is called often while a wave is followed.
	ListLive(ctx context.Context, visit func(Ref)) error
	// Load reads the rows, among ids, that still exist. An Original may be kept.
	Load(ctx context.Context, ids []string, visit func(*Row, Original) error) error
	// Decode reads a failed row that came from Load, perhaps through the archive.
	Decode(original Original) (*Row, error)
}

// Writer changes one queue, inside a transaction on its database. Each method touches one message.
type Writer interface {
	// Close removes a failed message, or returns ErrChanged.
	Close(ctx context.Context, tx sqldb.Tx, failed Original) error
	// Requeue hands a failed message back to the workers, or returns ErrChanged.
	Requeue(ctx context.Context, tx sqldb.Tx, failed Original) error
	// TakeBack undoes Requeue. It reports false, and does nothing, unless live is the
	// hand-back of failed and no worker has ever had it.
	TakeBack(ctx context.Context, tx sqldb.Tx, failed, live Original) (bool, error)
	// Restore puts an archived message back in the failure queue and returns the row as it now
	// stands. It returns ErrChanged when the row is still there.
	Restore(ctx context.Context, tx sqldb.Tx, failed Original) (Original, error)
}

// Waker is a Writer whose idle workers wait for a signal. Requeue gives it once, but
// a worker that starts just then can miss it.
type Waker interface {
	// Wake signals again that the hand-back of a failed message waits. It changes no row.
	Wake(ctx context.Context, tx sqldb.Tx, failed Original) error
}

// Tidier is a Writer whose Close can leave an emptied row behind.
type Tidier interface {
	// Leftovers names those rows.
	Leftovers(ctx context.Context) ([]string, error)
	// DeleteLeftover deletes one, and reports whether it was still there.
	DeleteLeftover(ctx context.Context, tx sqldb.Tx, id string) (bool, error)
}
