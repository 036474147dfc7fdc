package queues

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/clock"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/sqldb"
)

// Type is one kind of queue, as it describes itself. Only Name and Open are required.
type Type struct {
	// Name is the value of "type" in the configuration.
	Name string
	// Options is the zero value of the struct that Open decodes. A test compares the JSON Schema with it.
	Options any
	// Open checks the queue's own keys. It does not connect.
	Open func(options config.Block, env Env) (Queue, error)
	// Detect finds this kind of queue in the application's database, for init.
	Detect Detector
	// Example is a block on one line, for a queue that is in no table. init shows it when it finds no queue.
	Example string
	// Internal says that reprise itself configures this queue, so users are not offered it.
	Internal bool
}

// Env is what an adapter gets besides its own keys.
type Env struct {
	// DB is the queue's database, read-only. A queue that is not in SQL ignores it.
	DB sqldb.Querier
	// Zone is the zone of dates that carry none. It may be nil.
	Zone *time.Location
	// Dir is the configuration's folder, against which relative paths are read.
	Dir   string
	Clock clock.Clock
	// Letters is where collected messages are. Only a Writer may change it.
	Letters LetterTable
}

// Queue is a configured queue.
type Queue struct {
	Reader Reader
	Writer Writer
	Description
}

// Capabilities says what reprise can rely on. The zero value is the cautious one: a queue that claims nothing
// is taken to be blind, and doctor warns of it.
type Capabilities struct {
	// SeesLive says that the Reader lists the messages that wait, or that a worker holds. Where that
	// depends on a message's origin, Description.Origins narrows it.
	SeesLive bool
	// HiddenFor is how long a message that a worker has just taken can be out of sight.
	HiddenFor time.Duration
	// CanTakeBack says that Writer.TakeBack can undo a hand-back that no worker has had.
	CanTakeBack bool
	// ExpiresHandBacks says that the Writer is a Copier, and that some live messages are out of sight. RetryWindow
	// is then how long after a try the application may still try again by itself.
	ExpiresHandBacks bool
	RetryWindow      time.Duration
	// CountsTries says that Row.Tries counts every try of a failed message.
	CountsTries bool
}

// Description is what a configured queue says of itself. Every field may be left out.
type Description struct {
	Capabilities
	// FailedTable and LiveTable are the SQL tables that the Writer changes, if it knows them by name.
	// doctor checks their engines and the role's privileges.
	FailedTable, LiveTable string
	// Queries are the user's own SELECTs of messages. doctor checks that row-level security hides nothing from them.
	Queries []string
	// Blind says how to bring the live messages into sight, when SeesLive is false.
	Blind config.Advice
	// Origins is set when a failed message goes back to one of several live queues.
	Origins *Origins
	// Clues reads from one row what init and doctor use besides its fields.
	Clues func(row *Row, original Original) Clues
	// WrongZone is the fix when the rows' dates disagree with Clues.Stamped.
	WrongZone string
	// CheckWrites returns nil when reprise may change the part of the queue that is in a broker. It writes nothing.
	CheckWrites func(ctx context.Context) error
	// Backlogs are the queues whose messages the Reader sees only once they are collected.
	Backlogs []Backlog
	// Doubt says what a reading that has just been made could not confirm about the settings, or returns nil.
	Doubt func() *Doubt
	// FindUnread lists the live queues that show signs of having no worker. It writes nothing.
	FindUnread func(ctx context.Context, now time.Time) ([]Unread, error)
	// LostErrors is the fix when failed messages store fewer errors than they had tries.
	LostErrors string
}

// Doubt is something for doctor to warn of.
type Doubt struct {
	Text string
	config.Advice
}

// Unread is a live queue in which a hand-back would find no worker.
type Unread struct {
	Text string
	config.Advice
	// Certain is false when the signs have a harmless explanation too.
	Certain bool
}

// Origins names the live queues that the Reader sees, among those from which a failed message may come.
type Origins struct {
	// Noun is the framework's word for one, such as "transport".
	Noun string
	// Key is the setting that lists them.
	Key   string
	Known []string
	// OnBroker says how to name one that is on a broker which the adapter can read.
	OnBroker string
}

// Clues is what a row shows about how its queue is set up.
type Clues struct {
	// Origin is the live queue in which the message failed, or "".
	Origin string
	// Written is the date of a failed row that carries no zone, read as UTC. Stamped is the same moment
	// with its zone, from inside the message. Together they reveal a wrong "timezone".
	Written, Stamped time.Time
	// LockedBy is the setting, such as a decryption key, for want of which the row is undecodable.
	LockedBy string
}
