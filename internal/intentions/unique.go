package intentions

import (
	"context"

	"github.com/reprise/reprise/internal/sqldb"
)

// KeysAreUnique reports whether an index lets the table hold at most one row for each key, in all scopes together.
// It is false of a query or a view, where nothing says so.
func (r *Reader) KeysAreUnique(ctx context.Context) (bool, error) {
	if known := r.uniqueKeys.Load(); known != nil {
		return *known, nil
	}
	s, err := r.describe(ctx)
	if err != nil || r.flow.Intentions.Table == "" {
		return false, err
	}
	unique, err := sqldb.IsUnique(ctx, r.db, r.flow.Intentions.Table, s.columns["key"].Name)
	if err != nil {
		return false, s.explain(err)
	}
	r.uniqueKeys.Store(&unique)
	return unique, nil
}
