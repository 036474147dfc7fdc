package audit

import (
	"context"

	"github.com/jackc/pgx/v5"
)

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
