package redisqueue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
)

// RowCell is the cell in which an Original from Redis keeps its Ref.ID. No SQL row has it.
const RowCell = "redis_row"

// Message is a message as Redis holds it.
type Message struct {
	queues.Ref
	Original queues.Original
	// HeldSince is set for a failed message that a worker has taken.
	HeldSince time.Time
}

// NewMessage builds a message from the cells that an adapter wants archived.
func NewMessage(id string, place dossier.Place, cells ...queues.Cell) Message {
	original := append(queues.Original{Text(RowCell, id)}, cells...)
	return Message{Ref: queues.Ref{ID: id, Place: place}, Original: original}
}

// Text is a cell that holds a string.
func Text(name, value string) queues.Cell { return queues.Cell{Name: name, Value: []byte(value)} }

// Digest names a value that has no id of its own, or whose id cannot be trusted.
func Digest(value []byte) string {
	sum := sha256.Sum256(value)
	return hex.EncodeToString(sum[:10])
}

// Store is a part of a queue that is in Redis. Its methods may show a message twice.
type Store interface {
	// Prefix starts the id of each of its messages.
	Prefix() string
	// Read shows every message.
	Read(ctx context.Context, visit func(Message) error) error
	// List names every message, or only those that are not failed.
	List(ctx context.Context, liveOnly bool, visit func(queues.Ref)) error
	// Load shows the messages, among ids, that still exist.
	Load(ctx context.Context, ids []string, visit func(Message) error) error
}

// Reader is a queues.Reader over stores in Redis and, for some frameworks, tables.
//
// It reads Live, then SQL, then Failed. Workers record a failure before they drop the live message, or a
// moment after, so a message that fails meanwhile is met again rather than missed.
type Reader struct {
	Label        string
	Live, Failed []Store
	// SQL is nil when no part of the queue is in a table.
	SQL queues.Reader
	// NewDecoder is called once for each stream of messages from Redis.
	NewDecoder func() queues.Decoder
}

// Name implements queues.Reader.
func (r *Reader) Name() string { return r.Label }

// inOrder calls one function for each store and the other for the tables, in the order that Reader explains.
func (r *Reader) inOrder(inStore func(Store) error, inSQL func() error) error {
	for _, store := range r.Live {
		if err := inStore(store); err != nil {
			return err
		}
	}
	if r.SQL != nil {
		if err := inSQL(); err != nil {
			return err
		}
	}
	for _, store := range r.Failed {
		if err := inStore(store); err != nil {
			return err
		}
	}
	return nil
}

// decoding gives a visitor that decodes each message once.
func (r *Reader) decoding(visit func(*queues.Row, queues.Original) error) func(Message) error {
	decode := r.NewDecoder()
	seen := map[string]bool{}
	return func(m Message) error {
		if seen[m.ID] {
			return nil
		}
		seen[m.ID] = true
		row := &queues.Row{Ref: m.Ref, HeldSince: m.HeldSince}
		if err := decode.Fill(row, m.Original); err != nil {
			return err
		}
		return visit(row, m.Original)
	}
}

// Scan implements queues.Reader.
func (r *Reader) Scan(ctx context.Context, visit func(*queues.Row) error) error {
	show := r.decoding(func(row *queues.Row, _ queues.Original) error { return visit(row) })
	return r.inOrder(
		func(store Store) error { return store.Read(ctx, show) },
		func() error { return r.SQL.Scan(ctx, visit) })
}

// List implements queues.Reader.
func (r *Reader) List(ctx context.Context, visit func(queues.Ref)) error {
	show := once(visit)
	return r.inOrder(
		func(store Store) error { return store.List(ctx, false, show) },
		func() error { return r.SQL.List(ctx, visit) })
}

// ListLive implements queues.Reader.
func (r *Reader) ListLive(ctx context.Context, visit func(queues.Ref)) error {
	show := once(visit)
	return r.inOrder(
		func(store Store) error { return store.List(ctx, true, show) },
		func() error { return r.SQL.ListLive(ctx, visit) })
}

func once(visit func(queues.Ref)) func(queues.Ref) {
	seen := map[string]bool{}
	return func(ref queues.Ref) {
		if !seen[ref.ID] {
			seen[ref.ID] = true
			visit(ref)
		}
	}
}

// Load implements queues.Reader. With no ids it checks that the queue can be read, as a table's Load does.
func (r *Reader) Load(ctx context.Context, ids []string, visit func(*queues.Row, queues.Original) error) error {
	if len(ids) == 0 {
		return r.ListLive(ctx, func(queues.Ref) {})
	}
	stores := slices.Concat(r.Live, r.Failed)
	byStore := map[Store][]string{}
	var inTables []string
	for _, id := range ids {
		owner := slices.IndexFunc(stores, func(store Store) bool { return strings.HasPrefix(id, store.Prefix()) })
		if owner < 0 {
			inTables = append(inTables, id)
			continue
		}
		byStore[stores[owner]] = append(byStore[stores[owner]], id)
	}
	show := r.decoding(visit)
	loadStore := func(store Store) error {
		if len(byStore[store]) == 0 {
			return nil
		}
		return store.Load(ctx, byStore[store], show)
	}
	return r.inOrder(loadStore, func() error { return r.SQL.Load(ctx, inTables, visit) })
}

// Decode implements queues.Reader.
func (r *Reader) Decode(original queues.Original) (*queues.Row, error) {
	switch {
	case InRedis(original):
		row := &queues.Row{Ref: queues.Ref{ID: string(original.Get(RowCell)), Place: dossier.InFailureQueue}}
		return row, r.NewDecoder().Fill(row, original)
	case r.SQL != nil:
		return r.SQL.Decode(original)
	}
	return nil, fmt.Errorf("the archived message is not one of %s; was the queue's configuration changed?", r.Label)
}

// InRedis reports whether a message came from a Store, and not from a table.
func InRedis(original queues.Original) bool { return original.Get(RowCell) != nil }
