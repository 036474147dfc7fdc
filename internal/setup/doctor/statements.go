package doctor

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// explainable matches the statements that EXPLAIN checks without running them.
var explainable = regexp.MustCompile(`(?i)^\s*(?:SELECT|INSERT|UPDATE|DELETE|MERGE|WITH)\b`)

// alwaysBound are the arguments of a flow's statements that exist whatever is mapped.
var alwaysBound = []string{"key", "scope", "reference", "external_id", "amount_minor", "amount_decimal", "currency",
	"correlation_id", "aggregate", "state", "previous_state"}

// statements finds now the faults that would otherwise show during an incident, at the first write.
func (f *flowDoctor) statements(ctx context.Context, c *check) error {
	r := f.records
	own, err := f.db.Describe(ctx, "SELECT * FROM "+r.From)
	if err != nil {
		return err
	}
	known := slices.AppendSeq(slices.Clone(alwaysBound), maps.Keys(r.Columns))
	for _, column := range own {
		known = append(known, column.Name)
	}
	checked := 0
	try := func(at config.Block, statements ...string) {
		for _, statement := range statements {
			if statement != "" {
				checked++
				err = errors.Join(err, c.statement(ctx, f.db, at, statement, known))
			}
		}
	}
	for _, state := range dossier.States {
		try(r.at.At("writes", string(state)), f.Intentions.Writes[state]...)
	}
	try(r.at.At("lock"), f.Intentions.Lock)
	try(f.Source.At("on_rollback"), f.OnRollback...)
	try(f.Source.At("ordering", "applied"), f.Ordering.Applied)
	if checked > 0 && err == nil {
		c.otherwise("no fault found in %s, without running any", count(checked, "statement"))
	}
	return err
}

func (c *check) statement(ctx context.Context, db sqldb.Querier, at config.Block, statement string, known []string) error {
	args := sqldb.Args{}
	for _, name := range db.Dialect().Arguments(statement) {
		args[name] = sqldb.Arg{}
		if !slices.Contains(known, name) {
			c.addUnknown("argument", name, known).at(at)
			return nil
		}
	}
	if err := sqldb.CheckEngines(ctx, db, statement); err != nil {
		c.addError(Failure, err).at(at)
	}
	// MySQL explains no change within a read-only transaction.
	if db.Dialect() != sqldb.Postgres || !explainable.MatchString(statement) {
		return nil
	}
	err := db.Query(ctx, "EXPLAIN "+statement, args, func(sqldb.Row) error { return nil })
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case !refused:
		return err
	case refusal.Code == "42501":
		c.add(Warning, "this role may not run a statement: %s", refusal.Message).
			fix("if it is meant to change things, grant it that").at(at)
	case refusal.Code[:2] == "42" || refusal.Code == "3F000":
		c.add(Failure, "the database refuses a statement: %s", refusal.Message).
			fix("correct it, or cast the argument whose type is unclear").at(at)
	}
	return nil // any other refusal comes from the NULLs that stand in for the arguments
}
