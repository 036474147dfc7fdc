package queues

import (
	"context"
	"strconv"
	"time"
)

// Some brokers cannot be read without harm. Their failed messages are collected: moved to a table of the journal,
// which is then the failure queue. This file is the contract for that, and for workers that read such a broker.

// Letter is a message that has been collected, or is about to be.
type Letter struct {
	// ID and CollectedAt are given by the journal.
	ID          int64
	CollectedAt time.Time
	// Source names the dead-letter queue, in ASCII. It holds no host, since operators may reach one broker by several.
	Source string
	// Properties is all but the body, in the adapter's own format. Two deliveries of one message give the same bytes.
	Properties, Body []byte
}

// Original is the letter as the archive keeps it.
func (l Letter) Original() Original {
	return Original{
		{Name: "collected_id", Value: strconv.AppendInt(nil, l.ID, 10)},
		{Name: "collected_at", Value: []byte(l.CollectedAt.UTC().Format(time.RFC3339Nano))},
		{Name: "source", Value: []byte(l.Source)},
		{Name: "properties", Value: l.Properties},
		{Name: "body", Value: append([]byte{}, l.Body...), Binary: true},
	}
}

// LetterOf undoes Letter.Original. It reports false for a message that was not collected.
func LetterOf(original Original) (Letter, bool) {
	id, err := strconv.ParseInt(string(original.Get("collected_id")), 10, 64)
	if err != nil {
		return Letter{}, false
	}
	collectedAt, err := time.Parse(time.RFC3339Nano, string(original.Get("collected_at")))
	return Letter{
		ID:          id,
		CollectedAt: collectedAt,
		Source:      string(original.Get("source")),
		Properties:  original.Get("properties"),
		Body:        original.Get("body"),
	}, err == nil
}

// LetterTable is the journal's table of collected messages. It reads as empty until the journal is migrated.
type LetterTable interface {
	// LetterIDs lists the letters of a source, oldest first.
	LetterIDs(ctx context.Context, source string) ([]int64, error)
	// Letters reads those, among ids, that still exist.
	Letters(ctx context.Context, source string, ids []int64, visit func(Letter) error) error
	// DeleteLetter returns ErrChanged unless the table holds exactly this letter.
	DeleteLetter(ctx context.Context, letter Letter) error
	// RestoreLetter puts a letter back under its id. It returns ErrChanged when it is still there.
	RestoreLetter(ctx context.Context, letter Letter) error
}

// Collector is a Writer some of whose failed messages have to be collected.
type Collector interface {
	DeadLetterQueues() []DeadLetterQueue
}

// Backlog is a dead-letter queue, for those who only look.
type Backlog interface {
	// Name is the queue's name in the broker, and Source is Letter.Source.
	Name() string
	Source() string
	// Broker names the server, without credentials.
	Broker() string
	// Waiting is the broker's count of the queue's messages. It leaves out those that a consumer holds.
	Waiting(ctx context.Context) (int, error)
}

// DeadLetterQueue is a failure queue in a broker that cannot be read without harm.
type DeadLetterQueue interface {
	Backlog
	// Receive connects, and takes nothing yet.
	Receive(ctx context.Context) (Receiver, error)
	// Return puts a collected letter back in the queue. It returns nil once the broker has confirmed that.
	Return(ctx context.Context, letter Letter) error
}

// Delivery is a letter that the broker has lent, and keeps until it is acknowledged.
type Delivery struct {
	Letter
	// Redelivered means that the broker has lent it before.
	Redelivered bool
}

// Receiver takes messages from a dead-letter queue.
type Receiver interface {
	// Next reports false when the queue is empty.
	Next() (Delivery, bool, error)
	// Acknowledge lets the broker forget all that Next has given.
	Acknowledge() error
	// Close gives back what was not acknowledged. The broker may count that against the message's delivery limit.
	Close()
}

// Copier is a Writer some of whose workers read a broker that cannot be looked into. A hand-back to them cannot be
// seen or taken back. So it is a copy that expires, and the failed message stays until the effect is confirmed.
type Copier interface {
	// Copies reports whether this message reaches the workers by PublishCopy. Requeue then only checks it.
	Copies(failed Original) bool
	// PublishCopy writes once, and its errors are those of Broker.Publish. No worker is given the copy after expires.
	PublishCopy(ctx context.Context, failed Original, expires time.Time) error
}
