package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise/reprise/internal/dossier"
)

// Content is a kind of thing that the archive holds.
type Content string

// The contents.
const (
	Messages Content = "message"
	// ErrorTexts are the details of results.
	ErrorTexts Content = "error text"
)

// namedBy lists the hashes of this content that an entry has put in the archive.
func (c Content) namedBy(e *Entry) []string {
	switch {
	case e.Event == Purged:
		return nil
	case c == Messages:
		return e.Archive
	case e.DetailHash != "":
		return []string{e.DetailHash}
	}
	return nil
}

// Holding is what the archive holds of one content, for one dossier.
type Holding struct {
	dossier.ID
	Content Content
	Hashes  []string
	// Seq and At are those of the dossier's latest entry, purges aside.
	Seq int64
	At  time.Time
}

// Holdings lists a flow's dossiers, or those with these keys, that have this content in the archive.
// It reads the entries and not the attempts, which forget a message once they are amended.
func (r *Reader) Holdings(ctx context.Context, content Content, flow string, keys ...string) ([]*Holding, error) {
	held := map[dossier.ID]*Holding{}
	err := r.entryPages(ctx, Filter{Flows: []string{flow}, Keys: keys}, func(page []Entry) error {
		for i := range page {
			e := &page[i]
			if held[e.ID] == nil {
				held[e.ID] = &Holding{ID: e.ID, Content: content}
			}
			held[e.ID].follow(e)
			if len(held[e.ID].Hashes) == 0 {
				delete(held, e.ID)
			}
		}
		return nil
	})
	sorted := slices.SortedFunc(maps.Values(held), func(a, b *Holding) int { return a.Compare(b.ID) })
	return sorted, unlessNotMigrated(err)
}

// follow takes in the dossier's next entry.
func (h *Holding) follow(e *Entry) {
	if e.Event == Purged {
		h.Hashes = slices.DeleteFunc(h.Hashes, func(hash string) bool { return slices.Contains(e.Archive, hash) })
		return
	}
	h.Seq = e.Seq
	h.At = e.Time
	for _, hash := range h.Content.namedBy(e) {
		if !slices.Contains(h.Hashes, hash) {
			h.Hashes = append(h.Hashes, hash)
		}
	}
}

// Erase removes the holdings from the archive and journals that, in one transaction. A dossier
// that has had an entry since it was read is left alone. It returns how many items it erased.
func (r *Run) Erase(ctx context.Context, holdings []*Holding) (int, error) {
	erased := 0
	err := r.writeInTurn(ctx, func(tx pgx.Tx) ([]Entry, error) {
		untouched, err := untouchedHoldings(ctx, tx, holdings)
		if err != nil {
			return nil, err
		}
		var entries []Entry
		var hashes []string
		for _, h := range untouched {
			detail := "erase " + counted(len(h.Hashes), string(h.Content)) + " from the archive"
			entries = append(entries, Entry{Event: Purged, ID: h.ID, Archive: h.Hashes, Detail: detail})
			hashes = append(hashes, h.Hashes...)
		}
		if _, err := tx.Exec(ctx, `SET LOCAL reprise.purging = 'on'`); err != nil {
			return nil, err
		}
		tag, err := tx.Exec(ctx, `DELETE FROM reprise.archive WHERE hash = ANY($1)`, hashes)
		if server, ok := errors.AsType[*pgconn.PgError](err); ok && server.Code == insufficientPrivilege {
			return nil, fmt.Errorf("%s; purge needs: GRANT DELETE ON reprise.archive TO <role>", server.Message)
		}
		erased = int(tag.RowsAffected())
		return entries, err
	})
	if err != nil {
		return 0, err
	}
	return erased, nil
}

// untouchedHoldings keeps the holdings whose dossier has had no entry since, purges aside.
func untouchedHoldings(ctx context.Context, tx pgx.Tx, holdings []*Holding) ([]*Holding, error) {
	var flows, names, scopes []string
	var seqs []int64
	for _, h := range holdings {
		flows = append(flows, h.Flow)
		names = append(names, h.Name())
		scopes = append(scopes, h.Scope)
		seqs = append(seqs, h.Seq)
	}
	rows, _ := tx.Query(ctx, `
		SELECT place FROM unnest($1::text[], $2::text[], $3::text[], $4::bigint[])
		WITH ORDINALITY AS h(flow, key, scope, seq, place)
		WHERE NOT EXISTS (SELECT FROM reprise.journal j WHERE j.key = h.key AND j.flow = h.flow AND j.seq > h.seq
		                  AND j.event <> 'purged' AND coalesce(j.entry::json ->> 'scope', '') = h.scope)`,
		flows, names, scopes, seqs)
	var untouched []*Holding
	var place int
	_, err := pgx.ForEachRow(rows, []any{&place}, func() error {
		untouched = append(untouched, holdings[place-1])
		return nil
	})
	return untouched, err
}

// AnnouncePurge journals what is about to be erased outside the journal's database. id may name only a flow.
func (r *Run) AnnouncePurge(ctx context.Context, id dossier.ID, what string) error {
	return r.write(ctx, func(pgx.Tx) ([]Entry, error) {
		return []Entry{{Event: Purged, ID: id, Detail: what}}, nil
	})
}

// ChangedSince lists those of a flow's keys that have had an attempt since a date. Before migrate, there are none.
func (r *Reader) ChangedSince(ctx context.Context, flow string, keys []string, since time.Time) ([]string, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	rows, _ := r.pool.Query(ctx, `SELECT DISTINCT key FROM reprise.attempts
		WHERE key = ANY($1) AND flow = $2 AND claimed_at >= $3`, keys, flow, since)
	changed, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return changed, r.Explain(err)
}
