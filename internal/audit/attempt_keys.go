package audit

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/sqldb"
)

// EachAttemptOn visits the attempts of some flows on some keys. Those of one key come oldest first.
// The key "" stands for the dossiers that are named by their row.
func (r *Reader) EachAttemptOn(ctx context.Context, flows, keys []string, visit func(*Attempt)) error {
	if err := r.Ready(ctx); err != nil {
		return unlessNotMigrated(err)
	}
	for chunk := range slices.Chunk(keys, sqldb.ListSize) {
		query := attemptQuery{
			condition: `a.key = ANY(@keys) AND a.flow = ANY(@flows)`,
			args:      pgx.NamedArgs{"keys": chunk, "flows": flows},
			intent:    "a.intent",
		}
		if err := r.attempts(ctx, query, visit); err != nil {
			return err
		}
	}
	return nil
}
