package intentions

import (
	"context"
	"slices"
	"strconv"

	"github.com/reprise/reprise/internal/sqldb"
)

// Bound is a place in the order of an aggregate: that of the rows which have some keys. The database compares
// a date with those rows' own values, so none has to be converted.
type Bound struct {
	// Column is "sequence" or "created_at".
	Column string
	Keys   []string
	// First and Last are the rows' lowest and highest sequence, if that is the column. Given a number, the database can
	// tell how few rows are beyond it, and uses an index. Given a subquery, it assumes a third of the table.
	First, Last int64
}

// A side is the rows on one side of a bound, the bound's own included.
type side struct {
	comparison string
	// extreme is the SQL function that finds the edge among the bound's rows, and sequence is that edge, if it is a number.
	extreme  string
	sequence int64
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
	return r.readBounded(ctx, aggregates, Unfinished, bound, side{"<=", "max", bound.Last}, visit)
}

// SucceededFrom reads the succeeded intentions of some aggregates, less those before the first row of a bound.
func (r *Reader) SucceededFrom(ctx context.Context, aggregates []string, bound Bound, visit Visit) error {
	return r.readBounded(ctx, aggregates, Succeeded, bound, side{">=", "min", bound.First}, visit)
}

func (r *Reader) readBounded(
	ctx context.Context, aggregates []string, among Among, bound Bound, wanted side, visit Visit,
) error {
	s, err := r.describe(ctx)
	if err != nil || !s.has("aggregate") {
		return err
	}
	if len(bound.Keys) > sqldb.ListSize {
		return r.By(ctx, "aggregate", aggregates, among, visit)
	}
	column := s.column(bound.Column)
	edge := "@edge"
	edgeArg := sqldb.Text(strconv.FormatInt(wanted.sequence, 10))
	if bound.Column != "sequence" {
		var hasKey string
		hasKey, edgeArg = s.among("key", "edge", bound.Keys)
		edge = "(SELECT " + wanted.extreme + "(" + column + ") FROM " + s.from + " WHERE " + s.where + " AND " + hasKey + ")"
	}
	isWithin := "(" + column + " IS NULL OR " + column + " " + wanted.comparison + " " + edge + ")"
	for chunk := range slices.Chunk(aggregates, sqldb.ListSize) {
		inAggregate, names := s.among("aggregate", "wanted", chunk)
		condition := inAggregate + " AND " + s.condition(among) + " AND " + isWithin
		if err := r.read(ctx, s, condition, sqldb.Args{"wanted": names, "edge": edgeArg}, visit); err != nil {
			return err
		}
	}
	return nil
}
