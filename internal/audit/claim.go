package audit

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
)

// Claim opens the attempts, archives their messages and announces their changes, in one
// transaction. An attempt whose dossier another run holds keeps the Number 0.
func (r *Run) Claim(ctx context.Context, attempts []*Attempt, originals Originals) error {
	var flows, scopes, keys, rowNames []string
	var intents []*Intent
	byID := make(map[dossier.ID]*Attempt, len(attempts))
	for _, a := range attempts {
		a.Run = r.ID
		byID[a.ID] = a
		flows = append(flows, a.Flow)
		scopes = append(scopes, a.Scope)
		keys = append(keys, a.Key)
		rowNames = append(rowNames, a.Row)
		intents = append(intents, &a.Intent)
	}
	return r.journal.write(ctx, func(tx pgx.Tx) error {
		// The unique index on open attempts settles who gets a dossier.
		rows, _ := tx.Query(ctx, `
			INSERT INTO reprise.attempts (run, holder, flow, scope, key, row_name, reference, correlation_id, action, intent)
			SELECT $1, $1, flow, scope, key, row_name, coalesce(intent #>> '{params,reference}', ''),
			       coalesce(intent #>> '{params,correlation_id}', ''), intent ->> 'action', intent
			FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::jsonb[]) AS a(flow, scope, key, row_name, intent)
			ON CONFLICT DO NOTHING RETURNING id, flow, scope, key, row_name`,
			int32(r.ID), flows, scopes, keys, rowNames, intents)
		var number int64
		var id dossier.ID
		var entries []Entry
		_, err := pgx.ForEachRow(rows, []any{&number, &id.Flow, &id.Scope, &id.Key, &id.Row}, func() error {
			byID[id].Number = number
			entries = append(entries, byID[id].entry(Claimed))
			return nil
		})
		if err != nil {
			return err
		}
		return r.announce(ctx, tx, entries, originals)
	})
}

// ErrTakenOver means that another run has recovered an attempt, believing this run dead.
var ErrTakenOver = errors.New("another run has taken the attempt over")

// Amend announces further changes within open attempts, and archives the messages that they touch.
func (r *Run) Amend(ctx context.Context, attempts []*Attempt, originals Originals) error {
	var numbers []int64
	var entries []Entry
	intents := make(map[int64]*Intent, len(attempts))
	for _, a := range attempts {
		numbers = append(numbers, a.Number)
		intents[a.Number] = &a.Intent
		entries = append(entries, a.entry(Amended))
	}
	return r.journal.write(ctx, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `
			UPDATE reprise.attempts SET intent = $3::jsonb -> id::text
			WHERE id = ANY($2) AND holder = $1 AND outcome IS NULL`, int32(r.ID), numbers, intents)
		if err != nil {
			return err
		}
		if int(tag.RowsAffected()) != len(attempts) {
			return ErrTakenOver
		}
		return r.announce(ctx, tx, entries, originals)
	})
}

// announce archives what the entries name, then appends them.
func (r *Run) announce(ctx context.Context, tx pgx.Tx, entries []Entry, originals Originals) error {
	var hashes []string
	for _, entry := range entries {
		for _, hash := range entry.Archive {
			if _, ok := originals[hash]; ok {
				hashes = append(hashes, hash)
			}
		}
	}
	if err := archive(ctx, tx, hashes, originals); err != nil {
		return err
	}
	return r.append(ctx, tx, entries...)
}

// MarkSent records that sends are about to happen. In the same statement it reads the halt and
// checks that the run still holds the attempts, so that recovery knows what may have gone out.
func (r *Run) MarkSent(ctx context.Context, attempts ...*Attempt) error {
	numbers := make([]int64, len(attempts))
	for i, a := range attempts {
		numbers[i] = a.Number
	}
	var halted, marked bool
	err := r.journal.pool.QueryRow(ctx, `
		WITH brake AS (SELECT coalesce((SELECT halted FROM reprise.halts ORDER BY run DESC LIMIT 1), false) AS halted),
		marked AS (UPDATE reprise.attempts SET sent_at = clock_timestamp() FROM brake
		           WHERE id = ANY($2) AND holder = $1 AND outcome IS NULL AND NOT brake.halted RETURNING id)
		SELECT halted, (SELECT count(*) FROM marked) = cardinality($2::bigint[]) FROM brake`, int32(r.ID), numbers).Scan(&halted, &marked)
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
