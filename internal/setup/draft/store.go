package draft

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

const (
	// maxRows bounds the rows from which a column's values are gathered, and maxValues those values.
	maxRows   = 1_000_000
	maxValues = 50
	// convincing is the score of a table that messages point to, or whose name or key says what it is.
	convincing = 4
)

// store is a table that may hold intentions.
type store struct {
	table *catalog.Table
	kinds map[string]sqldb.Column
	// columns gives the table's column for each of our names.
	columns map[string]string
	// unique lists the columns of each unique index.
	unique [][]string
	states []string
	// operation is the column that tells kinds of effect apart, and operations its values.
	operation  string
	operations []string
	// externalIDs are some of the provider's ids that the table stores.
	externalIDs []string
	// links says, for each class of message that points to these rows, where it holds what.
	links map[*class]map[string]string
}

func isKitTable(t *catalog.Table) bool { return strings.HasPrefix(t.Name, "reprise_kit.") }

func (st *store) isKit() bool { return st.table.Name == kit.IntentionsTable }

// nameScore says how much a table's name and its columns' names suggest intentions. 0 is not at all.
func nameScore(t *catalog.Table) int {
	score := 0
	if certainKey.Likeliest(t.ColumnNames()) != "" {
		score += convincing
	}
	if certainTable.Match(t.Name) || isKitTable(t) {
		score += convincing
	}
	if likelyTable.Match(t.Name) {
		score += 2
	}
	if usualNames["key"].Likeliest(t.ColumnNames()) != "" {
		score += 2
	}
	return score
}

// score puts what the messages show above any name, and a table in use above an empty one.
func (st *store) score() int {
	score := nameScore(st.table) + min(len(st.states), 1)
	for _, fields := range st.links {
		if fields["key"] != "" && usualNames["key"].Match(st.columns["key"]) {
			return score + 4*convincing
		}
	}
	if len(st.links) > 0 && likelyTable.Match(st.table.Name) {
		return score + convincing
	}
	return score
}

// readStore reads what the catalogue says of a table and, if its names are promising, some of its values.
func readStore(ctx context.Context, db sqldb.Querier, table *catalog.Table) (*store, error) {
	st := &store{table: table, kinds: map[string]sqldb.Column{}, columns: map[string]string{},
		links: map[*class]map[string]string{}}
	described, err := db.Describe(ctx, "SELECT * FROM "+db.Dialect().Table(table.Name))
	if err != nil {
		return nil, err
	}
	for _, column := range described {
		st.kinds[column.Name] = column
	}
	indexes, err := catalog.Indexes(ctx, db, table.Name)
	if err != nil {
		return nil, err
	}
	for _, index := range indexes {
		if index.Unique {
			st.unique = append(st.unique, index.Parts)
		}
	}
	st.nameColumns()
	if nameScore(table) == 0 {
		return st, nil
	}
	st.operations, err = st.values(ctx, db, st.operation, maxRows)
	if err != nil {
		return nil, err
	}
	if err := st.readStates(ctx, db); err != nil {
		return nil, err
	}
	st.externalIDs, err = st.values(ctx, db, st.columns["external_id"], maxValues)
	return st, err
}

// readStates lists the states that rows are in, then those that the column's type or constraint also allows.
func (st *store) readStates(ctx context.Context, db sqldb.Querier) error {
	column := st.columns["state"]
	if column == "" {
		return nil
	}
	declared, err := catalog.Declared(ctx, db, st.table.Name, column)
	if err != nil {
		return err
	}
	st.states, err = st.values(ctx, db, column, maxRows)
	for _, value := range declared {
		if !slices.Contains(st.states, value) {
			st.states = append(st.states, value)
		}
	}
	return err
}

// nameColumns guesses which column holds what, from their names and their types.
func (st *store) nameColumns() {
	free := st.table.ColumnNames()
	for _, name := range config.IntentionColumns {
		if column := usualNames[name].Likeliest(free); column != "" {
			st.columns[name] = column
			free = slices.DeleteFunc(free, func(other string) bool { return other == column })
		}
	}
	// A column that is just called amount holds minor units if it holds whole numbers.
	amount := st.columns["amount_decimal"]
	if st.columns["amount_minor"] != "" || st.kinds[amount].Kind == sqldb.KindInteger {
		st.columns["amount_minor"] = cmp.Or(st.columns["amount_minor"], amount)
		delete(st.columns, "amount_decimal")
	}
	st.operation = operations.Likeliest(free)
	if st.isKit() {
		st.operation = "flow"
	}
	st.nameScope()
}

// nameScope finds the column within which the key is unique, if it is not unique by itself.
func (st *store) nameScope() {
	key := st.columns["key"]
	if slices.ContainsFunc(st.unique, func(parts []string) bool { return slices.Equal(parts, []string{key}) }) {
		return
	}
	for _, parts := range st.unique {
		others := slices.DeleteFunc(slices.Clone(parts),
			func(part string) bool { return part == key || part == st.operation })
		if slices.Contains(parts, key) && len(others) == 1 && st.table.Has(others[0]) &&
			st.table.CanScope(others[0], st.columns["state"]) {
			st.columns["scope"] = others[0]
		}
	}
}

// values lists the different values of a column among some rows, the most frequent first.
func (st *store) values(ctx context.Context, db sqldb.Querier, column string, rows int) ([]string, error) {
	if column == "" {
		return nil, nil
	}
	d := db.Dialect()
	values, err := catalog.Values(ctx, db, fmt.Sprintf("SELECT v FROM (SELECT %s AS v FROM %s WHERE %[1]s IS NOT "+
		"NULL LIMIT %[3]d) s GROUP BY v ORDER BY count(*) DESC, v LIMIT %d",
		d.AsText(d.Quote(column)), d.Table(st.table.Name), rows, maxValues), nil)
	return slices.DeleteFunc(values, func(value string) bool { return len(value) > 100 }), err
}

// chosenOperation is the only value of the operation column, or the only one that reads as a charge, or "".
func (st *store) chosenOperation() string {
	if len(st.operations) == 1 {
		return st.operations[0]
	}
	likely := slices.DeleteFunc(slices.Clone(st.operations), func(value string) bool { return !readsAsCharge(value) })
	if len(likely) == 1 {
		return likely[0]
	}
	return ""
}

func readsAsCharge(name string) bool { return charging.Match(name) && !reversing.Match(name) }
