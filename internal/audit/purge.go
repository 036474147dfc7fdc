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

// Holding is what the archive holds for one dossier.
type Holding struct {
	dossier.ID
	Hashes []string
	// Seq and At are those of the dossier's latest entry.
	Seq int64
	At  time.Time
}

// Holdings lists a flow's dossiers, or those with these keys, that have messages in the archive.
// It reads the entries and not the attempts, which forget a message once they are amended.
func (r *Reader) Holdings(ctx context.Context, flow string, keys ...string) ([]*Holding, error) {
	held := map[dossier.ID]*Holding{}
	err := r.Entries(ctx, Filter{Flows: []string{flow}, Keys: keys}, func(e Entry) error {
		h := held[e.ID]
		if h == nil && len(e.Archive) == 0 {
			return nil
		}
		if h == nil {
			h = &Holding{ID: e.ID}
			held[e.ID] = h
		}
		h.Seq = e.Seq
		h.At = e.Time
		h.Hashes = slices.DeleteFunc(h.Hashes, func(hash string) bool { return slices.Contains(e.Archive, hash) })
		if e.Event != Purged {
			h.Hashes = append(h.Hashes, e.Archive...)
		}
		if len(h.Hashes) == 0 {
			delete(held, e.ID)
		}
		return nil
	})
	return slices.SortedFunc(maps.Values(held), func(a, b *Holding) int { return a.Compare(b.ID) }), unlessNotMigrated(err)
}

// Erase removes the holdings' messages from the archive and journals that, in one transaction. A dossier
// that has had an entry since it was read is left alone. It returns the number of messages erased.
func (r *Run) Erase(ctx context.Context, holdings []*Holding) (erased int, err error) {
	var flows, names []string
	var seqs []int64
	for _, h := range holdings {
		flows = append(flows, h.Flow)
		names = append(names, h.Name())
		seqs = append(seqs, h.Seq)
	}
	err = r.journal.write(ctx, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `SELECT n - 1 FROM unnest($1::text[], $2::text[], $3::bigint[]) WITH ORDINALITY AS h(flow, key, seq, n)
			WHERE NOT EXISTS (SELECT FROM reprise.journal j WHERE j.key = h.key AND j.flow = h.flow AND j.seq > h.seq
			                  AND j.event <> 'purged' AND coalesce(j.entry::json ->> 'scope', '') = ($4::text[])[n])`,
			flows, names, seqs, scopesOf(holdings))
		untouched, err := pgx.CollectRows(rows, pgx.RowTo[int])
		if err != nil {
			return err
		}
		var entries []Entry
		var hashes []string
		for _, i := range untouched {
			h := holdings[i]
			entries = append(entries, Entry{Event: Purged, ID: h.ID, Archive: h.Hashes, Detail: "erase " + messages(len(h.Hashes)) + " from the archive"})
			hashes = append(hashes, h.Hashes...)
		}
		if _, err := tx.Exec(ctx, `SET LOCAL reprise.purging = 'on'`); err != nil {
			return err
		}
		tag, err := tx.Exec(ctx, `DELETE FROM reprise.archive WHERE hash = ANY($1)`, hashes)
		if server, ok := errors.AsType[*pgconn.PgError](err); ok && server.Code == "42501" {
			return fmt.Errorf("%s; purge needs: GRANT DELETE ON reprise.archive TO <role>", server.Message)
		} else if err != nil {
			return err
		}
		erased = int(tag.RowsAffected())
		return r.append(ctx, tx, entries...)
	})
	if err != nil {
		return 0, err
	}
	return erased, nil
}

func scopesOf(holdings []*Holding) []string {
	scopes := make([]string, len(holdings))
	for i, h := range holdings {
		scopes[i] = h.Scope
	}
	return scopes
}

// AnnouncePurge journals what is about to be erased outside the journal's database. id may name only a flow.
func (r *Run) AnnouncePurge(ctx context.Context, id dossier.ID, what string) error {
	return r.journal.write(ctx, func(tx pgx.Tx) error { return r.append(ctx, tx, Entry{Event: Purged, ID: id, Detail: what}) })
}

// ChangedSince lists those of a flow's keys that have had an attempt since a date. Before migrate, there are none.
func (r *Reader) ChangedSince(ctx context.Context, flow string, keys []string, since time.Time) ([]string, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	rows, _ := r.pool.Query(ctx, `SELECT DISTINCT key FROM reprise.attempts WHERE key = ANY($1) AND flow = $2 AND claimed_at >= $3`, keys, flow, since)
	changed, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return changed, r.Explain(err)
}
