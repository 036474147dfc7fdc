package audit

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// NeedsRecovery reports whether a run that is no longer alive has left open attempts in these flows.
func (r *Reader) NeedsRecovery(ctx context.Context, flows []string) (bool, error) {
	var found bool
	err := r.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM reprise.attempts
		WHERE outcome IS NULL AND flow = ANY($1) AND holder NOT IN `+liveRuns+`)`, flows).Scan(&found)
	return found, r.Explain(err)
}

// Adopt takes over the open attempts, in these flows, of runs whose lock is free. From then on their
// first holder cannot mark a send, should it turn out to be alive.
func (r *Run) Adopt(ctx context.Context, flows []string) ([]*Attempt, error) {
	err := r.writeInTurn(ctx, func(tx pgx.Tx) ([]Entry, error) {
		_, err := tx.Exec(ctx, `UPDATE reprise.attempts SET holder = $1
			WHERE outcome IS NULL AND flow = ANY($2) AND holder NOT IN `+liveRuns, int32(r.ID), flows)
		return nil, err
	})
	if err != nil {
		return nil, err
	}
	return r.journal.collect(ctx, `a.holder = @run AND a.outcome IS NULL`, pgx.NamedArgs{"run": int32(r.ID)})
}
