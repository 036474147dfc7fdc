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
	statement := `SELECT attname FROM pg_attribute
		WHERE attrelid = CAST(@table AS text)::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''`
	args := Args{"table": Text(Postgres.Table(table))}
	if q.Dialect() == MySQL {
		statement = "SELECT column_name FROM information_schema.columns WHERE " + inMySQLTable +
			" AND COALESCE(generation_expression, '') = ''"
		args = tableArgs(table)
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

// CheckEngines is CheckEngine for each table that a statement writes.
func CheckEngines(ctx context.Context, q Querier, statement string) error {
	for _, table := range writtenTables(statement) {
		if err := CheckEngine(ctx, q, table); err != nil {
			return err
		}
	}
	return nil
}

const (
	mySQLWord = "(?:`[^`]+`|[\\pL\\pN_$]+)"
	mySQLName = mySQLWord + `(?:\.` + mySQLWord + `)?`
)

var (
	// targets matches the part of a statement that names what it writes, up to its values or its condition.
	targets = regexp.MustCompile(`(?is)\b(?:UPDATE|INSERT|REPLACE|DELETE)\b(.*?)(?:\b(?:SET|VALUES?|SELECT|WHERE)\b|$)`)
	// columnList is what follows the table in an INSERT.
	columnList = regexp.MustCompile(`(?s)\([^()]*\)\s*$`)
	identifier = regexp.MustCompile(mySQLName)
)

// writtenTables lists the names among which are the tables that a MySQL statement writes. The others,
// keywords and aliases, name no table.
func writtenTables(statement string) []string {
	match := targets.FindStringSubmatch(statement)
	if match == nil {
		return nil
	}
	tables := identifier.FindAllString(columnList.ReplaceAllString(match[1], ""), -1)
	for i := range tables {
		tables[i] = strings.ReplaceAll(tables[i], "`", "")
	}
	return tables
}
