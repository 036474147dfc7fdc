package catalog

import (
	"context"

	"github.com/reprise/reprise/internal/sqldb"
)

// Index is an index that the server can use: one whose build failed is not listed.
type Index struct {
	Name   string
	Unique bool
	// Parts are its columns in order. An expression is given as the server prints it.
	Parts []string
	// Predicate is a partial index's condition.
	Predicate string
}

// Indexes lists those of a table's indexes that can find a value.
func Indexes(ctx context.Context, q sqldb.Querier, table string) ([]Index, error) {
	statement := `SELECT relname, indisunique::int, coalesce(attname, pg_get_indexdef(indexrelid, part, true)), pg_get_expr(indpred, indrelid, true)
		FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am ON pg_am.oid = relam
		CROSS JOIN generate_series(1, indnkeyatts) part
		LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[part - 1]
		WHERE indrelid = ` + regclass + ` AND indisvalid AND amname IN ('btree', 'hash') ORDER BY relname, part`
	if q.Dialect() == sqldb.MySQL {
		statement = `SELECT index_name, 1 - non_unique, column_name, '' FROM information_schema.statistics
			WHERE ` + inMySQL + ` AND index_type IN ('BTREE', 'HASH') ORDER BY index_name, seq_in_index`
	}
	var found []Index
	err := each(ctx, q, statement, args(q.Dialect(), table), func(row []string) {
		if len(found) == 0 || found[len(found)-1].Name != row[0] {
			found = append(found, Index{Name: row[0], Unique: row[1] == "1", Predicate: row[3]})
		}
		index := &found[len(found)-1]
		index.Parts = append(index.Parts, row[2])
	})
	return found, err
}
