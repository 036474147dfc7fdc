package redisqueue

import (
	"context"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/queues"
)

// A reading that takes longer than slowReading is followed by a rest, so that following a
// replay does not keep Redis busy with a long queue.
const (
	slowReading = 50 * time.Millisecond
	restFactor  = 2
)

// WholeStore is a Store of live jobs that Redis cannot find by id: every call reads them all.
type WholeStore struct {
	// IDPrefix starts the ids that ReadAll gives.
	IDPrefix string
	// ReadAll is never called concurrently.
	ReadAll func(ctx context.Context) ([]Message, error)

	mutex     sync.Mutex
	restUntil time.Time
}

// Prefix implements Store.
func (w *WholeStore) Prefix() string { return w.IDPrefix }

func (w *WholeStore) readAll(ctx context.Context) ([]Message, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	select {
	case <-time.After(time.Until(w.restUntil)):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	started := time.Now()
	messages, err := w.ReadAll(ctx)
	if took := time.Since(started); err == nil && took > slowReading {
		w.restUntil = time.Now().Add(min(restFactor*took, time.Second))
	}
	return messages, err
}

// Read implements Store.
func (w *WholeStore) Read(ctx context.Context, visit func(Message) error) error {
	messages, err := w.readAll(ctx)
	if err != nil {
		return err
	}
	for _, m := range messages {
		if err := visit(m); err != nil {
			return err
		}
	}
	return nil
}

// List implements Store. All of its messages are live.
func (w *WholeStore) List(ctx context.Context, _ bool, visit func(queues.Ref)) error {
	return ListByReading(ctx, w, visit)
}

// Load implements Store.
func (w *WholeStore) Load(ctx context.Context, ids []string, visit func(Message) error) error {
	return w.Read(ctx, Among(ids, visit))
}

// ListByReading lists a store whose ids come only with the payloads.
func ListByReading(ctx context.Context, store Store, visit func(queues.Ref)) error {
	return store.Read(ctx, func(m Message) error {
		visit(m.Ref)
		return nil
	})
}

// Among gives a visitor that passes on only the messages with these ids.
func Among(ids []string, visit func(Message) error) func(Message) error {
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	return func(m Message) error {
		if !wanted[m.ID] {
			return nil
		}
		return visit(m)
	}
}
