package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// attemptQuery selects attempts. In its SQL, "a" is the attempt and "r" its run.
type attemptQuery struct {
	condition string
	args      pgx.NamedArgs
	// intent is the SQL for the part of the intent that the caller needs.
	intent string
}

// attempts reads the attempts that a query selects, oldest first.
func (r *Reader) attempts(ctx context.Context, query attemptQuery, visit func(*Attempt)) error {
	rows, _ := r.pool.Query(ctx, `
		SELECT a.id, a.run, a.holder, a.flow, a.scope, a.key, a.row_name, `+query.intent+`, coalesce(a.outcome, ''),
		       coalesce(a.result, '{}'), r.author, r.reason, a.claimed_at, a.sent_at, a.settled_at, a.unfinished
		FROM reprise.attempts a JOIN reprise.runs r ON r.id = a.run
		WHERE `+query.condition+` ORDER BY a.id`, query.args)
	defer rows.Close()
	for rows.Next() {
		a := &Attempt{}
		err := rows.Scan(&a.Number, (*int32)(&a.Run), (*int32)(&a.Holder), &a.Flow, &a.Scope, &a.Key, &a.Row, &a.Intent,
			&a.Outcome, &a.Result, &a.Author, &a.Reason, &a.ClaimedAt, &a.SentAt, &a.SettledAt, &a.Unfinished)
		if err != nil {
			return err
		}
		if decision := a.Intent.Decision; decision != nil {
			// The decisions of one file share a run, and each can have a reason of its own.
			a.Reason = cmp.Or(decision.Reason, a.Reason)
		}
		visit(a)
	}
	return r.Explain(rows.Err())
}

// collect reads whole attempts.
func (r *Reader) collect(ctx context.Context, condition string, args pgx.NamedArgs) ([]*Attempt, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, err
	}
	var all []*Attempt
	query := attemptQuery{condition: condition, args: args, intent: "a.intent"}
	err := r.attempts(ctx, query, func(a *Attempt) { all = append(all, a) })
	if err != nil {
		return nil, err
	}
	details := map[string]*string{}
	for _, a := range all {
		if a.Result.DetailHash != "" {
			details[a.Result.DetailHash] = &a.Result.Detail
		}
	}
	return all, r.restoreDetails(ctx, details)
}

// AttemptsOf lists a run's attempts.
func (r *Reader) AttemptsOf(ctx context.Context, run RunID) ([]*Attempt, error) {
	return r.collect(ctx, `a.run = @run`, pgx.NamedArgs{"run": int32(run)})
}

// WorstAttemptsOf lists up to limit of a run's attempts, those that did not succeed first.
func (r *Reader) WorstAttemptsOf(ctx context.Context, run RunID, limit int) ([]*Attempt, error) {
	attempts, err := r.collect(ctx, `a.id IN (SELECT id FROM reprise.attempts WHERE run = @run
		ORDER BY outcome IS NOT DISTINCT FROM 'succeeded', id LIMIT @limit)`, pgx.NamedArgs{"run": int32(run), "limit": limit})
	succeeded := func(a *Attempt) bool { return a.Outcome == dossier.OutcomeSucceeded }
	others := slices.DeleteFunc(slices.Clone(attempts), succeeded)
	return append(others, slices.DeleteFunc(attempts, func(a *Attempt) bool { return !succeeded(a) })...), err
}

// AttemptsOn lists the attempts on one dossier.
func (r *Reader) AttemptsOn(ctx context.Context, id dossier.ID) ([]*Attempt, error) {
	return r.collect(ctx, `(a.key, a.flow, a.scope, a.row_name) = (@key, @flow, @scope, @row)`,
		pgx.NamedArgs{"key": id.Key, "flow": id.Flow, "scope": id.Scope, "row": id.Row})
}

// Unsettled lists every open attempt.
func (r *Reader) Unsettled(ctx context.Context) ([]*Attempt, error) {
	return r.collect(ctx, `a.outcome IS NULL`, nil)
}

// FlowNames lists the flows that have attempts.
func (r *Reader) FlowNames(ctx context.Context) ([]string, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	rows, _ := r.pool.Query(ctx, `SELECT DISTINCT flow FROM reprise.attempts ORDER BY flow`)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return names, r.Explain(err)
}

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
