package replicas

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
)

// Pass is where a flow's scheduled reconciliation stands. Ages are by the database's clock, and nil means never.
type Pass struct {
	SinceEnded     *time.Duration
	SinceCompleted *time.Duration
	// Error is why the latest scheduled pass failed, or "".
	Error string
}

// LastPass reads where a flow stands.
func (r Reader) LastPass(ctx context.Context, flow string) (Pass, error) {
	rows, err := r.journal.Query(ctx, `
		SELECT clock_timestamp() - ended_at, clock_timestamp() - completed_at, error
		FROM reprise.passes WHERE flow = $1`, flow)
	if err != nil {
		return Pass{}, err
	}
	pass, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Pass])
	if errors.Is(err, pgx.ErrNoRows) {
		return Pass{}, nil
	}
	return pass, r.journal.Explain(err)
}

// EndPass notes the end of a scheduled pass, and its failure if it had one.
func (s Store) EndPass(ctx context.Context, flow string, failure error) error {
	text := ""
	if failure != nil {
		text = dossier.CleanError(failure.Error())
	}
	_, err := s.journal.Pool().Exec(ctx, `
		INSERT INTO reprise.passes AS p (flow, ended_at, error, completed_at)
		VALUES ($1, now(), $2, CASE WHEN $2 = '' THEN now() END)
		ON CONFLICT (flow) DO UPDATE
		SET ended_at = excluded.ended_at, error = excluded.error,
		    completed_at = coalesce(excluded.completed_at, p.completed_at)`, flow, text)
	return s.journal.Explain(err)
}

// CompletePass notes that a whole flow was reconciled outside the schedule.
func (s Store) CompletePass(ctx context.Context, flow string) error {
	_, err := s.journal.Pool().Exec(ctx, `
		INSERT INTO reprise.passes (flow, completed_at) VALUES ($1, now())
		ON CONFLICT (flow) DO UPDATE SET completed_at = excluded.completed_at`, flow)
	return s.journal.Explain(err)
}
