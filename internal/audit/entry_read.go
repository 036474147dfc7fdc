package audit

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"
)

// Filter narrows a reading of the journal. Zero fields match everything.
type Filter struct {
	Run          RunID
	Flows, Keys  []string
	Since, Until time.Time
	// Last keeps only that many of the latest matches.
	Last int
}

// entryPage is how many entries one query reads. No query is open while they are visited, so a slow consumer,
// such as a pager, holds nothing on the server.
const entryPage = 2000

// where is the filter's condition. It names only what is set, so that the server can choose an index.
func (f Filter) where() (string, pgx.NamedArgs) {
	condition := "true"
	args := pgx.NamedArgs{}
	add := func(test, name string, value any) {
		condition += " AND " + test
		args[name] = value
	}
	if f.Run != 0 {
		add("run = @run", "run", int32(f.Run))
	}
	if len(f.Flows) > 0 {
		add("flow = ANY(@flows)", "flows", f.Flows)
	}
	if len(f.Keys) > 0 {
		add("key = ANY(@keys)", "keys", f.Keys)
	}
	if !f.Since.IsZero() {
		add("at >= @since", "since", f.Since)
	}
	if !f.Until.IsZero() {
		add("at <= @until", "until", f.Until)
	}
	return condition, args
}

// Entries visits the matching entries, oldest first, with their details.
func (r *Reader) Entries(ctx context.Context, f Filter, visit func(Entry) error) error {
	return r.entryPages(ctx, f, func(page []Entry) error {
		details := map[string]*string{}
		for i := range page {
			if page[i].DetailHash != "" {
				details[page[i].DetailHash] = &page[i].Detail
			}
		}
		if err := r.restoreDetails(ctx, details); err != nil {
			return err
		}
		for _, entry := range page {
			if err := visit(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

// entryPages visits the entries that match when it starts, as they are stored.
func (r *Reader) entryPages(ctx context.Context, f Filter, visit func([]Entry) error) error {
	if err := r.Ready(ctx); err != nil {
		return err
	}
	condition, args := f.where()
	matches := `SELECT seq FROM reprise.journal WHERE ` + condition
	if f.Last > 0 {
		matches += ` ORDER BY seq DESC LIMIT @last`
		args["last"] = f.Last
	}
	var first, final int64
	err := r.pool.QueryRow(ctx, `SELECT coalesce(min(seq), 1), coalesce(max(seq), 0) FROM (`+matches+`) matches`, args).
		Scan(&first, &final)
	if err != nil {
		return r.Explain(err)
	}
	for first <= final {
		args["first"] = first
		args["final"] = final
		args["page"] = entryPage
		rows, _ := r.pool.Query(ctx, `SELECT seq, entry, hash FROM reprise.journal
			WHERE seq BETWEEN @first AND @final AND `+condition+` ORDER BY seq LIMIT @page`, args)
		page, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (Entry, error) {
			var seq int64
			var text []byte
			var hash string
			err := row.Scan(&seq, &text, &hash)
			first = seq + 1
			return decodeEntry(seq, text, hash), err
		})
		if err != nil || len(page) == 0 {
			return r.Explain(err)
		}
		if err := visit(page); err != nil {
			return err
		}
	}
	return nil
}

func decodeEntry(seq int64, text []byte, hash string) Entry {
	var entry Entry
	if json.Unmarshal(text, &entry) != nil {
		entry = Entry{Seq: seq, Detail: `this entry is damaged; run "reprise audit verify"`}
	}
	entry.Hash = hash
	return entry
}
