package sqldb

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// exchange makes the calls in one round trip, as one message: "EXECUTE a('1'); EXECUTE a('2'); ...".
//
// A pipeline of messages would be the usual way. But between two of them the server is neither idle nor at work, so
// no timeout runs, and a link that died there would keep the rows locked for good. The server reads a single message
// whole before it starts, under its timeout for idle transactions.
func exchange(ctx context.Context, conn *pgx.Conn, calls []*call) error {
	var script strings.Builder
	prepared := map[string]*pgconn.StatementDescription{}
	for _, c := range calls {
		if prepared[c.statement] == nil {
			name := fmt.Sprintf("together_%.16x", sha256.Sum256([]byte(c.statement)))
			description, err := conn.Prepare(ctx, name, c.statement)
			if err != nil {
				return err
			}
			prepared[c.statement] = description
		}
		if err := writeExecute(&script, prepared[c.statement], c.values); err != nil {
			return err
		}
	}
	results := conn.PgConn().Exec(ctx, script.String())
	for _, c := range calls {
		if !results.NextResult() {
			return cmp.Or(results.Close(), errors.New("a statement gave no result"))
		}
		rows := pgx.RowsFromResultReader(conn.TypeMap(), results.ResultReader())
		if err := visitRows(rows, withBytesDecoded(c.visit)); err != nil {
			_ = results.Close()
			return err
		}
		c.matched = rows.CommandTag().RowsAffected()
	}
	return results.Close()
}

// writeExecute writes one EXECUTE. Under sharedSettings, a quote is the only special character in a string.
func writeExecute(script *strings.Builder, statement *pgconn.StatementDescription, values []any) error {
	script.WriteString("EXECUTE " + statement.Name)
	separator := "("
	for i, value := range values {
		script.WriteString(separator)
		separator = ","
		var text string
		switch value := value.(type) {
		case nil:
			script.WriteString("NULL")
			continue
		case string:
			text = value
		case []byte:
			if statement.ParamOIDs[i] == pgtype.ByteaOID {
				text = `\x` + hex.EncodeToString(value)
			} else {
				text = string(value)
			}
		}
		if strings.Contains(text, "\x00") {
			return errors.New("a text cannot hold a NUL byte")
		}
		script.WriteByte('\'')
		script.WriteString(strings.ReplaceAll(text, "'", "''"))
		script.WriteByte('\'')
	}
	if len(values) > 0 {
		script.WriteByte(')')
	}
	script.WriteByte(';')
	return nil
}

// withBytesDecoded turns bytea values back into bytes: a script's results come only as text.
func withBytesDecoded(visit func(Row) error) func(Row) error {
	return func(row Row) error {
		for i, column := range row.Columns {
			if column.Kind != KindBytes || row.Values[i] == nil {
				continue
			}
			decoded, err := hex.AppendDecode([]byte{}, row.Values[i][len(`\x`):])
			if err != nil {
				return err
			}
			row.Values[i] = decoded
		}
		return visit(row)
	}
}
