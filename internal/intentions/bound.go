package intentions

import (
	"context"
	"fmt"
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
type side uint8

const (
	upToLast side = iota
	fromFirst
)

// within gives the SQL condition for the rows on a side of a bound, and the value of its argument "@edge".
// A row that has no place in the order is on both sides.
func (s *source) within(bound Bound, wanted side) (condition string, edgeArg sqldb.Arg) {
	comparison, extreme, sequence := "<=", "max", bound.Last
	if wanted == fromFirst {
		comparison, extreme, sequence = ">=", "min", bound.First
	}
	column := s.column(bound.Column)
	compareWith := func(edge string) string {
		return fmt.Sprintf("(%[1]s IS NULL OR %[1]s %s %s)", column, comparison, edge)
	}
	if bound.Column == "sequence" {
		return compareWith("@edge"), sqldb.Text(strconv.FormatInt(sequence, 10))
	}
	hasKey, keys := s.among("key", "edge", bound.Keys)
	edgeOfRows := fmt.Sprintf("(SELECT %s(%s) FROM %s WHERE %s AND %s)", extreme, column, s.from, s.where, hasKey)
	return compareWith(edgeOfRows), keys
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
	return r.readBounded(ctx, aggregates, Unfinished, bound, upToLast, visit)
}

// SucceededFrom reads the succeeded intentions of some aggregates, less those before the first row of a bound.
func (r *Reader) SucceededFrom(ctx context.Context, aggregates []string, bound Bound, visit Visit) error {
	return r.readBounded(ctx, aggregates, Succeeded, bound, fromFirst, visit)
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
	isWithin, edgeArg := s.within(bound, wanted)
	for chunk := range slices.Chunk(aggregates, sqldb.ListSize) {
		inAggregate, names := s.among("aggregate", "wanted", chunk)
		condition := inAggregate + " AND " + s.condition(among) + " AND " + isWithin
		if err := r.read(ctx, s, condition, sqldb.Args{"wanted": names, "edge": edgeArg}, visit); err != nil {
			return err
		}
	}
	return nil
}
