// Package sqlqueue is the SQL that every queue adapter shares: streaming, loading by id, and
// changing one row under a lock once its bytes have been compared.
package sqlqueue

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// The places, as a Source's Place expression gives them.
const (
	Failed = string(rune('0' + dossier.InFailureQueue))
	Live   = string(rune('0' + dossier.InLiveQueue))
	Held   = string(rune('0' + dossier.WithWorker))
	// FailedAndHeld is a failed message that a worker has taken. It is read as Held, and can be changed as Failed:
	// the comparison of its bytes then shows whether the hold is still the one that was judged dead.
	FailedAndHeld = "9"
)

// LivePrefix keeps the ids of a separate live table apart from those of the failed one.
const LivePrefix = "live:"

// Source is a table, or a user's query, whose rows are messages.
type Source struct {
	Table, Query string // one of them
	Where        string // which rows are messages; "" for all
	ID           string // the column that identifies a row
	Prefix       string // put before each id
	// Place is an SQL expression that gives one of the places above.
	Place string
	// NotFailed, if set, is true of every row whose place is not Failed. Unlike Place, it can use an index.
	NotFailed string
	// Appended means that each failure inserts a row, whose id comes from a counter.
	Appended bool
	// Lock, when set, replaces FOR UPDATE. It takes the row's id as @id.
	Lock string
	// Needs lists the other columns that must exist.
	Needs []string
	// Check looks further at the columns, once.
	Check func([]sqldb.Column) error
	// At and Fix say where the configuration names this source, and what to do when it does not fit.
	At  config.Block
	Fix string

	mutex   sync.Mutex
	columns []sqldb.Column
}

// Verify checks the source against the database, for an adapter that is about to query its table itself.
func (s *Source) Verify(ctx context.Context, q sqldb.Querier) error {
	_, err := s.describe(ctx, q)
	return err
}

// describe checks the source against the database when it is first used, and returns its columns.
func (s *Source) describe(ctx context.Context, q sqldb.Querier) ([]sqldb.Column, error) {
	s.mutex.Lock()
	known := s.columns
	s.mutex.Unlock()
	if known != nil {
		return known, nil
	}
	columns, err := q.Describe(ctx, s.selectStatement(q.Dialect(), "*", ""))
	if sqldb.Rejected(err) {
		return nil, s.At.Fault(fmt.Sprintf("cannot read %s: %v", s, err), s.Fix)
	}
	if err != nil {
		return nil, err
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
		if slices.Contains(names[:i], column.Name) {
			return nil, s.At.Fault(fmt.Sprintf("%s has two columns named %q", s, column.Name), "rename one with AS")
		}
	}
	for _, name := range append([]string{s.ID}, s.Needs...) {
		if !slices.Contains(names, name) {
			return nil, s.At.Fault(fmt.Sprintf("%s has no column %q (it has %s)", s, name, strings.Join(names, ", ")), s.Fix)
		}
	}
	if s.Check != nil {
		if err := s.Check(columns); err != nil {
			return nil, err
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.columns = columns
	return columns, nil
}

// String names the source in an error.
func (s *Source) String() string {
	if s.Table == "" {
		return "the queue's query"
	}
	return "table " + s.Table
}

// selectStatement builds a SELECT of the messages that meet condition.
func (s *Source) selectStatement(d sqldb.Dialect, columns, condition string) string {
	from := sqldb.Subquery(s.Query, "q")
	switch {
	case s.Table != "" && s.Where != "":
		from = d.Table(s.Table)
		condition = "(" + s.Where + "\n)" + prefixed(" AND ", condition)
	case s.Table != "":
		from = d.Table(s.Table)
	}
	return "SELECT " + columns + " FROM " + from + prefixed(" WHERE ", condition)
}

// prefixed puts prefix before a text that is not empty.
func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// binaryID reports whether ids are bytes, such as a UUID in BINARY(16). They are then named in hexadecimal.
func (s *Source) binaryID(columns []sqldb.Column) bool {
	return slices.Contains(columns, sqldb.Column{Name: s.ID, Kind: sqldb.KindBytes})
}

func (s *Source) idOf(value []byte, binary bool) string {
	if binary {
		return s.Prefix + hex.EncodeToString(value)
	}
	return s.Prefix + string(value)
}

// listStatement selects the id and the place of each message, as text.
func (s *Source) listStatement(d sqldb.Dialect, columns []sqldb.Column, condition string) string {
	id := d.AsText(d.Quote(s.ID))
	if s.binaryID(columns) {
		id = inHex(d, d.Quote(s.ID))
	}
	return s.selectStatement(d, "CONCAT("+d.Literal(s.Prefix)+", "+id+"), "+s.Place, condition)
}

// inHex is the SQL for a binary expression in lower-case hexadecimal.
func inHex(d sqldb.Dialect, expression string) string {
	if d == sqldb.MySQL {
		return "LOWER(HEX(" + expression + "))"
	}
	return "encode(" + expression + ", 'hex')"
}
