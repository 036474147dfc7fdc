package sqldb

import "context"

// IsUnique reports whether a unique index covers one column of a table, alone and in every row.
func IsUnique(ctx context.Context, q Querier, table, column string) (bool, error) {
	statement := `SELECT 1 FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
		WHERE indrelid = CAST(@table AS text)::regclass AND attname = @column
		AND indisunique AND indisvalid AND indpred IS NULL AND indnkeyatts = 1`
	args := Args{"table": Text(Postgres.Table(table))}
	if q.Dialect() == MySQL {
		statement = "SELECT 1 FROM information_schema.statistics WHERE " + inMySQLTable +
			" AND non_unique = 0 GROUP BY index_name HAVING count(*) = 1 AND max(column_name) = @column"
		args = tableArgs(table)
	}
	args["column"] = Text(column)
	found, err := Value(ctx, q, statement, args)
	return found != "", err
}
