package draft

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
	"github.com/reprise/reprise/internal/words"
)

// maxNeighbours bounds the foreign keys of one table that are followed.
const maxNeighbours = 8

// ownAlias names the table of intentions in a query.
const ownAlias = "t"

// neighbour is a table that is one foreign key away from the intentions.
type neighbour struct {
	catalog.ForeignKey
	table *catalog.Table
	alias string
}

// derived is a value that is no column of the table itself. Its name in the store says where it comes from.
type derived struct {
	expression string
	// from is nil for a value that is worked out from the table's own columns.
	from *neighbour
}

// findNeighbours follows the table's foreign keys, and the columns that are only named like one. It keeps the
// tables that are worth reading: lists of states or currencies, and orders or payments.
func (st *store) findNeighbours(ctx context.Context, db sqldb.Querier, tables []*catalog.Table) error {
	keys, err := catalog.ForeignKeys(ctx, db, st.table.Name)
	if err != nil {
		return err
	}
	d := db.Dialect()
	for _, column := range st.table.ColumnNames() {
		n := neighbourThrough(column, keys, tables)
		if n == nil || n.table == st.table || len(st.neighbours) == maxNeighbours {
			continue
		}
		if !n.owns() && !n.lists("state") && !n.lists("currency") {
			continue
		}
		n.alias = fmt.Sprintf("j%d", len(st.neighbours)+1)
		// This fails if the role may not read that table, or if the two columns only share a name.
		probe := "SELECT " + n.alias + ".* FROM " + d.Table(st.table.Name) + " " + ownAlias + " " + n.join(d) + " LIMIT 0"
		if _, err := catalog.Values(ctx, db, probe, nil); err == nil {
			st.neighbours = append(st.neighbours, n)
		} else if !sqldb.Rejected(err) {
			return err
		}
	}
	return nil
}

func neighbourThrough(column string, keys []catalog.ForeignKey, tables []*catalog.Table) *neighbour {
	declared := slices.IndexFunc(keys, func(key catalog.ForeignKey) bool { return key.Column == column })
	stem, endsInID := strings.CutSuffix(words.Plain(column), "id")
	for _, table := range tables {
		switch {
		case declared >= 0 && table.Name == keys[declared].Table:
			return &neighbour{ForeignKey: keys[declared], table: table}
		case declared < 0 && endsInID && table.Has("id") && slices.Contains(plurals(stem), words.Plain(table.Name)):
			return &neighbour{ForeignKey: catalog.ForeignKey{Column: column, Table: table.Name, Target: "id"}, table: table}
		}
	}
	return nil
}

// plurals lists the names that a table of such things may have.
func plurals(noun string) []string {
	return []string{noun, noun + "s", noun + "es", strings.TrimSuffix(noun, "y") + "ies"}
}

// owns reports whether the neighbour's row is what a payment is for, or the payment of a refund.
func (n *neighbour) owns() bool {
	return ownerTables.Match(n.Table) && !n.lists("state") && !n.lists("currency")
}

// lists reports whether the neighbour spells out the values of field, as "statuses" does for status_id.
func (n *neighbour) lists(field string) bool {
	return usualNames[field].Match(strings.TrimSuffix(words.Plain(n.Column), "id"))
}

func (n *neighbour) join(d sqldb.Dialect) string {
	return fmt.Sprintf("LEFT JOIN %s %s ON %[2]s.%s = %s", d.Table(n.Table), n.alias, sqlName(d, n.Target),
		ownAlias+"."+sqlName(d, n.Column))
}

// sqlName quotes a column's name only where it must, after an alias and a dot.
func sqlName(d sqldb.Dialect, name string) string {
	if simpleName.MatchString(name) {
		return name
	}
	return d.Quote(name)
}

// borrow makes a neighbour's column readable as the store's own, and returns its name there. "" gives "".
func (st *store) borrow(n *neighbour, column string) string {
	if column == "" {
		return ""
	}
	name := n.Table + "." + column
	if _, known := st.derived[name]; !known {
		st.derived[name] = derived{expression: n.alias + "." + sqlName(st.dialect, column), from: n}
	}
	return name
}

// borrowColumns takes from the neighbours what the table itself does not hold.
func (st *store) borrowColumns() {
	for _, n := range st.neighbours {
		for _, field := range []string{"state", "currency"} {
			label := labelNames.Likeliest(n.table.ColumnNames())
			if n.lists(field) && label != "" && st.kinds[n.Column].Kind != sqldb.KindText {
				st.columns[field] = st.borrow(n, label)
			}
		}
	}
	if paid := paidAtNames.Likeliest(st.table.ColumnNames()); st.columns["state"] == "" && paid != "" {
		name := "whether " + paid + " is set"
		st.columns["state"] = name
		st.derived[name] = derived{expression: "CASE WHEN " + ownAlias + "." + sqlName(st.dialect, paid) +
			" IS NULL THEN 'in_progress' ELSE 'succeeded' END"}
	}
	for _, n := range st.neighbours {
		if n.owns() {
			st.borrowFromOwner(n)
		}
	}
}

func (st *store) borrowFromOwner(n *neighbour) {
	names := n.table.ColumnNames()
	fill := func(field string, likely words.List) {
		if st.columns[field] == "" {
			st.columns[field] = st.borrow(n, likely.Likeliest(names))
		}
	}
	fill("currency", usualNames["currency"])
	// A refund may be partial, and its payment's state says nothing of it.
	if st.holdsRefunds() {
		return
	}
	fill("state", slices.Concat(paymentStateNames, usualNames["state"]))
	if st.columns["amount_decimal"] == "" {
		fill("amount_minor", usualNames["amount_minor"])
	}
	if st.columns["amount_minor"] == "" {
		fill("amount_decimal", usualNames["amount_decimal"])
	}
}

// expression is the SQL for one of the store's values.
func (st *store) expression(name string) string {
	if value, isDerived := st.derived[name]; isDerived {
		return value.expression
	}
	return ownAlias + "." + sqlName(st.dialect, name)
}

func (st *store) isDerived(name string) bool {
	_, found := st.derived[name]
	return found
}

// from is what a SELECT reads to get the table's columns and the derived values, each under its name.
func (st *store) from() string {
	d := st.dialect
	if len(st.derived) == 0 {
		return d.Table(st.table.Name)
	}
	statement := "SELECT " + ownAlias + ".*"
	for _, name := range slices.Sorted(maps.Keys(st.derived)) {
		statement += ", " + st.expression(name) + " AS " + d.Quote(name)
	}
	statement += " FROM " + d.Table(st.table.Name) + " " + ownAlias
	for _, n := range st.neighbours {
		statement += " " + n.join(d)
	}
	return sqldb.Subquery(statement, "joined")
}
