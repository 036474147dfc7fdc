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
	FailedAt time.Time
	Errors   []string // oldest first
	// Undecodable and CannotRequeue each give a reason, or are empty.
	Undecodable, CannotRequeue string
	Tries                      int32
	Size                       int32 // of the row, in bytes
	Place                      Place
	// Handled means that one of the message's handlers has already succeeded.
	Handled bool
	// HasCommand means that the payload can be the body of an HTTP request.
	HasCommand bool
}

// Row names the message's row.
func (m *Message) Row() string { return m.Queue + "#" + m.ID }
