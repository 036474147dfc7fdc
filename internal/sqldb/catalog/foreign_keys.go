package catalog

import (
	"context"

	"github.com/reprise/reprise/internal/sqldb"
)

// ForeignKey says that Column holds a value of Target in another table. Table is named as in Tables.
type ForeignKey struct{ Column, Table, Target string }

// ForeignKeys lists a table's foreign keys of one column.
func ForeignKeys(ctx context.Context, q sqldb.Querier, table string) ([]ForeignKey, error) {
	statement := `SELECT own.attname,
			CASE WHEN pg_table_is_visible(c.oid) THEN relname::text ELSE nspname || '.' || relname END, target.attname
		FROM pg_constraint k JOIN pg_class c ON c.oid = confrelid JOIN pg_namespace n ON n.oid = relnamespace
		JOIN pg_attribute own ON own.attrelid = conrelid AND own.attnum = conkey[1]
		JOIN pg_attribute target ON target.attrelid = confrelid AND target.attnum = confkey[1]
		WHERE contype = 'f' AND cardinality(conkey) = 1 AND NOT relispartition AND conrelid = ` + regclass + `
		ORDER BY own.attnum`
	if q.Dialect() == sqldb.MySQL {
		statement = `SELECT min(column_name), min(referenced_table_name), min(referenced_column_name)
			FROM information_schema.key_column_usage WHERE ` + inMySQL + ` AND referenced_table_schema = DATABASE()
			GROUP BY constraint_name HAVING count(*) = 1 ORDER BY 1`
	}
	var found []ForeignKey
	err := each(ctx, q, statement, args(q.Dialect(), table), func(row []string) {
		found = append(found, ForeignKey{Column: row[0], Table: row[1], Target: row[2]})
	})
	return found, err
}
