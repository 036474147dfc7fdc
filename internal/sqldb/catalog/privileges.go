package catalog

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/sqldb"
)

// Role is the connected role, as a GRANT names it.
func Role(ctx context.Context, q sqldb.Querier) (string, error) {
	if q.Dialect() == sqldb.Postgres {
		return sqldb.Value(ctx, q, "SELECT quote_ident(current_user)", nil)
	}
	account, err := sqldb.Value(ctx, q, "SELECT CURRENT_USER()", nil)
	at := max(strings.LastIndex(account, "@"), 0)
	return sqldb.MySQL.Literal(account[:at]) + "@" + sqldb.MySQL.Literal(strings.TrimPrefix(account[at:], "@")), err
}

// Lacks returns those of privileges, such as UPDATE, that the role has neither on a table nor on any of its columns.
func Lacks(ctx context.Context, q sqldb.Querier, table string, privileges ...string) ([]string, error) {
	named := args(q.Dialect(), table)
	if q.Dialect() == sqldb.Postgres {
		named["privileges"] = sqldb.List(privileges)
		return Values(ctx, q, `SELECT p FROM unnest(CAST(@privileges AS text[])) p WHERE NOT
			CASE p WHEN 'DELETE' THEN has_table_privilege(`+regclass+`, p) ELSE has_any_column_privilege(`+regclass+`, p) END`, named)
	}
	schema, err := sqldb.Value(ctx, q, "SELECT COALESCE(@schema, DATABASE())", named)
	if err != nil {
		return nil, err
	}
	// information_schema leaves out what comes through a role.
	grants, err := Values(ctx, q, "SHOW GRANTS", nil)
	return slices.DeleteFunc(slices.Clone(privileges), func(privilege string) bool {
		return slices.ContainsFunc(grants, func(grant string) bool {
			return gives(grant, privilege, schema, strings.TrimPrefix(table, schema+"."))
		})
	}), err
}

var (
	mySQLGrant = regexp.MustCompile("^GRANT (.+) ON (?:\\*|`(.+)`)\\.(?:\\*|`(.+)`) TO ")
	// A grant names its databases as LIKE does. These apply to the name after regexp.QuoteMeta.
	wildcards = strings.NewReplacer(`\\_`, "_", `\\%`, "%", "_", ".", "%", ".*")
)

func gives(grant, privilege, schema, table string) bool {
	m := mySQLGrant.FindStringSubmatch(grant)
	if m == nil || (m[3] != "" && m[3] != table) {
		return false
	}
	if covered, _ := regexp.MatchString("^"+wildcards.Replace(regexp.QuoteMeta(m[2]))+"$", schema); m[2] != "" && !covered {
		return false
	}
	return slices.ContainsFunc(strings.Split(m[1], ", "), func(given string) bool {
		return given == "ALL PRIVILEGES" || given == privilege || strings.HasPrefix(given, privilege+" (")
	})
}

// HidesRows reports whether row-level security filters what the role reads of a table.
func HidesRows(ctx context.Context, q sqldb.Querier, table string) (bool, error) {
	if q.Dialect() != sqldb.Postgres {
		return false, nil
	}
	active, err := sqldb.Value(ctx, q, "SELECT row_security_active("+regclass+")", args(sqldb.Postgres, table))
	return active == "t", err
}

// QueryHidesRows is HidesRows for every table that a SELECT reads.
func QueryHidesRows(ctx context.Context, q sqldb.Querier, query string) (bool, error) {
	if q.Dialect() != sqldb.Postgres {
		return false, nil
	}
	active, err := sqldb.Value(ctx, q, sqldb.RowSecurityProbe(sqldb.Subquery(query, "probed")), nil)
	return active == "t", err
}
