package dossier

import "time"

// Place says where a message is.
type Place uint8

// The places of a message.
const (
	InFailureQueue Place = iota
	InLiveQueue
	WithWorker
)

// Message is what reprise keeps of a queue row. The payload is not part of it.
type Message struct {
	Queue string // the table, or another name for where the row is
	ID    string
	Type  string
	Params
	// KeyAsSpelt is the message's key where only the column's way of comparing makes it the intention's, or "".
	KeyAsSpelt string
	FailedAt   time.Time
	Errors     []string // oldest first
	// WorkLeft says what else depends on the message running to its end, such as chained jobs, or is empty.
	WorkLeft string
	// Undecodable and CannotRequeue each give a reason, or are empty.
	Undecodable, CannotRequeue string
	Tries                      int32
	Size                       int32 // of the row, in bytes
	Place                      Place
	// Items is how many keys the message carries, when they are several. It is then part of each one's dossier.
	Items int32
	// Handled means that one of the message's handlers has already succeeded.
	Handled bool
	// HasCommand means that the payload can be the body of an HTTP request.
	HasCommand bool
}

// Row names the message's row.
func (m *Message) Row() string { return m.Queue + "#" + m.ID }

// LacksErrors reports whether the queue stored fewer errors than there were tries. A try whose
// error is not stored may have ended in one after which the effect can still appear.
func (m *Message) LacksErrors() bool { return len(m.Errors) > 0 && int(m.Tries) > len(m.Errors) }
