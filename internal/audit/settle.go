package audit

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
)

// leavesUnfinished is the condition under which a settled attempt keeps its dossier open, until a later one finishes.
const leavesUnfinished = `((result ? 'tried' AND outcome <> 'succeeded') OR result ? 'finish_owed')`

// Settle closes attempts with their outcome and after-state. It may be repeated after a lost reply.
func (r *Run) Settle(ctx context.Context, attempts []*Attempt) error {
	type ending struct {
		Outcome dossier.Outcome `json:"outcome"`
		Result  *Result         `json:"result"`
	}
	var finishing []int64
	endings := make(map[int64]ending, len(attempts))
	stored := make(map[int64]*Attempt, len(attempts))
	details := Originals{}
	for _, a := range attempts {
		a.Result.Detail = dossier.CleanError(a.Result.Detail)
		stored[a.Number] = archivable(a, details)
		endings[a.Number] = ending{a.Outcome, &stored[a.Number].Result}
		if a.finishes() && !a.Result.FinishOwed {
			finishing = append(finishing, a.Number)
		}
	}
	endingsByNumber, err := document(endings)
	if err != nil {
		return err
	}
	return r.writeInTurn(ctx, func(tx pgx.Tx) ([]Entry, error) {
		// Values are found by id in one document. A join would be planned on statistics from before the wave,
		// as a loop in a loop.
		var settled, takenOver []int64
		err := tx.QueryRow(ctx, `
			WITH settled AS (
				UPDATE reprise.attempts a SET settled_at = clock_timestamp(), (outcome, result, external_id, unfinished) = (
					SELECT outcome, result, coalesce(result #>> '{after,external_id}', result #>> '{after,effects,0,id}', ''),
					       `+leavesUnfinished+`
					FROM (SELECT $3::jsonb #>> ARRAY[a.id::text, 'outcome'], $3::jsonb #> ARRAY[a.id::text, 'result']
					      OFFSET 0) ending(outcome, result))
				WHERE a.id = ANY($2) AND a.holder = $1 AND a.outcome IS NULL RETURNING a.id)
			SELECT ARRAY(SELECT id FROM settled), ARRAY(SELECT id FROM reprise.attempts WHERE id = ANY($2) AND holder <> $1)`,
			int32(r.ID), numbersOf(attempts), endingsByNumber).Scan(&settled, &takenOver)
		if err != nil {
			return nil, err
		}
		_, err = tx.Exec(ctx, `
			UPDATE reprise.attempts earlier SET unfinished = false FROM reprise.attempts a
			WHERE a.id = ANY($1) AND a.outcome = 'succeeded' AND earlier.unfinished AND earlier.id < a.id
			AND (earlier.flow, earlier.key, earlier.scope) = (a.flow, a.key, a.scope)`, finishing)
		if err != nil {
			return nil, err
		}
		events := map[int64]Event{}
		for _, number := range settled {
			events[number] = Settled
		}
		for _, number := range takenOver {
			events[number] = Late
		}
		var entries []Entry
		for _, a := range attempts {
			if event, ok := events[a.Number]; ok {
				entries = append(entries, stored[a.Number].entry(event))
			}
		}
		return entries, archive(ctx, tx, entries, details)
	})
}

// finishes reports whether the attempt found the effect done, which ends the doubt left by earlier sends.
func (a *Attempt) finishes() bool {
	return a.Outcome == dossier.OutcomeSucceeded && (a.Intent.Action == Converge || a.Intent.Action == Send)
}
