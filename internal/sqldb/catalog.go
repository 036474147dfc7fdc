package sqldb

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// inMySQLTable matches the rows of information_schema that tableArgs names.
const inMySQLTable = "table_schema = COALESCE(@schema, DATABASE()) AND table_name = @table"

func tableArgs(name string) Args {
	if schema, table, found := strings.Cut(name, "."); found {
		return Args{"schema": Text(schema), "table": Text(table)}
	}
	return Args{"schema": {}, "table": Text(name)}
}

// WritableColumns lists the columns of a table that an INSERT may name: all but the generated ones.
func WritableColumns(ctx context.Context, q Querier, table string) ([]string, error) {
	statement, args := `SELECT attname FROM pg_attribute
		WHERE attrelid = CAST(@table AS text)::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''`,
		Args{"table": Text(Postgres.Table(table))}
	if q.Dialect() == MySQL {
		statement, args = "SELECT column_name FROM information_schema.columns WHERE "+inMySQLTable+
			" AND COALESCE(generation_expression, '') = ''", tableArgs(table)
	}
	var names []string
	err := q.Query(ctx, statement, args, func(row Row) error {
		names = append(names, string(row.Values[0]))
		return nil
	})
	return names, err
}

// CheckEngine refuses a MySQL table that has no transactions or row locks, such as a MyISAM one.
// Tx.Exec calls it for each table that a statement writes.
func CheckEngine(ctx context.Context, q Querier, table string) error {
	if q.Dialect() != MySQL {
		return nil
	}
	engine, err := Value(ctx, q, "SELECT engine FROM information_schema.tables WHERE "+inMySQLTable+
		" AND engine NOT IN (SELECT engine FROM information_schema.engines WHERE transactions = 'YES')", tableArgs(table))
	if err == nil && engine != "" {
		return fmt.Errorf("table %s uses %s, which has no transactions, so reprise will not write to it; run: ALTER TABLE %s ENGINE=InnoDB",
			table, engine, MySQL.Table(table))
	}
	return err
}

const mySQLName = "(?:`[^`]+`|[\\pL\\pN_$]+)"

var writtenTable = regexp.MustCompile(`(?i)\b(?:UPDATE|INSERT|REPLACE|DELETE(?:\s+` + mySQLName + `)*?\s+FROM|JOIN)` +
	`(?:\s+(?:LOW_PRIORITY|IGNORE|INTO)\b)*\s*(` + mySQLName + `(?:\.` + mySQLName + `)?)`)

// writtenTables lists the tables that a MySQL statement may write. A joined table counts, since it can be written.
func writtenTables(statement string) []string {
	var tables []string
	for _, match := range writtenTable.FindAllStringSubmatch(statement, -1) {
		tables = append(tables, strings.ReplaceAll(match[1], "`", ""))
	}
	return tables
}
