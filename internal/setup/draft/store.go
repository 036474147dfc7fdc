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
)

// store is a table that may hold intentions.
type store struct {
	table   *catalog.Table
	dialect sqldb.Dialect
	// neighbours are one foreign key away. derived holds the values that are read from them, or worked out.
	neighbours []*neighbour
	derived    map[string]derived
	// kinds describes each column and each derived value.
	kinds map[string]sqldb.Column
	// columns gives the table's column for each of our names.
	columns map[string]string
	// unique lists the columns of each unique index.
	unique [][]string
	// primaryKey is "" unless it is one column.
	primaryKey string
	states     []string
	// operation is the column that tells kinds of effect apart, and operations its values.
	operation  string
	operations []string
	// externalIDs are some of the provider's ids that the table stores.
	externalIDs []string
	// links says, for each class of message that points to these rows, where it holds what.
	links map[*class]map[string]string
	// referenceCompared says that the provider's payments were seen to carry the reference.
	referenceCompared bool
}

func isKitTable(t *catalog.Table) bool { return strings.HasPrefix(t.Name, "reprise_kit.") }

func (st *store) isKit() bool { return st.table.Name == kit.IntentionsTable }

// readStore reads what the catalogue says of a table and its neighbours among tables, and some of its values.
func readStore(ctx context.Context, db sqldb.Querier, table *catalog.Table, tables []*catalog.Table) (*store, error) {
	st := &store{
		table:   table,
		dialect: db.Dialect(),
		kinds:   map[string]sqldb.Column{},
		columns: map[string]string{},
		derived: map[string]derived{},
		links:   map[*class]map[string]string{},
	}
	if err := st.describe(ctx, db); err != nil {
		return nil, err
	}
	indexes, err := catalog.Indexes(ctx, db, table.Name)
	if err != nil {
		return nil, err
	}
	for _, index := range indexes {
		if index.Unique {
			st.unique = append(st.unique, index.Parts)
		}
		if len(index.Parts) == 1 && (index.Name == "PRIMARY" || strings.HasSuffix(index.Name, "_pkey")) {
			st.primaryKey = index.Parts[0]
		}
	}
	st.nameColumns()
	if err := st.lookAround(ctx, db, tables); err != nil {
		return nil, err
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

// describe learns the kind of each column, and of each value that has been derived so far.
func (st *store) describe(ctx context.Context, db sqldb.Querier) error {
	described, err := db.Describe(ctx, "SELECT * FROM "+st.from())
	for _, column := range described {
		st.kinds[column.Name] = column
	}
	return err
}

// lookAround completes the columns from the neighbours.
func (st *store) lookAround(ctx context.Context, db sqldb.Querier, tables []*catalog.Table) error {
	if st.isKit() {
		return nil
	}
	if err := st.findNeighbours(ctx, db, tables); err != nil {
		return err
	}
	st.borrowColumns()
	if st.holdsRefunds() {
		if err := st.findParent(ctx, db); err != nil {
			return err
		}
	}
	err := st.describe(ctx, db)
	// A column that is just called amount holds minor units if it holds whole numbers.
	amount := st.columns["amount_decimal"]
	if st.columns["amount_minor"] != "" || st.kinds[amount].Kind == sqldb.KindInteger {
		st.columns["amount_minor"] = cmp.Or(st.columns["amount_minor"], amount)
		delete(st.columns, "amount_decimal")
	}
	return err
}

// readStates lists the states that rows are in, then those that the column's type or constraint also allows.
func (st *store) readStates(ctx context.Context, db sqldb.Querier) error {
	column := st.columns["state"]
	if column == "" {
		return nil
	}
	declared, err := st.declaredStates(ctx, db, column)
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

// declaredStates lists the states that the schema allows: in a type, a constraint or a table of states.
func (st *store) declaredStates(ctx context.Context, db sqldb.Querier, column string) ([]string, error) {
	value, isDerived := st.derived[column]
	switch n := value.from; {
	case !isDerived:
		return catalog.Declared(ctx, db, st.table.Name, column)
	case n == nil:
		return nil, nil
	case n.lists("state"):
		return catalog.Values(ctx, db, fmt.Sprintf("SELECT %s FROM %s %s ORDER BY 1 LIMIT %d",
			value.expression, st.dialect.Table(n.Table), n.alias, maxValues), nil)
	default:
		return catalog.Declared(ctx, db, n.Table, strings.TrimPrefix(column, n.Table+"."))
	}
}

// likeliestExternalID is the one of a table's columns that holds the provider's id of the effect, or "".
func likeliestExternalID(table *catalog.Table, names []string) string {
	refunds := refundTables.Match(table.Name)
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		isNumber := strings.Contains(table.Type(name), "int")
		return isNumber || otherIDNames.Match(name) || (refunds && parentNames.Match(name))
	})
	if refunds {
		return slices.Concat(refundIDNames, usualNames["external_id"]).Likeliest(names)
	}
	return usualNames["external_id"].Likeliest(names)
}

// uniqueColumns lists the columns that are unique by themselves.
func (st *store) uniqueColumns() []string {
	var columns []string
	for _, parts := range st.unique {
		if len(parts) == 1 && st.table.Has(parts[0]) {
			columns = append(columns, parts[0])
		}
	}
	return columns
}

// nameColumns guesses which column holds what, from their names and their types.
func (st *store) nameColumns() {
	free := st.table.ColumnNames()
	for _, name := range config.IntentionColumns {
		column := usualNames[name].Likeliest(free)
		if name == "external_id" {
			column = likeliestExternalID(st.table, free)
		}
		if column != "" {
			st.columns[name] = column
			free = slices.DeleteFunc(free, func(other string) bool { return other == column })
		}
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
		d.AsText(d.Quote(column)), st.from(), rows, maxValues), nil)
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
