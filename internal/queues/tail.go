package queues

import "context"

// TailLister is a Reader that may be able to list what is new without going through its old failed messages.
type TailLister interface {
	// HasTail reports whether each failure adds a message whose id is a number from a counter.
	HasTail(ctx context.Context) (bool, error)
	// ListTail is List, less the failed messages whose id is below from and is not among also.
	// It may name a message twice; the later place is the newer.
	ListTail(ctx context.Context, from int64, also []string, visit func(Ref)) error
}
