package audit

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
)

// Originals holds the bytes of messages by their Hash.
type Originals map[string][]byte

// Claim opens the attempts, archives their messages and announces their changes, in one
// transaction. An attempt whose dossier another run holds keeps the Number 0.
func (r *Run) Claim(ctx context.Context, attempts []*Attempt, originals Originals) error {
	var flows, scopes, keys, rowNames []string
	var intents []*Intent
	byID := make(map[dossier.ID]*Attempt, len(attempts))
	for _, a := range attempts {
		a.Run, byID[a.ID] = r.ID, a
		flows, scopes, keys, rowNames = append(flows, a.Flow), append(scopes, a.Scope), append(keys, a.Key), append(rowNames, a.Row)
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
	var intents []*Intent
	var entries []Entry
	for _, a := range attempts {
		numbers, intents, entries = append(numbers, a.Number), append(intents, &a.Intent), append(entries, a.entry(Amended))
	}
	return r.journal.write(ctx, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `
			UPDATE reprise.attempts a SET intent = amended.intent FROM unnest($2::bigint[], $3::jsonb[]) AS amended(id, intent)
			WHERE a.id = ANY($2) AND a.id = amended.id AND a.holder = $1 AND a.outcome IS NULL`, int32(r.ID), numbers, intents)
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
	batch := &pgx.Batch{}
	for _, entry := range entries {
		for _, hash := range entry.Archive {
			if data, ok := originals[hash]; ok {
				batch.Queue(`INSERT INTO reprise.archive (hash, bytes) VALUES ($1, $2) ON CONFLICT DO NOTHING`, hash, data)
			}
		}
	}
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	return r.append(ctx, tx, entries...)
}

// MarkSent records that a send is about to happen. In the same statement it reads the halt and
// checks that the run still holds the attempt, so that recovery knows what may have gone out.
func (r *Run) MarkSent(ctx context.Context, a *Attempt) error {
	var halted, marked bool
	err := r.journal.pool.QueryRow(ctx, `
		WITH brake AS (SELECT coalesce((SELECT halted FROM reprise.halts ORDER BY run DESC LIMIT 1), false) AS halted),
		marked AS (UPDATE reprise.attempts SET sent_at = clock_timestamp() FROM brake
		           WHERE id = $2 AND holder = $1 AND outcome IS NULL AND NOT brake.halted RETURNING id)
		SELECT halted, EXISTS (SELECT FROM marked) FROM brake`, int32(r.ID), a.Number).Scan(&halted, &marked)
	switch {
	case err != nil:
		return r.journal.explain(err)
	case halted:
		return ErrHalted
	case !marked:
		return ErrTakenOver
	}
	return nil
}
