package audit

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
)

// Deed counts the attempts of one run that succeeded at the same thing.
type Deed struct {
	Action Action
	// Ruling is set for a decision.
	Ruling dossier.Ruling
	Count  int
	// Names lists the first of their dossiers: 20 for a decision, and else 3.
	Names []string
}

// addDeeds gives each run its deeds.
func (r *Reader) addDeeds(ctx context.Context, runs []RunInfo) error {
	places := map[int32]int{}
	var ids []int32
	for i, run := range runs {
		places[int32(run.ID)] = i
		ids = append(ids, int32(run.ID))
	}
	rows, _ := r.pool.Query(ctx, `
		SELECT run, action, CASE WHEN action = 'decide' THEN coalesce(intent #>> '{decision,decision}', '') ELSE '' END,
		       count(*), (array_agg(coalesce(nullif(key, ''), row_name) ORDER BY id))[1:CASE action WHEN 'decide' THEN 20 ELSE 3 END]
		FROM reprise.attempts WHERE run = ANY($1) AND outcome = 'succeeded'
		GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`, ids)
	var id int32
	var deed Deed
	_, err := pgx.ForEachRow(rows, []any{&id, &deed.Action, &deed.Ruling, &deed.Count, &deed.Names}, func() error {
		run := &runs[places[id]]
		run.Deeds = append(run.Deeds, deed)
		deed.Names = nil // or the next row would be read into the same list
		return nil
	})
	return r.Explain(err)
}
