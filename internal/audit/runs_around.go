package audit

import "context"

// RunsAround lists a run with the 25 before it and the 25 after, oldest first.
func (r *Reader) RunsAround(ctx context.Context, id RunID) ([]RunInfo, error) {
	return r.runs(ctx, `id BETWEEN $1::bigint - 25 AND $1::bigint + 25`, int(id))
}
