package redisqueue

import (
	"context"

	"github.com/reprise/reprise/internal/queues"
)

// HasTail implements queues.TailLister. Only failed messages that are all in a table can have one.
func (r *Reader) HasTail(ctx context.Context) (bool, error) {
	tables, canList := r.SQL.(queues.TailLister)
	if !canList || len(r.Failed) > 0 {
		return false, nil
	}
	return tables.HasTail(ctx)
}

// ListTail implements queues.TailLister.
func (r *Reader) ListTail(ctx context.Context, from int64, also []string, visit func(queues.Ref)) error {
	tables, canList := r.SQL.(queues.TailLister)
	if !canList {
		return r.List(ctx, visit)
	}
	return r.inOrder(
		func(store Store) error { return store.List(ctx, false, visit) },
		func() error { return tables.ListTail(ctx, from, also, visit) })
}
