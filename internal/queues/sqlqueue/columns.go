package sqlqueue

import "context"

// Columns implements queues.Columnar.
func (r *Reader) Columns(ctx context.Context) ([]string, error) {
	columns, err := r.Failed.describe(ctx, r.DB)
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names, err
}
