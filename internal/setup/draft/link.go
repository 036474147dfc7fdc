package draft

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/setup/sample"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/words"
)

// comparedFields are looked for in a message by comparing its values with its intention's.
var comparedFields = []string{"scope", "reference", "amount_minor", "amount_decimal", "currency"}

// row is an intention, by the table's own column names.
type row map[string]string

// link finds where each class of message holds the key, by looking its values up in the table. Names
// only break ties: a refund's message has an idempotencyKey too, and must not join the flow of charges.
func (st *store) link(ctx context.Context, db sqldb.Querier, queues []*queue) error {
	var classes []*class
	for _, q := range queues {
		classes = append(classes, q.classes...)
	}
	values := distinctValues(classes)
	for _, column := range st.possibleKeys() {
		if err := st.linkBy(ctx, db, "key", column, classes, values); err != nil {
			return err
		}
		if len(st.links) > 0 {
			st.columns["key"] = column
			return nil
		}
	}
	// Any column that is unique names a row as well as a key does.
	st.columns["key"] = cmp.Or(st.columns["key"], st.primaryKey)
	// A message with no key can still be matched by its order.
	charges := slices.DeleteFunc(classes, func(c *class) bool { return !readsAsCharge(c.shortName()) })
	err := st.linkBy(ctx, db, "match", st.columns["reference"], charges, values)
	if len(st.links) > 0 {
		st.columns["match"] = st.columns["reference"]
	}
	return err
}

func distinctValues(classes []*class) []string {
	var values []string
	for _, c := range classes {
		for _, m := range c.firstMessages() {
			for _, path := range m.Paths {
				values = append(values, m.Values[path])
			}
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// possibleKeys is the column that is named like a key or, with none, every column that is unique by itself.
func (st *store) possibleKeys() []string {
	if key := st.columns["key"]; key != "" {
		return []string{key}
	}
	return st.uniqueColumns()
}

// linkBy links the classes whose messages hold a value of column. field is "key" or "match".
func (st *store) linkBy(
	ctx context.Context, db sqldb.Querier, field, column string, classes []*class, values []string,
) error {
	if column == "" {
		return nil
	}
	rows, err := st.rowsWith(ctx, db, column, values)
	if err != nil {
		return err
	}
	for _, c := range classes {
		path := c.bestPath(field, func(m *sample.Message, path string) bool {
			if rows[m.Values[path]] == nil {
				return false
			}
			// Any small number is some row's id, and any text that all messages share may be some row's key.
			mayBeChance := st.kinds[column].Kind == sqldb.KindInteger || c.isConstant(path)
			return !mayBeChance || nameSuits(field, path) || (field == "key" && st.namesRow(path))
		})
		if path == "" || st.isOtherWork(c, column) {
			continue
		}
		fields := map[string]string{field: path}
		rowOf := func(m *sample.Message) row { return rows[m.Values[path]] }
		for _, name := range comparedFields {
			if found := st.agreeingPath(c, name, rowOf); found != "" {
				fields[name] = found
			}
		}
		st.links[c] = fields
	}
	return nil
}

// namesRow reports whether a path is named after the table, as paymentId is after shop_payments.
func (st *store) namesRow(path string) bool {
	table := words.Plain(st.table.Name)
	for _, name := range spellings(path) {
		noun := strings.TrimSuffix(words.Plain(name), "id")
		endsTable := func(plural string) bool { return strings.HasSuffix(table, plural) }
		if len(noun) > 2 && slices.ContainsFunc(plurals(noun), endsTable) {
			return true
		}
	}
	return false
}

// isOtherWork reports whether a class names these rows by column, but does not make their effect.
func (st *store) isOtherWork(c *class, column string) bool {
	name := c.shortName()
	if reversing.Match(name) && !reversing.Match(st.table.Name+st.chosenOperation()) {
		return true
	}
	// Few messages hold an idempotency key, but many hold a row's id.
	holdsKey := usualNames["key"].Match(column)
	return !holdsKey && (bystanders.Match(name) || (st.holdsRefunds() && !refundTables.Match(name)))
}

// rowsWith reads the flow's intentions in which a column holds one of values, and returns them by that value.
func (st *store) rowsWith(ctx context.Context, db sqldb.Querier, column string, values []string) (map[string]row, error) {
	d := db.Dialect()
	selected := []string{d.Quote(column)}
	for _, name := range append([]string{"external_id"}, comparedFields...) {
		if st.columns[name] != "" {
			selected = append(selected, d.Quote(st.columns[name]))
		}
	}
	found := map[string]row{}
	for chunk := range slices.Chunk(values, sqldb.ListSize) {
		condition, list := intentions.Holds(d, st.kinds[column], "values", chunk)
		if operation := st.chosenOperation(); operation != "" {
			condition += " AND " + d.Quote(st.operation) + " = " + d.Literal(operation)
		}
		statement := "SELECT " + strings.Join(selected, ", ") + " FROM " + st.from() +
			" WHERE " + condition + " LIMIT 100000"
		err := db.Query(ctx, statement, sqldb.Args{"values": list}, func(r sqldb.Row) error {
			cells := row{}
			for i, value := range r.Values {
				cells[r.Columns[i].Name] = strings.TrimRight(intentions.AsText(r.Columns[i], value), " ")
			}
			found[cells[column]] = cells
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// agreeingPath is the path that holds the intention's value of field in most of the messages that have
// an intention, or "".
func (st *store) agreeingPath(c *class, field string, rowOf func(*sample.Message) row) string {
	agrees := func(m *sample.Message, path string) bool { return st.agrees(field, m.Values[path], rowOf(m)) }
	path := c.bestPath(field, agrees)
	majority := 0
	for _, m := range c.firstMessages() {
		if agrees(m, path) {
			majority++
		} else if rowOf(m) != nil {
			majority--
		}
	}
	if majority <= 0 {
		return ""
	}
	return path
}

// agrees reports whether a message's value is what the intention holds for field.
func (st *store) agrees(field, value string, intention row) bool {
	held := intention[st.columns[field]]
	switch {
	case held == "":
		return false
	case field == "amount_decimal":
		currency := intention[st.columns["currency"]]
		ours, ourErr := dossier.ParseDecimal(value, currency)
		theirs, theirErr := dossier.ParseDecimal(held, currency)
		return ourErr == nil && theirErr == nil && ours == theirs
	case field == "currency":
		return strings.EqualFold(value, held)
	}
	return value == held
}
