// Package catalog reads what a database says of its own tables, indexes and privileges.
package catalog

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/sqldb"
)

// Table is a table or a view.
type Table struct {
	// Name is as a configuration writes it: with its schema only when that is not on the search path.
	Name        string
	View        bool
	Partitioned bool
	// Rows is the server's estimate.
	Rows    int
	Columns []Column
}

// Column has its type as the server spells it.
type Column struct{ Name, Type string }

// Has reports whether the table has all these columns.
func (t *Table) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return t.Type(name) == "" })
}

// ColumnNames lists the columns in the table's order.
func (t *Table) ColumnNames() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// Type is a column's type, or "".
func (t *Table) Type(name string) string {
	for _, column := range t.Columns {
		if column.Name == name {
			return column.Type
		}
	}
	return ""
}

const (
	// regclass is the PostgreSQL table that args names.
	regclass = "CAST(@quoted AS text)::regclass"
	// inMySQL matches the rows of information_schema that args names.
	inMySQL = "table_schema = COALESCE(@schema, DATABASE()) AND table_name = @table"

	postgresTables = `SELECT CASE WHEN pg_table_is_visible(c.oid) THEN relname::text ELSE nspname || '.' || relname END,
			CASE relkind WHEN 'p' THEN 'PARTITIONED' WHEN 'r' THEN 'TABLE' ELSE 'VIEW' END, reltuples::bigint,
			attname, format_type(atttypid, atttypmod)
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
		WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND attnum > 0 AND NOT attisdropped AND `
	// Schemas reprise and reprise_river are the journal's, never the application's.
	postgresOwn = `NOT relispartition AND nspname !~ '^pg_' AND nspname NOT IN ('information_schema', 'reprise', 'reprise_river')`
)

func args(d sqldb.Dialect, name string) sqldb.Args {
	named := sqldb.Args{"quoted": sqldb.Text(d.Table(name)), "schema": {}, "table": sqldb.Text(name)}
	if schema, table, found := strings.Cut(name, "."); found {
		named["schema"] = sqldb.Text(schema)
		named["table"] = sqldb.Text(table)
	}
	return named
}

// Tables lists the application's tables by name. PostgreSQL includes those that the role may not read.
func Tables(ctx context.Context, q sqldb.Querier) ([]*Table, error) {
	return tables(ctx, q, postgresOwn, "table_schema = DATABASE()", nil)
}

// Describe returns one table, or nil.
func Describe(ctx context.Context, q sqldb.Querier, name string) (*Table, error) {
	found, err := tables(ctx, q, "c.oid = "+regclass, inMySQL, args(q.Dialect(), name))
	if len(found) == 0 {
		return nil, err
	}
	found[0].Name = name
	return found[0], err
}

func tables(ctx context.Context, q sqldb.Querier, postgres, mySQL string, args sqldb.Args) ([]*Table, error) {
	statement := postgresTables + postgres + " ORDER BY 1, attnum"
	if q.Dialect() == sqldb.MySQL {
		statement = `SELECT t.name, t.kind, t.size, c.field, c.spelling
			FROM (SELECT table_name AS name, table_type AS kind, table_rows AS size FROM information_schema.tables WHERE ` + mySQL + `) t
			JOIN (SELECT table_name AS name, column_name AS field, column_type AS spelling, ordinal_position AS place
				FROM information_schema.columns WHERE ` + mySQL + `) c USING (name) ORDER BY t.name, c.place`
	}
	var found []*Table
	err := each(ctx, q, statement, args, func(row []string) {
		if len(found) == 0 || found[len(found)-1].Name != row[0] {
			rows, _ := strconv.Atoi(row[2])
			found = append(found, &Table{Name: row[0], View: row[1] == "VIEW", Partitioned: row[1] == "PARTITIONED", Rows: max(rows, 0)})
		}
		table := found[len(found)-1]
		table.Columns = append(table.Columns, Column{row[3], row[4]})
	})
	return found, err
}

// Declared lists the values that a column's enum type or, in PostgreSQL, its check constraint allows.
func Declared(ctx context.Context, q sqldb.Querier, table, column string) ([]string, error) {
	if q.Dialect() == sqldb.MySQL {
		return sqldb.EnumValues(ctx, q, table, column)
	}
	named := args(sqldb.Postgres, table)
	named["column"] = sqldb.Text(column)
	definitions, err := sqldb.Value(ctx, q, `SELECT concat(
			(SELECT string_agg(quote_literal(enumlabel), ' ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = atttypid), ' ',
			(SELECT string_agg(def, ' ') FROM pg_constraint, pg_get_constraintdef(oid) def
			 WHERE conrelid = attrelid AND contype = 'c' AND conkey = ARRAY[attnum] AND def LIKE '%= ANY%'))
		FROM pg_attribute WHERE attrelid = `+regclass+` AND attname = @column`, named)
	return sqldb.Literals(definitions), err
}

// Values reads the first column of each row of a query. NULL is left out.
func Values(ctx context.Context, q sqldb.Querier, statement string, args sqldb.Args) ([]string, error) {
	var values []string
	err := q.Query(ctx, statement, args, func(row sqldb.Row) error {
		if row.Values[0] != nil {
			values = append(values, string(row.Values[0]))
		}
		return nil
	})
	return values, err
}

func each(ctx context.Context, q sqldb.Querier, statement string, args sqldb.Args, visit func([]string)) error {
	return q.Query(ctx, statement, args, func(row sqldb.Row) error {
		texts := make([]string, len(row.Values))
		for i, value := range row.Values {
			texts[i] = string(value)
		}
		visit(texts)
		return nil
	})
}

// CanScope reports whether keys could be unique within a column. A date or the state differs between two tries of one key.
func (t *Table) CanScope(column, state string) bool {
	kind := strings.ToLower(t.Type(column))
	return column != state && !strings.HasPrefix(kind, "timestamp") && !strings.HasPrefix(kind, "date")
}
