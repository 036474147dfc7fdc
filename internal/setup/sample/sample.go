// Package sample reads a bounded, even sample of a queue's messages.
package sample

import (
	"cmp"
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

const symfonyStamps = `stamp:Symfony\Component\Messenger\Stamp\`

// Queue is how many messages a queue holds, and some of them.
type Queue struct {
	Failed, Live int
	Messages     []*Message
}

// Message is a row with its scalars in place of its payload.
type Message struct {
	queues.Row
	// Paths lists the keys of Values that the payload offers, shallowest first.
	Paths  []string
	Values map[string]string
	// Columns names those of the row.
	Columns []string
	// Origin is the Symfony transport or the Laravel connection on which it failed, or "".
	Origin string
	// HasCommand says that it can be the body of an HTTP request.
	HasCommand bool
	// Written is the date of a failed Symfony row, which carries no zone, read as UTC. Stamped is the same
	// moment with its zone, from the row's stamp. Both are zero for any other row.
	Written, Stamped time.Time
}

// Failed reports whether the message is in the failure queue.
func (m *Message) Failed() bool { return m.Place == dossier.InFailureQueue }

// Read samples a queue. It also reads paths, which a payload may hold without offering them.
func Read(ctx context.Context, reader queues.Reader, paths []string) (*Queue, error) {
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
	return q, reader.Load(ctx, slices.Concat(spread(failed, MaxFailed), spread(live, maxLive)), func(row *queues.Row, original queues.Original) error {
		q.Messages = append(q.Messages, keep(row, original, paths))
		return nil
	})
}

// spread picks up to n ids, evenly from first to last.
func spread(ids []string, n int) []string {
	if len(ids) <= n {
		return ids
	}
	picked := make([]string, n)
	for i := range picked {
		picked[i] = ids[i*(len(ids)-1)/(n-1)]
	}
	return picked
}

func keep(row *queues.Row, original queues.Original, paths []string) *Message {
	m := &Message{Row: *row, Values: map[string]string{}, Origin: string(original.Get("connection"))}
	m.Payload = nil
	m.Errors = nil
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
	field := func(path string) string {
		value, _ := payload.Field(path)
		return value
	}
	for _, path := range paths {
		m.Values[path] = field(path)
	}
	m.HasCommand = payload.Command() != nil
	m.Origin = cmp.Or(field(symfonyStamps+"SentToFailureTransportStamp.originalReceiverName"), m.Origin)
	if stamped := redelivered(field); m.Failed() && !stamped.IsZero() {
		if written, err := time.Parse(time.DateTime, string(original.Get("created_at"))); err == nil {
			m.Written = written
			m.Stamped = stamped
		}
	}
	return m
}

// redelivered reads the date of Symfony's last RedeliveryStamp, as either serializer writes it.
func redelivered(field func(string) string) time.Time {
	const path = symfonyStamps + "RedeliveryStamp.redeliveredAt"
	if at, err := time.Parse(time.RFC3339, field(path)); err == nil {
		return at
	}
	date := field(path + ".date")
	name := field(path + ".timezone")
	if at, err := time.Parse(time.DateTime+"Z07:00", date+name); err == nil {
		return at
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" {
		return time.Time{}
	}
	at, _ := time.ParseInLocation(time.DateTime, date, zone)
	return at
}

// Shift is how much later than its stamp a Symfony row's date is when it is read in zone, to the quarter hour.
func (m *Message) Shift(zone *time.Location) time.Duration {
	early, late := sqldb.Readings(m.Written, zone)
	if shift := early.Sub(m.Stamped).Round(15 * time.Minute); shift == 0 {
		return 0
	}
	return late.Sub(m.Stamped).Round(15 * time.Minute)
}

// Group gathers messages by what of says of each, in order of first appearance. It leaves out those of which it says "".
func Group(messages []*Message, of func(*Message) string) (names []string, groups map[string][]*Message) {
	groups = map[string][]*Message{}
	for _, m := range messages {
		name := of(m)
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
