package replicas

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// LookUp is what a provider last said of a dossier that stays open.
type LookUp struct {
	// Rows digests what the application's database showed.
	Rows   string         `json:"rows"`
	Code   dossier.Code   `json:"code"`
	Answer dossier.Answer `json:"answer"`
	At     time.Time      `json:"at"`
	// Since is the first look-up that found all this, and Next is when to ask again.
	Since time.Time `json:"since"`
	Next  time.Time `json:"next"`
}

// LookUps reads a flow's look-ups. Before migrate, there are none.
func (r Reader) LookUps(ctx context.Context, flow string) (map[dossier.ID]*LookUp, error) {
	return r.lookUps(ctx, flow, nil)
}

// LookUpOf reads one dossier's look-up. It is nil if there is none.
func (r Reader) LookUpOf(ctx context.Context, id dossier.ID) (*LookUp, error) {
	found, err := r.lookUps(ctx, id.Flow, &id.Key)
	return found[id], err
}

// lookUps reads the look-ups of a key, or of the whole flow if key is nil.
func (r Reader) lookUps(ctx context.Context, flow string, key *string) (map[dossier.ID]*LookUp, error) {
	rows, err := r.journal.Query(ctx, `SELECT scope, key, row_name, look_up FROM reprise.look_ups
		WHERE flow = $1 AND ($2::text IS NULL OR key = $2)`, flow, key)
	if errors.Is(err, audit.ErrNotMigrated) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	found := map[dossier.ID]*LookUp{}
	id := dossier.ID{Flow: flow}
	var text []byte
	_, err = pgx.ForEachRow(rows, []any{&id.Scope, &id.Key, &id.Row, &text}, func() error {
		// A look-up that cannot be read is simply made again.
		lookUp := &LookUp{}
		if json.Unmarshal(text, lookUp) == nil {
			found[id] = lookUp
		}
		return nil
	})
	return found, r.journal.Explain(err)
}

// KeepLookUps stores look-ups of a flow, and forgets those that are nil.
func (s Store) KeepLookUps(ctx context.Context, flow string, lookUps map[dossier.ID]*LookUp) error {
	// One order for all replicas, so that two of them cannot deadlock.
	sorted := slices.SortedFunc(maps.Keys(lookUps), dossier.ID.Compare)
	for ids := range slices.Chunk(sorted, sqldb.ListSize) {
		var scopes, keys, rowNames, values []string
		for _, id := range ids {
			value, err := json.Marshal(lookUps[id])
			if err != nil {
				return err
			}
			scopes = append(scopes, id.Scope)
			keys = append(keys, id.Key)
			rowNames = append(rowNames, id.Row)
			values = append(values, string(value))
		}
		_, err := s.journal.Pool().Exec(ctx, `
			WITH given AS (
				SELECT * FROM unnest($2::text[], $3::text[], $4::text[], $5::json[]) AS g(scope, key, row_name, look_up)
			), forgotten AS (
				DELETE FROM reprise.look_ups l USING given g
				WHERE g.look_up::text = 'null' AND (l.flow, l.key, l.scope, l.row_name) = ($1, g.key, g.scope, g.row_name)
			)
			INSERT INTO reprise.look_ups (flow, scope, key, row_name, look_up)
			SELECT $1, * FROM given WHERE look_up::text <> 'null'
			ON CONFLICT (flow, key, scope, row_name) DO UPDATE SET look_up = excluded.look_up`,
			flow, scopes, keys, rowNames, values)
		if err != nil {
			return s.journal.Explain(err)
		}
	}
	return nil
}
