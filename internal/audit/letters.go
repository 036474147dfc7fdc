package audit

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// lettersSince is the version of the schema that added the table of collected messages.
const lettersSince = 3

// LetterIDs implements queues.LetterTable.
func (r *Reader) LetterIDs(ctx context.Context, source string) ([]int64, error) {
	if err := r.require(ctx, lettersSince); err != nil {
		return nil, unlessNotMigrated(err)
	}
	rows, _ := r.pool.Query(ctx, `SELECT id FROM reprise.collected WHERE source = $1 ORDER BY id`, source)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	return ids, r.Explain(err)
}

// Letters implements queues.LetterTable.
func (r *Reader) Letters(ctx context.Context, source string, ids []int64, visit func(queues.Letter) error) error {
	if err := r.require(ctx, lettersSince); err != nil {
		return unlessNotMigrated(err)
	}
	letter := queues.Letter{Source: source}
	targets := []any{&letter.ID, &letter.CollectedAt, &letter.Properties, &letter.Body}
	for page := range slices.Chunk(ids, sqldb.ListSize) {
		rows, _ := r.pool.Query(ctx, `SELECT id, collected_at, properties, body FROM reprise.collected
			WHERE id = ANY($2) AND source = $1 ORDER BY id`, source, page)
		if _, err := pgx.ForEachRow(rows, targets, func() error { return visit(letter) }); err != nil {
			return r.Explain(err)
		}
	}
	return nil
}

// DeleteLetter implements queues.LetterTable.
func (j *Journal) DeleteLetter(ctx context.Context, letter queues.Letter) error {
	return j.changeLetter(ctx, letter, `DELETE FROM reprise.collected
		WHERE id = $1 AND source = $2 AND collected_at = $3 AND properties = $4 AND body = $5`)
}

// RestoreLetter implements queues.LetterTable.
func (j *Journal) RestoreLetter(ctx context.Context, letter queues.Letter) error {
	return j.changeLetter(ctx, letter, `INSERT INTO reprise.collected (id, source, collected_at, properties, body)
		VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`)
}

func (j *Journal) changeLetter(ctx context.Context, letter queues.Letter, statement string) error {
	body := append([]byte{}, letter.Body...) // an empty body is not NULL
	tag, err := j.pool.Exec(ctx, statement, letter.ID, letter.Source, letter.CollectedAt, letter.Properties, body)
	if err == nil && tag.RowsAffected() == 0 {
		return queues.ErrChanged
	}
	return j.Explain(err)
}
