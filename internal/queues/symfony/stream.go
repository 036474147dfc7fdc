package symfony

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/redisqueue"
)

// stream is a Redis transport, as a redisqueue.Store. Its messages are the entries that its group has not been
// given yet, those that a worker has not acknowledged, and the delayed ones in a sorted set beside it. The other
// entries have been handled.
type stream struct {
	server      *redisqueue.Server
	name, group string
	// serialized means that phpredis wraps each entry in a PHP string.
	serialized bool
	// prefix starts the ids of its messages.
	prefix string
	// failed is true of a failure transport.
	failed bool
}

// delayedID starts the rest of a delayed message's id.
const delayedID = "delayed-"

func (s *stream) key() redisqueue.Key { return redisqueue.Key{Name: s.name, Type: redisqueue.Stream} }

func (s *stream) delayedKey() redisqueue.Key {
	return redisqueue.Key{Name: s.name + "__queue", Type: redisqueue.SortedSet}
}

func (s *stream) same(other *stream) bool { return s.name == other.name && s.server.Same(other.server) }

// Prefix implements redisqueue.Store.
func (s *stream) Prefix() string { return s.prefix }

// delivery is the hold that a worker has on an entry.
type delivery struct {
	count int
	since time.Time
}

// progress is how far the group has come.
type progress struct {
	lastDelivered string
	pending       map[string]delivery
}

// readProgress refuses a stream or a group that does not exist, which would pass for an empty queue.
func (s *stream) readProgress(ctx context.Context) (progress, error) {
	if err := s.checkGroup(ctx); err != nil {
		return progress{}, err
	}
	replies, err := s.server.Together(ctx, []redisqueue.Command{
		{"XINFO", "GROUPS", s.name},
		{"XPENDING", s.name, s.group, "-", "+", redisqueue.MaxLive + 1},
	})
	if err != nil {
		return progress{}, err
	}
	p := progress{lastDelivered: lastDelivered(replies[0])[s.group], pending: map[string]delivery{}}
	entries, _ := redis.Values(replies[1], nil)
	if len(entries) > redisqueue.MaxLive {
		return p, s.server.Errorf("stream %q is too long to see: workers hold more than %d of its entries",
			s.name, redisqueue.MaxLive)
	}
	for _, entry := range entries {
		var id string
		var idleMilliseconds, count int
		fields, _ := redis.Values(entry, nil)
		if _, err := redis.Scan(fields, &id, nil, &idleMilliseconds, &count); err != nil {
			return p, err
		}
		p.pending[id] = delivery{count, time.Now().Add(-time.Duration(idleMilliseconds) * time.Millisecond).UTC()}
	}
	return p, nil
}

func (s *stream) checkGroup(ctx context.Context) error {
	const fix = `check the DSN's path and dbindex, and run "messenger:setup-transports"`
	exists, err := redis.Bool(s.server.Do(ctx, "EXISTS", s.name))
	if err != nil {
		return err
	}
	if !exists {
		return s.server.Errorf("it has no stream %q; "+fix, s.name)
	}
	groups, err := s.server.Do(ctx, "XINFO", "GROUPS", s.name)
	if err == nil && lastDelivered(groups)[s.group] == "" {
		return s.server.Errorf("stream %q has no group %q; "+fix, s.name, s.group)
	}
	return err
}

// lastDelivered reads the reply to XINFO GROUPS, by group.
func lastDelivered(reply any) map[string]string {
	ids := map[string]string{}
	groups, _ := redis.Values(reply, nil)
	for _, group := range groups {
		values, _ := redis.Values(group, nil)
		properties := redisqueue.Properties(values)
		ids[properties["name"]] = properties["last-delivered-id"]
	}
	return ids
}

// entryID is a stream's id: milliseconds, then a counter.
type entryID [2]uint64

func parseEntryID(text string) (entryID, bool) {
	first, second, _ := strings.Cut(text, "-")
	milliseconds, firstErr := strconv.ParseUint(first, 10, 64)
	counter, secondErr := strconv.ParseUint(second, 10, 64)
	return entryID{milliseconds, counter}, firstErr == nil && secondErr == nil
}

// holds reports whether an entry is still a message.
func (p progress) holds(id string) bool {
	own, valid := parseEntryID(id)
	last, _ := parseEntryID(p.lastDelivered)
	_, pending := p.pending[id]
	return valid && (pending || slices.Compare(own[:], last[:]) > 0)
}

// place is that of a message that no worker holds.
func (s *stream) place() dossier.Place {
	if s.failed {
		return dossier.InFailureQueue
	}
	return dossier.InLiveQueue
}

// entryMessage keeps the count of deliveries with the bytes, so that a change can tell that a worker has taken it since.
func (s *stream) entryMessage(id string, content []byte, held delivery) redisqueue.Message {
	m := redisqueue.NewMessage(s.prefix+id, s.place(),
		redisqueue.Text("id", id),
		redisqueue.Text("deliveries", strconv.Itoa(held.count)),
		queues.Cell{Name: "message", Value: content})
	if held.count > 0 {
		m.Place = dossier.WithWorker
		if s.failed {
			m.HeldSince = held.since
		}
	}
	return m
}

// showEntries visits the reply to an XRANGE, and returns the last id in it, or "".
func (s *stream) showEntries(reply any, p progress, visit func(redisqueue.Message) error) (last string, err error) {
	entries, _ := redis.Values(reply, nil)
	for _, entry := range entries {
		var fields []any
		parts, _ := redis.Values(entry, nil)
		if _, err := redis.Scan(parts, &last, &fields); err != nil {
			return "", err
		}
		content := []byte(redisqueue.Properties(fields)["message"])
		if err := visit(s.entryMessage(last, content, p.pending[last])); err != nil {
			return "", err
		}
	}
	return last, nil
}

func (s *stream) readDelayed(ctx context.Context, visit func(redisqueue.Message) error) error {
	return s.server.EachMember(ctx, s.delayedKey().Name, func(content []byte, due float64) error {
		return visit(redisqueue.NewMessage(s.prefix+delayedID+redisqueue.Digest(content), s.place(),
			redisqueue.Text("due", strconv.FormatFloat(due, 'f', -1, 64)),
			queues.Cell{Name: "message", Value: content}))
	})
}

func (s *stream) readByID(ctx context.Context, ids []string, p progress, visit func(redisqueue.Message) error) error {
	for page := range slices.Chunk(ids, redisqueue.PageSize) {
		var commands []redisqueue.Command
		for _, id := range page {
			commands = append(commands, redisqueue.Command{"XRANGE", s.name, id, id})
		}
		replies, err := s.server.Pipeline(ctx, commands)
		if err != nil {
			return err
		}
		for _, reply := range replies {
			if _, err := s.showEntries(reply, p, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// Read implements redisqueue.Store. A stream can be read in pages, since ids only grow. Messages move between it
// and the delayed set both ways, so that set is read before and after.
func (s *stream) Read(ctx context.Context, visit func(redisqueue.Message) error) error {
	if err := s.readDelayed(ctx, visit); err != nil {
		return err
	}
	p, err := s.readProgress(ctx)
	if err != nil {
		return err
	}
	var held []string
	for id := range p.pending {
		held = append(held, id)
	}
	if err := s.readByID(ctx, held, p, visit); err != nil {
		return err
	}
	for after := p.lastDelivered; after != ""; {
		page, err := s.server.Do(ctx, "XRANGE", s.name, "("+after, "+", "COUNT", redisqueue.PageSize)
		if err != nil {
			return err
		}
		after, err = s.showEntries(page, p, visit)
		if err != nil {
			return err
		}
	}
	return s.readDelayed(ctx, visit)
}

// List implements redisqueue.Store. Redis gives no id of a waiting entry without its content.
func (s *stream) List(ctx context.Context, liveOnly bool, visit func(queues.Ref)) error {
	if !liveOnly || !s.failed {
		return redisqueue.ListByReading(ctx, s, visit)
	}
	p, err := s.readProgress(ctx)
	for id := range p.pending {
		visit(queues.Ref{ID: s.prefix + id, Place: dossier.WithWorker})
	}
	return err
}

// Load implements redisqueue.Store.
func (s *stream) Load(ctx context.Context, ids []string, visit func(redisqueue.Message) error) error {
	p, err := s.readProgress(ctx)
	if err != nil {
		return err
	}
	var entries, delayed []string
	for _, id := range ids {
		switch rest := strings.TrimPrefix(id, s.prefix); {
		case strings.HasPrefix(rest, delayedID):
			delayed = append(delayed, id)
		case p.holds(rest):
			entries = append(entries, rest)
		}
	}
	if err := s.readByID(ctx, entries, p, visit); err != nil || len(delayed) == 0 {
		return err
	}
	return s.readDelayed(ctx, redisqueue.Among(delayed, visit))
}
