package intentions

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/sqldb"
)

// This file answers what an ordinary read cannot: why a key has no row, and who else reads a row.

// Location says where the table has a key.
type Location struct {
	// Key is as the table spells it.
	Scope, Key string
	// LeftOut means that the flow's "where" does not take the row.
	LeftOut bool
}

// Locate finds the rows whose key the database holds equal to one of keys, whatever "where" says.
func (r *Reader) Locate(ctx context.Context, keys []string) ([]Location, error) {
	s, err := r.describe(ctx)
	if err != nil {
		return nil, err
	}
	scope := "NULL"
	if s.has("scope") {
		scope = s.column("scope")
	}
	selection := "SELECT " + scope + ", " + s.column("key") + ", CASE WHEN " + s.where + " THEN 1 END FROM " + s.from
	var found []Location
	for chunk := range slices.Chunk(keys, sqldb.ListSize) {
		condition, list := s.among("key", "wanted", chunk)
		err := r.db.Query(ctx, selection+" WHERE "+condition, sqldb.Args{"wanted": list}, func(row sqldb.Row) error {
			found = append(found, Location{
				Scope:   AsText(s.columns["scope"], row.Values[0]),
				Key:     AsText(s.columns["key"], row.Values[1]),
				LeftOut: row.Values[2] == nil,
			})
			return nil
		})
		if err != nil {
			return nil, s.explain(err)
		}
	}
	return found, nil
}

// MayHideRows reports whether row-level security limits what this role sees of the intentions.
func (r *Reader) MayHideRows(ctx context.Context) (bool, error) {
	s, err := r.describe(ctx)
	if err != nil || s.dialect != sqldb.Postgres {
		return false, err
	}
	hidden, err := sqldb.Value(ctx, r.db, sqldb.RowSecurityProbe(s.from), nil)
	return hidden == "t", s.explain(err)
}

// SameSource reports whether two flows read the same table or query, with the same columns for key, scope and
// state. They then read the same rows, unless their "where" keeps them apart.
func (r *Reader) SameSource(other *Reader) bool {
	if r == nil || other == nil {
		return false
	}
	ours := r.flow.Intentions
	theirs := other.flow.Intentions
	if ours.Table == "" || theirs.Table == "" {
		return ours.Table == theirs.Table && slices.Equal(strings.Fields(ours.Query), strings.Fields(theirs.Query))
	}
	for _, name := range []string{"key", "scope", "state"} {
		if !strings.EqualFold(ours.Columns[name], theirs.Columns[name]) {
			return false
		}
	}
	return r.tableName() == other.tableName()
}

// tableName is the same for "t", a quoted "t" and "public.t".
func (r *Reader) tableName() string {
	return strings.TrimPrefix(r.db.Dialect().Table(r.flow.Intentions.Table), `"public".`)
}

// AlsoReadBy visits the intentions with these keys that another flow, of the same source, reads too.
func (r *Reader) AlsoReadBy(ctx context.Context, other *Reader, keys []string, visit Visit) error {
	theirs, err := other.describe(ctx)
	if err != nil {
		return err
	}
	s, err := r.describe(ctx)
	if err != nil {
		return err
	}
	return r.readBy(ctx, s, "key", keys, theirs.where, visit)
}
