package audit

import (
	"bytes"
	"context"
	"crypto/rand"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
)

// The detail of a result can quote an error, and an error can quote a customer. So the detail goes only to the archive,
// which a purge can erase. The attempt and its entry hold its hash, and readers put the text back.

// erasedDetail stands for a detail that has been purged.
const erasedDetail = "(erased by a purge)"

// detailMark starts an archived detail. An archived message starts with JSON.
const detailMark = "detail "

// archivable returns the attempt as it is to be stored, and adds its detail to originals.
// The detail of a success stays where it is: it quotes no error.
func archivable(a *Attempt, originals Originals) *Attempt {
	stored := *a
	stored.Result.DetailHash = ""
	if a.Result.Detail == "" || a.Outcome == dossier.OutcomeSucceeded {
		return &stored
	}
	// The random line gives each detail a hash of its own, which tells nothing of the text once that is erased.
	data := []byte(detailMark + rand.Text() + "\n" + a.Result.Detail)
	stored.Result.Detail = ""
	stored.Result.DetailHash = Hash(data)
	originals[stored.Result.DetailHash] = data
	return &stored
}

// restoreDetails fills in the texts that these hashes name.
func (r *Reader) restoreDetails(ctx context.Context, details map[string]*string) error {
	if len(details) == 0 {
		return nil
	}
	var hashes []string
	for hash, detail := range details {
		hashes = append(hashes, hash)
		*detail = erasedDetail
	}
	var hash string
	var data []byte
	rows, _ := r.pool.Query(ctx, `SELECT hash, bytes FROM reprise.archive WHERE hash = ANY($1)`, hashes)
	_, err := pgx.ForEachRow(rows, []any{&hash, &data}, func() error {
		_, text, _ := bytes.Cut(data, []byte("\n"))
		*details[hash] = string(text)
		return nil
	})
	return r.Explain(err)
}
