package draft

import (
	"slices"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/form"
)

// needsQuery reports whether some value is not in the table itself. A query can have no gap, so it also needs
// every required column.
func (st *store) needsQuery() bool {
	missing := func(name string) bool { return st.columns[name] == "" }
	derives := func(name string) bool { return st.isDerived(st.columns[name]) }
	return slices.ContainsFunc(config.IntentionColumns, derives) && !slices.ContainsFunc(config.RequiredColumns, missing)
}

// describeColumn names one of the store's values for a person.
func (st *store) describeColumn(name string) string {
	if st.isDerived(name) {
		return name
	}
	return st.table.Name + "." + name
}

// query writes the intentions as a SELECT with the joins that it needs.
func (w *writer) query() {
	st := w.store
	d := st.dialect
	var selected, joins []string
	for _, name := range config.IntentionColumns {
		column := st.columns[name]
		if column == "" || (name == "amount_decimal" && st.columns["currency"] == "") {
			continue
		}
		if help := w.columnHelp(name); help != "" {
			w.Comment("%s: %s", name, help)
		}
		sharedByPayments := name == "state" || name == "amount_minor" || name == "amount_decimal"
		if n := st.derived[column].from; n != nil && n.owns() && sharedByPayments {
			w.Comment("%s: Taken from %s, which is wrong if one of its rows can have several payments.", name, n.Table)
		}
		selected = append(selected, st.expression(column)+" AS "+d.Quote(name))
		if n := st.derived[column].from; n != nil && !slices.Contains(joins, n.join(d)) {
			joins = append(joins, n.join(d))
		}
	}
	lines := []string{"SELECT " + selected[0]}
	for _, item := range selected[1:] {
		lines[len(lines)-1] += ","
		lines = append(lines, "       "+item)
	}
	lines = append(lines, "FROM "+d.Table(st.table.Name)+" "+ownAlias)
	lines = append(lines, joins...)
	if len(st.operations) > 0 {
		if value := w.askOperation(); value != "" {
			lines = append(lines, "WHERE "+st.expression(st.operation)+" = "+d.Literal(value))
		} else {
			w.Set("where", "", st.operationHelp()+" Add a WHERE to the query, and remove this line.")
		}
	}
	w.Under("query: |", func() {
		for _, line := range lines {
			w.Line("%s", config.Literal(form.Printable(line)))
		}
	})
}
