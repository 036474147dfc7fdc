package sqldb

import (
	"encoding/hex"
	"strings"
)

// Dialect is a family of databases.
type Dialect uint8

// The dialects. MySQL includes MariaDB.
const (
	Postgres Dialect = iota
	MySQL
)

// DialectOf reads the dialect from a URL's scheme.
func DialectOf(url string) Dialect {
	scheme, _, _ := strings.Cut(strings.ToLower(url), "://")
	if strings.Contains(scheme, "mysql") || scheme == "mariadb" {
		return MySQL
	}
	return Postgres
}

// Quote makes one identifier of name.
func (d Dialect) Quote(name string) string {
	mark := `"`
	if d == MySQL {
		mark = "`"
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

// Table quotes "table" or "schema.table". Each part may come quoted already.
func (d Dialect) Table(name string) string {
	parts := strings.SplitN(name, ".", 2)
	for i, part := range parts {
		if last := len(part) - 1; last > 1 && part[0] == part[last] && (part[0] == '"' || part[0] == '`') {
			part = part[1:last]
		}
		parts[i] = d.Quote(part)
	}
	return strings.Join(parts, ".")
}

// Literal writes a value into a statement, for where the planner must see it to use a partial index.
// It is safe under either setting of the server's backslash rule.
func (d Dialect) Literal(value string) string {
	quoted := "'" + strings.ReplaceAll(value, "'", "''") + "'"
	switch {
	case !strings.Contains(value, `\`):
		return quoted
	case d == MySQL:
		return "_utf8mb4 X'" + hex.EncodeToString([]byte(value)) + "'"
	}
	return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
}

// In is the condition that expression is in the List argument called name.
func (d Dialect) In(expression, name string) string {
	if d == MySQL {
		return expression + " IN (@" + name + ")"
	}
	return expression + " = ANY(@" + name + ")"
}

// AsText casts an expression to text.
func (d Dialect) AsText(expression string) string {
	if d == MySQL {
		return "CAST(" + expression + " AS CHAR)"
	}
	return "CAST(" + expression + " AS text)"
}
