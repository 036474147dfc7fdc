package sqldb

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/encoding/charmap"
)

// Charset is the set of characters that a PostgreSQL database can store. The zero Charset holds them all.
type Charset struct {
	characters *charmap.Charmap
}

// singleByte lists the encodings that hold 256 characters, by PostgreSQL's names.
var singleByte = map[string]*charmap.Charmap{
	"LATIN1": charmap.ISO8859_1, "LATIN2": charmap.ISO8859_2, "LATIN5": charmap.ISO8859_9, "LATIN9": charmap.ISO8859_15,
	"WIN1250": charmap.Windows1250, "WIN1251": charmap.Windows1251, "WIN1252": charmap.Windows1252,
	"KOI8R": charmap.KOI8R,
}

// CharsetOf is that of a connection's database. SQL_ASCII stores any bytes, so it holds every character.
func CharsetOf(conn *pgx.Conn) Charset {
	return Charset{singleByte[conn.PgConn().ParameterStatus("server_encoding")]}
}

// Complete reports whether every character can be stored.
func (c Charset) Complete() bool { return c.characters == nil }

// Lacks reports whether a character cannot be stored. The server refuses any statement that carries one.
func (c Charset) Lacks(character rune) bool {
	if c.Complete() || character < utf8.RuneSelf {
		return false
	}
	_, found := c.characters.EncodeRune(character)
	return !found
}

// narrow leaves out of each List the items that the database cannot store. No row can match them, and one of them
// would fail the query for all the others.
func (c Charset) narrow(args Args) Args {
	if c.Complete() {
		return args
	}
	narrowed := maps.Clone(args)
	for name, arg := range args {
		if arg.list {
			narrowed[name] = List(slices.DeleteFunc(slices.Clone(arg.items), func(item string) bool {
				return strings.ContainsFunc(item, c.Lacks)
			}))
		}
	}
	return narrowed
}
