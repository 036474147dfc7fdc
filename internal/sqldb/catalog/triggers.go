package catalog

import (
	"context"
	"regexp"
	"strings"

	"github.com/reprise/reprise/internal/sqldb"
)

// Touching names the triggers that set a column at each UPDATE of its table.
// A trigger is judged by its text, so one that sets the column by dynamic SQL is missed.
func Touching(ctx context.Context, q sqldb.Querier, table, column string) ([]string, error) {
	// A trigger such as moddatetime(updated_at) is given the column as an argument.
	statement := `
		SELECT 'trigger ' || tgname, prosrc, encode(tgargs, 'escape') FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
		WHERE tgrelid = ` + regclass + ` AND NOT tgisinternal AND tgenabled <> 'D' AND tgtype & 16 <> 0 ORDER BY 1`
	if q.Dialect() == sqldb.MySQL {
		statement = `
			SELECT CONCAT('trigger ', trigger_name), action_statement, '' FROM information_schema.triggers
			WHERE event_object_schema = COALESCE(@schema, DATABASE()) AND event_object_table = @table
			AND event_manipulation = 'UPDATE' ORDER BY 1`
	}
	name := `["` + "`" + `]?` + regexp.QuoteMeta(column) + `["` + "`" + `]?`
	assigns := regexp.MustCompile(`(?i)(\bNEW\.|\bSET\s+)` + name + `\s*:?=`)
	var found []string
	err := each(ctx, q, statement, args(q.Dialect(), table), func(row []string) {
		if assigns.MatchString(row[1]) || strings.Contains(`\000`+row[2], `\000`+column+`\000`) {
			found = append(found, row[0])
		}
	})
	return found, err
}

// Cascades lists the tables whose rows are deleted with a table's rows, by a foreign key.
func Cascades(ctx context.Context, q sqldb.Querier, table string) ([]string, error) {
	statement := `
		SELECT DISTINCT conrelid::regclass::text FROM pg_constraint
		WHERE confrelid = ` + regclass + ` AND contype = 'f' AND confdeltype = 'c' AND conparentid = 0 ORDER BY 1`
	if q.Dialect() == sqldb.MySQL {
		statement = `
			SELECT DISTINCT table_name FROM information_schema.referential_constraints
			WHERE unique_constraint_schema = COALESCE(@schema, DATABASE()) AND referenced_table_name = @table
			AND delete_rule = 'CASCADE' ORDER BY 1`
	}
	return Values(ctx, q, statement, args(q.Dialect(), table))
}
