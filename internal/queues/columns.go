package queues

import "context"

// Columnar is a Reader that can name the cells of a failed message's Original without having one.
type Columnar interface {
	Columns(ctx context.Context) ([]string, error)
}
