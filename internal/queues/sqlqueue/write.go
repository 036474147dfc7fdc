package sqlqueue

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// Current locks the message that has row's id, and returns it with its place. It returns nil when there is none.
func (s *Source) Current(ctx context.Context, tx sqldb.Tx, row queues.Original) (queues.Original, string, error) {
	var current queues.Original
	var place string
	err := s.lock(ctx, tx, row, func(found queues.Original, at string) {
		current = clone(found)
		place = at
	})
	return current, place, err
}

// lock locks the message that has row's id, and shows it and its place to visit, without copying its bytes.
func (s *Source) lock(ctx context.Context, tx sqldb.Tx, row queues.Original, visit func(queues.Original, string)) error {
	if _, err := s.describe(ctx, tx); err != nil {
		return err
	}
	d := tx.Dialect()
	args := sqldb.Args{"id": Arg(row, s.ID)}
	statement := s.selectStatement(d, "*, "+s.Place, d.Quote(s.ID)+" = @id")
	switch {
	case s.Lock != "":
		if err := tx.Query(ctx, s.Lock, args, func(sqldb.Row) error { return nil }); err != nil {
			return err
		}
	case s.Query != "" && d == sqldb.MySQL:
		// MySQL's FOR UPDATE does not reach into a subquery.
		inner := Source{Query: strings.TrimRight(s.Query, "; \t\r\n") + "\nFOR UPDATE"}
		statement = inner.selectStatement(d, "*, "+s.Place, d.Quote(s.ID)+" = @id")
	default:
		statement += " FOR UPDATE"
	}
	seen := false
	err := tx.Query(ctx, statement, args, func(found sqldb.Row) error {
		if seen {
			return s.At.Errorf("%s has several rows with the same %s; use a column that is unique", s, s.ID)
		}
		last := len(found.Values) - 1
		seen = true
		place := string(found.Values[last])
		if place == FailedAndHeld {
			place = Failed
		}
		visit(appendCells(nil, found.Columns[:last], found.Values), place)
		return nil
	})
	if sqldb.Rejected(err) && s.Query != "" && s.Lock == "" {
		err = s.At.Errorf(`cannot lock a row of %s: %v; add "lock", such as: `+
			`SELECT 1 FROM t WHERE id = @id FOR UPDATE`, s, err)
	}
	return err
}

// Guard locks a message, and returns ErrChanged unless it is in place and holds the same bytes.
func (s *Source) Guard(ctx context.Context, tx sqldb.Tx, row queues.Original, place string) error {
	same := false
	err := s.lock(ctx, tx, row, func(current queues.Original, currentPlace string) {
		same = currentPlace == place && current.Equal(row)
	})
	if err == nil && !same {
		return queues.ErrChanged
	}
	return err
}

// Waiting locks a live message, and reports whether it is unchanged and no worker holds it.
func (s *Source) Waiting(ctx context.Context, tx sqldb.Tx, live queues.Original) (bool, error) {
	err := s.Guard(ctx, tx, live, Live)
	if errors.Is(err, queues.ErrChanged) {
		return false, nil
	}
	return err == nil, err
}

// Close guards a failed message and deletes it.
func (s *Source) Close(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	if err := s.Guard(ctx, tx, failed, Failed); err != nil {
		return err
	}
	return s.Delete(ctx, tx, failed)
}

// Delete removes a row that the transaction has locked.
func (s *Source) Delete(ctx context.Context, tx sqldb.Tx, row queues.Original) error {
	return s.changeOne(ctx, tx, "DELETE FROM "+tx.Dialect().Table(s.Table), sqldb.Args{}, row)
}

// Update gives the named columns of a locked row the values that they have in row.
func (s *Source) Update(ctx context.Context, tx sqldb.Tx, row queues.Original, columns ...string) error {
	names, values, args := arguments(tx.Dialect(), Pick(row, columns...))
	assignments := make([]string, len(names))
	for i := range names {
		assignments[i] = names[i] + " = " + values[i]
	}
	statement := "UPDATE " + tx.Dialect().Table(s.Table) + " SET " + strings.Join(assignments, ", ")
	return s.changeOne(ctx, tx, statement, args, row)
}

// changeOne runs a statement on one row, and fails unless exactly one changed: a trigger, a row policy
// or an id that is not unique could make it touch others, or none.
func (s *Source) changeOne(
	ctx context.Context, tx sqldb.Tx, statement string, args sqldb.Args, row queues.Original,
) error {
	args["id"] = Arg(row, s.ID)
	count, err := tx.Exec(ctx, statement+" WHERE "+tx.Dialect().Quote(s.ID)+" = @id", args)
	if err == nil && count != 1 {
		return fmt.Errorf("changing one row of %s changed %d; "+
			"check that %s is unique, and the table's triggers and policies", s, count, s.ID)
	}
	return err
}

// Insert adds a row. It returns ErrChanged when a unique column's value is taken.
func (s *Source) Insert(ctx context.Context, tx sqldb.Tx, row queues.Original) error {
	names, values, args := arguments(tx.Dialect(), row)
	statement := "INSERT INTO %s (%s) VALUES (%s)"
	if tx.Dialect() == sqldb.Postgres {
		// A conflict would otherwise spoil the whole transaction.
		statement = "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE VALUES (%s) ON CONFLICT DO NOTHING"
	}
	statement = fmt.Sprintf(statement, tx.Dialect().Table(s.Table), strings.Join(names, ", "), strings.Join(values, ", "))
	count, err := tx.Exec(ctx, statement, args)
	if sqldb.IsDuplicate(err) || (err == nil && count == 0) {
		return queues.ErrChanged
	}
	return err
}

// Restore inserts an archived row under its own id, and returns it as it then stands.
func (s *Source) Restore(ctx context.Context, tx sqldb.Tx, failed queues.Original) (queues.Original, error) {
	current, _, err := s.Current(ctx, tx, failed)
	if err != nil {
		return nil, err
	}
	if current != nil {
		return nil, queues.ErrChanged
	}
	// The table may have lost columns since the row was archived, and computes some itself.
	writable, err := sqldb.WritableColumns(ctx, tx, s.Table)
	if err != nil {
		return nil, err
	}
	if err := s.Insert(ctx, tx, Pick(failed, writable...)); err != nil {
		return nil, err
	}
	return s.Restored(ctx, tx, failed)
}

// Restored returns a row that has just been put back, or an error if it does not show as failed.
func (s *Source) Restored(ctx context.Context, tx sqldb.Tx, failed queues.Original) (queues.Original, error) {
	current, place, err := s.Current(ctx, tx, failed)
	if err == nil && place != Failed {
		return nil, s.At.Errorf("the restored message does not show as failed in %s; check the queue's settings", s)
	}
	return current, err
}

// arguments gives a row's quoted column names, a placeholder for each, and the values that go with those.
func arguments(d sqldb.Dialect, row queues.Original) (names, values []string, args sqldb.Args) {
	args = sqldb.Args{}
	for i, c := range row {
		name := "c" + strconv.Itoa(i)
		names = append(names, d.Quote(c.Name))
		values = append(values, "@"+name)
		args[name] = sqldb.Raw(c.Value, c.Binary)
	}
	return names, values, args
}
