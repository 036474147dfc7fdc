package intentions

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/sqldb"
)

// A binary column may hold a UUID, a hash or plain text. Messages, providers and people know all three as text.

const uuidBytes = 16

// AsText gives the value of a column that names something, such as the key, as text.
func AsText(column sqldb.Column, value []byte) string {
	switch {
	case column.Kind != sqldb.KindBytes || printable(value):
		return string(value)
	case len(value) == uuidBytes:
		return fmt.Sprintf("%x-%x-%x-%x-%x", value[:4], value[4:6], value[6:8], value[8:10], value[10:])
	}
	return hex.EncodeToString(value)
}

func printable(value []byte) bool {
	return utf8.Valid(value) && !strings.ContainsFunc(string(value), func(r rune) bool { return !unicode.IsPrint(r) })
}

// asBytes lists the values of a binary column that these texts can stand for.
func asBytes(texts []string) []string {
	values := make([]string, 0, len(texts))
	for _, text := range texts {
		if printable([]byte(text)) {
			values = append(values, text)
		}
		digits := text
		if len(text) == len("00000000-0000-0000-0000-000000000000") {
			digits = strings.ReplaceAll(text, "-", "")
		}
		// Printable bytes read as text, so their digits name another row: "3132" is not "12".
		if decoded, err := hex.DecodeString(digits); err == nil && !printable(decoded) {
			values = append(values, string(decoded))
		}
	}
	return values
}

// among gives the condition that a column, by our name for it, holds one of values, and the argument for it.
func (s *source) among(name, argument string, values []string) (string, sqldb.Arg) {
	return Holds(s.dialect, s.columns[name], argument, values)
}

// Holds is Dialect.Among for a column that may be binary.
func Holds(d sqldb.Dialect, column sqldb.Column, argument string, values []string) (string, sqldb.Arg) {
	if column.Kind == sqldb.KindBytes {
		return d.In(d.Quote(column.Name), argument), sqldb.BinaryList(asBytes(values))
	}
	return d.Among(column, argument, values)
}
