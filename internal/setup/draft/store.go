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
	// provider is the one that the stored ids or their column's name give away, or "".
	provider string
	// object is the kind of Stripe object that the stored ids name, unless it is the default.
	object string
	// links says, for each class of message that points to these rows, where it holds what.
	links map[*class]map[string]string
}

func kitTable(t *catalog.Table) bool { return strings.HasPrefix(t.Name, "reprise_kit.") }

func (st *store) kit() bool { return st.table.Name == kit.IntentionsTable }

func nameScore(t *catalog.Table) int {
	score := 0
	if likeliest(certainKey, columnNames(t)) != "" {
		score += convincing
	}
	if is(certainTable, t.Name) || kitTable(t) {
		score += convincing
	}
	if is(likelyTable, t.Name) {
		score += 2
	}
	if likeliest(names["key"], columnNames(t)) != "" {
		score += 2
	}
	return score
}

// score puts what the messages show above any name, and a table in use above an empty one.
func (st *store) score() int {
	score := nameScore(st.table) + min(len(st.states), 1)
	for _, fields := range st.links {
		if fields["key"] != "" && is(names["key"], st.columns["key"]) {
			return score + 4*convincing
		}
	}
	if len(st.links) > 0 && is(likelyTable, st.table.Name) {
		return score + convincing
	}
	return score
}

func readStore(ctx context.Context, db sqldb.Querier, table *catalog.Table) (*store, error) {
	st := &store{table: table, kinds: map[string]sqldb.Column{}, columns: map[string]string{}, links: map[*class]map[string]string{}}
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
	if state := st.columns["state"]; state != "" {
		declared, err := catalog.Declared(ctx, db, table.Name, state)
		if err != nil {
			return nil, err
		}
		st.states, err = st.values(ctx, db, state, maxRows)
		if err != nil {
			return nil, err
		}
		st.states = append(st.states, slices.DeleteFunc(declared, func(value string) bool { return slices.Contains(st.states, value) })...)
	}
	ids, err := st.values(ctx, db, st.columns["external_id"], maxValues)
	st.provider = providerOf(st.columns["external_id"], ids)
	for prefix, object := range map[string]string{"ch_": "charge", "re_": "refund"} {
		if allStart(ids, prefix) {
			st.object = object
		}
	}
	return st, err
}

func (st *store) nameColumns() {
	free := columnNames(st.table)
	for _, name := range config.IntentionColumns {
		if column := likeliest(names[name], free); column != "" {
			st.columns[name] = column
			free = slices.DeleteFunc(free, func(other string) bool { return other == column })
		}
	}
	// A column that is just called amount holds minor units if it holds whole numbers.
	if amount := st.columns["amount_decimal"]; st.columns["amount_minor"] != "" || st.kinds[amount].Kind == sqldb.KindInteger {
		st.columns["amount_minor"] = cmp.Or(st.columns["amount_minor"], amount)
		delete(st.columns, "amount_decimal")
	}
	st.operation = likeliest(operations, free)
	if st.kit() {
		st.operation = "flow"
	}
	key := st.columns["key"]
	if slices.ContainsFunc(st.unique, func(parts []string) bool { return slices.Equal(parts, []string{key}) }) {
		return
	}
	for _, parts := range st.unique {
		others := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == key || part == st.operation })
		if slices.Contains(parts, key) && len(others) == 1 && st.table.Has(others[0]) && st.table.CanScope(others[0], st.columns["state"]) {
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
	values, err := catalog.Values(ctx, db, fmt.Sprintf("SELECT v FROM (SELECT %s AS v FROM %s WHERE %[1]s IS NOT NULL LIMIT %[3]d) s GROUP BY v ORDER BY count(*) DESC, v LIMIT %d",
		d.AsText(d.Quote(column)), d.Table(st.table.Name), rows, maxValues), nil)
	return slices.DeleteFunc(values, func(value string) bool { return len(value) > 100 }), err
}

func providerOf(column string, ids []string) string {
	switch {
	case strings.Contains(plain(column), "stripe"), allStart(ids, "pi_"):
		return "stripe"
	case strings.Contains(plain(column), "mollie"): // its ids start with tr_, but so do those of Stripe's transfers
		return "mollie"
	}
	return ""
}

func allStart(ids []string, prefix string) bool {
	return len(ids) > 0 && !slices.ContainsFunc(ids, func(id string) bool { return !strings.HasPrefix(id, prefix) })
}

// chosenOperation is the only value of the operation column, or the only one that reads as a charge, or "".
func (st *store) chosenOperation() string {
	if len(st.operations) == 1 {
		return st.operations[0]
	}
	likely := slices.DeleteFunc(slices.Clone(st.operations), func(value string) bool { return !charges(value) })
	if len(likely) == 1 {
		return likely[0]
	}
	return ""
}

func charges(name string) bool { return is(charging, name) && !is(reversing, name) }
