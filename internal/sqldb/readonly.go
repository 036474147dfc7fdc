package sqldb

import (
	"context"
	"errors"
)

// readOnly is all that a looking command is given: the server itself refuses its writes.
type readOnly struct {
	dialect Dialect
	begin   func(context.Context) (Tx, error)
}

func (r readOnly) Dialect() Dialect { return r.dialect }

// Query asks again, on another connection, if the first fell silent before any row.
func (r readOnly) Query(ctx context.Context, statement string, args Args, visit func(Row) error) error {
	visited := false
	err := r.queryOnce(ctx, statement, args, func(row Row) error {
		visited = true
		return visit(row)
	})
	if errors.Is(err, ErrSilent) && !visited {
		return r.queryOnce(ctx, statement, args, visit)
	}
	return err
}

func (r readOnly) queryOnce(ctx context.Context, statement string, args Args, visit func(Row) error) error {
	tx, err := r.begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx)
	return tx.Query(ctx, statement, args, visit)
}

func (r readOnly) Describe(ctx context.Context, statement string) ([]Column, error) {
	tx, err := r.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback(ctx)
	return tx.Describe(ctx, statement)
}
