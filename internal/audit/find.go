package audit

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
)

// This file finds dossiers by what their attempts have recorded.

// Unfinished lists the dossiers of a flow that the journal alone keeps open.
func (r *Reader) Unfinished(ctx context.Context, flow string) ([]dossier.ID, error) {
	return r.ids(ctx, flow, "", `(unfinished OR outcome IS NULL) AND $2 = ''`)
}

// Find lists the dossiers of a flow that the journal knows by this key, row, reference, external
// id or correlation id. An empty name finds them all.
func (r *Reader) Find(ctx context.Context, flow, name string) ([]dossier.ID, error) {
	return r.ids(ctx, flow, name, `$2 IN ('', key, row_name, reference, external_id, correlation_id)`)
}

// UnfinishedOrphans lists the orphans of a flow that a person has said were produced, and that nothing has finished since.
func (r *Reader) UnfinishedOrphans(ctx context.Context, flow string) ([]dossier.ID, error) {
	return r.ids(ctx, flow, dossier.OrphanRow, `action = 'decide' AND row_name = $2 AND outcome = 'succeeded'
		AND intent #>> '{decision,decision}' = 'produced'
		AND NOT EXISTS (SELECT FROM reprise.attempts later WHERE later.key = attempts.key AND later.flow = attempts.flow
		                AND later.id > attempts.id AND later.action = 'converge' AND later.outcome = 'succeeded')`)
}

// ids lists the dossiers of the attempts that meet a condition, in which $2 is name.
func (r *Reader) ids(ctx context.Context, flow, name, condition string) ([]dossier.ID, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	rows, _ := r.pool.Query(ctx, `SELECT DISTINCT flow, scope, key, row_name FROM reprise.attempts
		WHERE flow = $1 AND `+condition, flow, name)
	ids, err := pgx.CollectRows(rows, pgx.RowToStructByPos[dossier.ID])
	return ids, r.Explain(err)
}

// ClosedWithin lists the keys of a flow that a person has closed within this long. Some may have been reopened since.
func (r *Reader) ClosedWithin(ctx context.Context, flow string, window time.Duration) ([]dossier.ID, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	closings := []string{string(dossier.RulingAbandon), string(dossier.RulingReplace), string(dossier.RulingCompensated)}
	rows, _ := r.pool.Query(ctx, `SELECT DISTINCT flow, scope, key, row_name FROM reprise.attempts
		WHERE action = 'decide' AND flow = $1 AND settled_at > now() - make_interval(secs => $2)
		AND outcome = 'succeeded' AND key <> '' AND intent #>> '{decision,decision}' = ANY($3)`,
		flow, window.Seconds(), closings)
	ids, err := pgx.CollectRows(rows, pgx.RowToStructByPos[dossier.ID])
	return ids, r.Explain(err)
}

// KeysUsing lists the dossiers of these flows that have a key, and have had one of the references.
func (r *Reader) KeysUsing(ctx context.Context, flows, references []string) ([]dossier.ID, error) {
	if err := r.Ready(ctx); err != nil || len(references) == 0 {
		return nil, unlessNotMigrated(err)
	}
	rows, _ := r.pool.Query(ctx, `SELECT DISTINCT flow, scope, key, row_name FROM reprise.attempts
		WHERE reference = ANY($2) AND flow = ANY($1) AND row_name = ''`, flows, references)
	ids, err := pgx.CollectRows(rows, pgx.RowToStructByPos[dossier.ID])
	return ids, r.Explain(err)
}

// KeysThatName lists the keys of a flow for which the journal has recorded one of these objects, as their effect or
// in a decision. Their histories say whether that still holds.
func (r *Reader) KeysThatName(ctx context.Context, flow string, ids []string) ([]string, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	rows, _ := r.pool.Query(ctx, `
		SELECT DISTINCT a.key
		FROM reprise.attempts a, LATERAL (VALUES (a.external_id), (a.intent #>> '{decision,external_id}')) named (id)
		WHERE a.flow = $1 AND named.id IN (SELECT unnest($2::text[]))`, flow, ids)
	keys, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return keys, r.Explain(err)
}
