package sqldb

import (
	"errors"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
)

// Refusal gives the server's words when it refused a statement as written: bad syntax, a missing
// table, column or privilege, an unsupported form. Trying again cannot mend those.
func Refusal(err error) (cause string, refused bool) {
	var state string
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		state, cause = server.Code, server.Message
	}
	if server, ok := errors.AsType[*mysql.MySQLError](err); ok {
		state, cause = string(server.SQLState[:]), server.Message
	}
	return cause, strings.HasPrefix(state, "42") || state == "3F000" || state == "0A000"
}

// IsDuplicate reports whether MySQL refused a row because a unique value is taken.
func IsDuplicate(err error) bool {
	const duplicateEntry = 1062
	return errors.Is(err, &mysql.MySQLError{Number: duplicateEntry})
}
