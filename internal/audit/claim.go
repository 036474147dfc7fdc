package audit

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// Claim opens the attempts, archives their messages and announces their changes, in one
// transaction. An attempt whose dossier another run holds keeps the Number 0.
func (r *Run) Claim(ctx context.Context, attempts []*Attempt, originals Originals) error {
	var flows, scopes, keys, rowNames, intents []string
	for _, a := range attempts {
		intent, err := document(&a.Intent)
		if err != nil {
			return err
		}
		a.Run = r.ID
		flows = append(flows, a.Flow)
		scopes = append(scopes, a.Scope)
		keys = append(keys, a.Key)
		rowNames = append(rowNames, a.Row)
		intents = append(intents, intent)
	}
	return r.writeInTurn(ctx, func(tx pgx.Tx) ([]Entry, error) {
		// The unique index on open attempts settles who gets a dossier. The answer is one small array: the server
		// cannot time out while it waits to write a long one. A FULL JOIN is never planned as a loop in a loop.
		var numbers []int64
		err := tx.QueryRow(ctx, `
			WITH given AS (
				SELECT * FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::jsonb[])
				WITH ORDINALITY AS g(flow, scope, key, row_name, intent, place)
			), claimed AS (
				INSERT INTO reprise.attempts (run, holder, flow, scope, key, row_name, reference, correlation_id, action, intent)
				SELECT $1, $1, flow, scope, key, row_name, coalesce(intent #>> '{params,reference}', ''),
				       coalesce(intent #>> '{params,correlation_id}', ''), intent ->> 'action', intent
				FROM given ON CONFLICT DO NOTHING RETURNING id, flow, scope, key, row_name
			)
			SELECT array_agg(coalesce(id, 0) ORDER BY place) FROM given FULL JOIN claimed USING (flow, scope, key, row_name)`,
			int32(r.ID), flows, scopes, keys, rowNames, intents).Scan(&numbers)
		if err != nil {
			return nil, err
		}
		var entries []Entry
		// A dossier that was given twice has one attempt, which is that of its first change.
		taken := map[int64]bool{0: true}
		for i, number := range numbers {
			if !taken[number] {
				taken[number] = true
				attempts[i].Number = number
				entries = append(entries, attempts[i].entry(Claimed))
			}
		}
		return entries, archive(ctx, tx, entries, originals)
	})
}

// ErrTakenOver means that another run has recovered an attempt, believing this run dead.
var ErrTakenOver = errors.New("another run has taken the attempt over")

// Amend announces further changes within open attempts, and archives the messages that they touch.
func (r *Run) Amend(ctx context.Context, attempts []*Attempt, originals Originals) error {
	var entries []Entry
	intents := make(map[int64]*Intent, len(attempts))
	for _, a := range attempts {
		intents[a.Number] = &a.Intent
		entries = append(entries, a.entry(Amended))
	}
	intentsByNumber, err := document(intents)
	if err != nil {
		return err
	}
	return r.writeInTurn(ctx, func(tx pgx.Tx) ([]Entry, error) {
		tag, err := tx.Exec(ctx, `
			UPDATE reprise.attempts SET intent = $3::jsonb -> id::text
			WHERE id = ANY($2) AND holder = $1 AND outcome IS NULL`, int32(r.ID), numbersOf(attempts), intentsByNumber)
		if err != nil {
			return nil, err
		}
		if int(tag.RowsAffected()) != len(attempts) {
			return nil, ErrTakenOver
		}
		return entries, archive(ctx, tx, entries, originals)
	})
}

// MarkSent records that sends are about to happen. In the same statement it reads the halt and
// checks that the run still holds the attempts, so that recovery knows what may have gone out.
func (r *Run) MarkSent(ctx context.Context, attempts ...*Attempt) error {
	var halted, marked bool
	err := r.journal.pool.QueryRow(ctx, `
		WITH brake AS (SELECT coalesce((SELECT halted FROM reprise.halts ORDER BY run DESC LIMIT 1), false) AS halted),
		marked AS (UPDATE reprise.attempts SET sent_at = clock_timestamp() FROM brake
		           WHERE id = ANY($2) AND holder = $1 AND outcome IS NULL AND NOT brake.halted RETURNING id)
		SELECT halted, (SELECT count(*) FROM marked) = cardinality($2::bigint[]) FROM brake`,
		int32(r.ID), numbersOf(attempts)).Scan(&halted, &marked)
	switch {
	case err != nil:
		return r.journal.Explain(err)
	case halted:
		return ErrHalted
	case !marked:
		return ErrTakenOver
	}
	return nil
}

func numbersOf(attempts []*Attempt) []int64 {
	numbers := make([]int64, len(attempts))
	for i, a := range attempts {
		numbers[i] = a.Number
	}
	return numbers
}
