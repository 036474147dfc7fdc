package intentions

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/sqldb"
)

// Bound is a place in the order of an aggregate: that of the rows which have some keys. The database compares
// the column with those rows' own values, so no date has to be converted.
type Bound struct {
	// Column is "sequence" or "created_at".
	Column string
	Keys   []string
}

// CanOrderBy reports whether the database orders a column as reprise does. It does not order text so.
func (r *Reader) CanOrderBy(ctx context.Context, name string) (bool, error) {
	s, err := r.describe(ctx)
	if err != nil || !s.has(name) {
		return false, err
	}
	kind := s.columns[name].Kind
	if name == "sequence" {
		return kind == sqldb.KindInteger, nil
	}
	return kind != sqldb.KindText && kind != sqldb.KindBytes, nil
}

// UnfinishedUpTo reads the unfinished intentions of some aggregates, less those after the last row of a bound.
func (r *Reader) UnfinishedUpTo(ctx context.Context, aggregates []string, bound Bound, visit Visit) error {
	return r.readBounded(ctx, aggregates, Unfinished, bound, "<= (SELECT max", visit)
}

// SucceededFrom reads the succeeded intentions of some aggregates, less those before the first row of a bound.
func (r *Reader) SucceededFrom(ctx context.Context, aggregates []string, bound Bound, visit Visit) error {
	return r.readBounded(ctx, aggregates, Succeeded, bound, ">= (SELECT min", visit)
}

func (r *Reader) readBounded(
	ctx context.Context, aggregates []string, among Among, bound Bound, comparison string, visit Visit,
) error {
	s, err := r.describe(ctx)
	if err != nil || !s.has("aggregate") {
		return err
	}
	if len(bound.Keys) > sqldb.ListSize {
		return r.By(ctx, "aggregate", aggregates, among, visit)
	}
	column := s.column(bound.Column)
	hasKey, keys := s.among("key", "keys", bound.Keys)
	isWithin := "(" + column + " IS NULL OR " + column + " " + comparison + "(" + column + ") FROM " + s.from +
		" WHERE " + s.where + " AND " + hasKey + "))"
	for chunk := range slices.Chunk(aggregates, sqldb.ListSize) {
		inAggregate, names := s.among("aggregate", "wanted", chunk)
		condition := inAggregate + " AND " + s.condition(among) + " AND " + isWithin
		if err := r.read(ctx, s, condition, sqldb.Args{"wanted": names, "keys": keys}, visit); err != nil {
			return err
		}
	}
	return nil
}
