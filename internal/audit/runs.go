package audit

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// RunInfo is a run as the journal shows it.
type RunInfo struct {
	ID RunID `json:"run"`
	Actor
	Role       string     `json:"role"`
	Host       string     `json:"host"`
	StartedAt  time.Time  `json:"started_at"`
	FinishedAt *time.Time `json:"finished_at"`
	// Status is "running", "finished", "stopped", or "died" for one that never finished.
	Status    string  `json:"status"`
	Attempts  int     `json:"attempts"`
	Unsettled int     `json:"unsettled"`
	Report    *Report `json:"report"`
	// Deeds says what its successful attempts did.
	Deeds []Deed `json:"-"`
}

// liveRuns lists the runs whose lock is held.
var liveRuns = fmt.Sprintf(`(SELECT objid::bigint FROM pg_locks
	WHERE locktype = 'advisory' AND granted AND classid = %d AND objsubid = 2
	AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`, lockSpace)

// Runs lists the latest runs, and every run that is alive or has unsettled attempts, oldest first.
func (r *Reader) Runs(ctx context.Context, latest int) ([]RunInfo, error) {
	return r.runs(ctx, `id IN (SELECT id FROM reprise.runs ORDER BY id DESC LIMIT $1) OR id IN `+liveRuns+
		` OR id IN (SELECT run FROM reprise.attempts WHERE outcome IS NULL)`, latest)
}

// RunsAround lists a run with the 25 before it and the 25 after, oldest first.
func (r *Reader) RunsAround(ctx context.Context, id RunID) ([]RunInfo, error) {
	return r.runs(ctx, `id BETWEEN $1::bigint - 25 AND $1::bigint + 25`, int(id))
}

// Run reads one run.
func (r *Reader) Run(ctx context.Context, id RunID) (RunInfo, error) {
	found, err := r.runs(ctx, `id = $1`, int(id))
	if err != nil {
		return RunInfo{}, err
	}
	if len(found) == 0 {
		return RunInfo{}, fmt.Errorf(`there is no run %s; "reprise runs" lists them`, id)
	}
	return found[0], nil
}

// runs reads the runs that meet a condition, in which $1 is number.
func (r *Reader) runs(ctx context.Context, condition string, number int) ([]RunInfo, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, err
	}
	rows, _ := r.pool.Query(ctx, `
		SELECT id, command, author, reason, role, host, started_at, finished_at, report,
		       CASE WHEN report ? 'stopped' THEN 'stopped' WHEN finished_at IS NOT NULL THEN 'finished'
		            WHEN id IN `+liveRuns+` THEN 'running' ELSE 'died' END,
		       (SELECT count(*) FROM reprise.attempts WHERE run = runs.id),
		       (SELECT count(*) FROM reprise.attempts WHERE run = runs.id AND outcome IS NULL)
		FROM reprise.runs WHERE `+condition+` ORDER BY id`, number)
	runs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (RunInfo, error) {
		var run RunInfo
		err := row.Scan((*int32)(&run.ID), &run.Command, &run.Author, &run.Reason, &run.Role, &run.Host,
			&run.StartedAt, &run.FinishedAt, &run.Report, &run.Status, &run.Attempts, &run.Unsettled)
		return run, err
	})
	if err != nil {
		return nil, r.Explain(err)
	}
	return runs, r.addDeeds(ctx, runs)
}
