package sqldb

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Rejected reports whether the server refused a statement as written: bad syntax, an unknown name or no privilege.
func Rejected(err error) bool {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.HasPrefix(server.Code, "42") || strings.HasPrefix(server.Code, "22") || server.Code == "3F000" || server.Code == "0A000"
	}
	server, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && string(server.SQLState[:2]) == "42"
}

// IsDuplicate reports whether MySQL refused a row because a unique value is taken.
func IsDuplicate(err error) bool {
	const duplicateEntry = 1062
	return errors.Is(err, &mysql.MySQLError{Number: duplicateEntry})
}

// RolledBack reports whether the server answered a COMMIT with a refusal, as for a deferred constraint.
func RolledBack(err error) bool {
	server, ok := errors.AsType[*pgconn.PgError](err)
	return ok && server.SeverityUnlocalized == "ERROR"
}

// Explain turns a lost connection, or a failure to connect or to write on a standby, into one line with its fix.
func Explain(pool *pgxpool.Pool, err error) error {
	server, fromServer := errors.AsType[*pgconn.PgError](err)
	if connect, ok := errors.AsType[*pgconn.ConnectError](err); ok && !errors.Is(err, context.Canceled) {
		cause, _, _ := strings.Cut(connect.Unwrap().Error(), "\n")
		switch {
		case fromServer:
			cause = server.Message
		case errors.Is(err, ErrSilent):
			cause = ErrSilent.Error()
		}
		return cannotConnect(PoolName(pool), cause)
	}
	if fromServer && server.Code == "0A000" && strings.Contains(server.Message, "during recovery") {
		return ErrStandby
	}
	// For some statements, pgx reports only that it has closed the connection, and not why.
	if errors.Is(err, pgconn.ErrConnClosed) {
		return silent(PoolName(pool))
	}
	return err
}

func cannotConnect(name, cause string) error {
	return fmt.Errorf("cannot connect to database %s: %s; check that the server is up and that the URL is right", name, cause)
}
