// Package sample reads a bounded, even sample of a queue's messages.
package sample

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// The bounds of a sample.
const (
	MaxFailed = 1000
	maxLive   = 200
	maxFields = 200
)

// Queue is how many messages a queue holds, and some of them.
type Queue struct {
	Failed, Live int
	Messages     []*Message
}

// Message is a row with its scalars in place of its payload.
type Message struct {
	queues.Row
	queues.Clues
	// Paths lists the keys of Values that the payload offers, shallowest first.
	Paths  []string
	Values map[string]string
	// Columns names those of the row.
	Columns []string
	// HasCommand says that it can be the body of an HTTP request.
	HasCommand bool
	// LacksErrors says that it had more tries than stored errors. Their texts are not kept.
	LacksErrors bool
}

// Failed reports whether the message is in the failure queue.
func (m *Message) Failed() bool { return m.Place == dossier.InFailureQueue }

// Read samples a queue. It also reads paths, which a payload may hold without offering them.
func Read(ctx context.Context, reader queues.Reader, described queues.Description, paths []string) (*Queue, error) {
	var failed, live []string
	err := reader.List(ctx, func(ref queues.Ref) {
		if ref.Place == dossier.InFailureQueue {
			failed = append(failed, ref.ID)
		} else {
			live = append(live, ref.ID)
		}
	})
	if err != nil {
		return nil, err
	}
	q := &Queue{Failed: len(failed), Live: len(live)}
	ids := slices.Concat(pickEvenly(failed, MaxFailed), pickEvenly(live, maxLive))
	err = reader.Load(ctx, ids, func(row *queues.Row, original queues.Original) error {
		m := copyMessage(row, original, paths)
		if described.Clues != nil {
			m.Clues = described.Clues(row, original)
		}
		q.Messages = append(q.Messages, m)
		return nil
	})
	return q, err
}

// pickEvenly picks up to n ids, evenly from first to last.
func pickEvenly(ids []string, n int) []string {
	if len(ids) <= n {
		return ids
	}
	picked := make([]string, n)
	for i := range picked {
		picked[i] = ids[i*(len(ids)-1)/(n-1)]
	}
	return picked
}

// copyMessage keeps what is needed of a row, whose payload is valid only during the visit.
func copyMessage(row *queues.Row, original queues.Original, paths []string) *Message {
	m := &Message{Row: *row, Values: map[string]string{}}
	m.Payload = nil
	m.Errors = nil
	m.LacksErrors = (&dossier.Message{Tries: row.Tries, Errors: row.Errors}).LacksErrors()
	for _, cell := range original {
		m.Columns = append(m.Columns, cell.Name)
	}
	payload := row.Payload
	if payload == nil {
		return m
	}
	for path, value := range payload.Fields() {
		if value != "" && dossier.Storable(value) {
			path = strings.Clone(path)
			m.Paths = append(m.Paths, path)
			m.Values[path] = value
		}
		if len(m.Paths) == maxFields {
			break
		}
	}
	for _, path := range paths {
		m.Values[path], _ = payload.Field(queues.FirstItem(payload, path))
	}
	m.HasCommand = payload.Command() != nil
	return m
}

// Shift is how much later than its stamp a row's date is when it is read in zone, to the quarter hour.
func (m *Message) Shift(zone *time.Location) time.Duration {
	early, late := sqldb.Readings(m.Written, zone)
	if early.Sub(m.Stamped).Round(15*time.Minute) == 0 {
		return 0
	}
	return late.Sub(m.Stamped).Round(15 * time.Minute)
}

// Group gathers messages by name, in order of first appearance. It leaves out those whose name is "".
func Group(messages []*Message, nameOf func(*Message) string) (names []string, groups map[string][]*Message) {
	groups = map[string][]*Message{}
	for _, m := range messages {
		name := nameOf(m)
		if name == "" {
			continue
		}
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], m)
	}
	return names, groups
}

// Readable leaves out the messages that could not be decoded.
func Readable(messages []*Message) []*Message {
	return slices.DeleteFunc(slices.Clone(messages), func(m *Message) bool { return m.Undecodable != "" })
}

// Origins lists the live queues from which messages came.
func Origins(messages []*Message) []string {
	names, _ := Group(messages, func(m *Message) string { return m.Origin })
	return names
}
