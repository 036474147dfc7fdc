package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/sqldb"
)

// Originals holds the bytes of messages by their Hash.
type Originals map[string][]byte

// archiveBatchBytes is about how much one statement adds to the archive.
const archiveBatchBytes = 512 << 10

// archive adds what the entries name, unless it is there already. tx must hold the turn, so nothing else adds any.
//
// It does not use COPY. No timeout ends a COPY whose client has stalled, and the turn would be held for good.
func archive(ctx context.Context, tx pgx.Tx, entries []Entry, originals Originals) error {
	var hashes []string
	for _, entry := range entries {
		for _, hash := range append(slices.Clip(entry.Archive), entry.DetailHash) {
			if _, ok := originals[hash]; ok {
				hashes = append(hashes, hash)
			}
		}
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	for len(hashes) > 0 {
		var contents [][]byte
		for size := 0; size < archiveBatchBytes && len(contents) < len(hashes); {
			content := originals[hashes[len(contents)]]
			contents = append(contents, content)
			size += len(content)
		}
		_, err := tx.Exec(ctx, `
			INSERT INTO reprise.archive (hash, bytes)
			SELECT * FROM (SELECT unnest($1::text[]), unnest($2::bytea[])) given(hash, bytes)
			WHERE (SELECT 1 FROM reprise.archive WHERE archive.hash = given.hash) IS NULL`, hashes[:len(contents)], contents)
		if err != nil {
			return err
		}
		hashes = hashes[len(contents):]
	}
	return nil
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

// EachOriginal visits the bytes of many messages, one at a time. It leaves out those that are purged or damaged.
func (r *Reader) EachOriginal(ctx context.Context, hashes []string, visit func(hash string, data []byte)) error {
	var hash string
	var data []byte
	for chunk := range slices.Chunk(hashes, sqldb.ListSize) {
		rows, _ := r.pool.Query(ctx, `SELECT hash, bytes FROM reprise.archive WHERE hash = ANY($1)`, chunk)
		_, err := pgx.ForEachRow(rows, []any{&hash, &data}, func() error {
			if Hash(data) == hash {
				visit(hash, data)
			}
			return nil
		})
		if err != nil {
			return r.Explain(err)
		}
	}
	return nil
}
