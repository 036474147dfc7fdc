package replicas

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
)

// Sweep is how a flow's latest scheduled sweep ended.
type Sweep struct {
	// Since is its age by the database's clock, and nil if there has been none.
	Since *time.Duration
	// Findings is from the latest sweep that worked.
	Findings int
	// Error is why it failed, or "".
	Error string
}

// LastSweep reads how a flow's latest scheduled sweep ended. Before the journal has the columns, there has been none.
func (r Reader) LastSweep(ctx context.Context, flow string) (Sweep, error) {
	rows, err := r.journal.Query(ctx, `
		SELECT clock_timestamp() - (pass ->> 'swept_at')::timestamptz,
		       coalesce((pass ->> 'sweep_findings')::integer, 0), coalesce(pass ->> 'sweep_error', '')
		FROM (SELECT to_jsonb(p) FROM reprise.passes p WHERE flow = $1) found(pass)`, flow)
	if err != nil {
		return Sweep{}, err
	}
	sweep, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Sweep])
	if errors.Is(err, pgx.ErrNoRows) {
		return Sweep{}, nil
	}
	return sweep, r.journal.Explain(err)
}

// EndSweep notes the end of a scheduled sweep. One that failed leaves the earlier findings standing.
func (s Store) EndSweep(ctx context.Context, flow string, findings int, failure error) error {
	text := ""
	if failure != nil {
		text = dossier.CleanError(failure.Error())
	}
	_, err := s.journal.Pool().Exec(ctx, `
		INSERT INTO reprise.passes AS p (flow, swept_at, sweep_findings, sweep_error) VALUES ($1, now(), $2, $3)
		ON CONFLICT (flow) DO UPDATE SET swept_at = excluded.swept_at, sweep_error = excluded.sweep_error,
		    sweep_findings = greatest(excluded.sweep_findings, CASE WHEN excluded.sweep_error <> '' THEN p.sweep_findings END)`,
		flow, findings, text)
	return s.journal.Explain(err)
}
