package audit

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// Originals holds the bytes of messages by their Hash.
type Originals map[string][]byte

// archive adds the messages that are not there yet. Nothing else adds any while tx holds the chain's lock.
func archive(ctx context.Context, tx pgx.Tx, hashes []string, originals Originals) error {
	if len(hashes) == 0 {
		return nil
	}
	rows, _ := tx.Query(ctx, `SELECT DISTINCT wanted FROM unnest($1::text[]) wanted
		WHERE (SELECT 1 FROM reprise.archive WHERE hash = wanted) IS NULL`, hashes)
	missing, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"reprise", "archive"}, []string{"hash", "bytes"},
		pgx.CopyFromSlice(len(missing), func(i int) ([]any, error) { return []any{missing[i], originals[missing[i]]}, nil }))
	return err
}

// ErrPurged means that the archive no longer holds a message.
var ErrPurged = errors.New("the message is no longer in the archive")

// Original reads a message's bytes from the archive, and checks them.
func (r *Reader) Original(ctx context.Context, hash string) ([]byte, error) {
	var data []byte
	err := r.pool.QueryRow(ctx, `SELECT bytes FROM reprise.archive WHERE hash = $1`, hash).Scan(&data)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, ErrPurged
	case err != nil:
		return nil, r.Explain(err)
	case Hash(data) != hash:
		return nil, errors.New(`the archived message is damaged; run "reprise audit verify"`)
	}
	return data, nil
}
