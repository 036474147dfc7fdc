package draft

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/setup/sample"
	"github.com/reprise/reprise/internal/sqldb"
)

// maxLinked is how many messages of a class are looked for among the intentions.
const maxLinked = 30

// row is an intention, by the table's own column names.
type row map[string]string

// link finds where each class of message holds the key, by looking its values up in the table. Names
// only break ties: a refund's message has an idempotencyKey too, and must not join the flow of charges.
func (st *store) link(ctx context.Context, db sqldb.Querier, queues []*queue) error {
	if nameScore(st.table) == 0 {
		return nil
	}
	var classes []*class
	var values []string
	for _, q := range queues {
		for _, c := range q.classes {
			classes = append(classes, c)
			for _, m := range c.some() {
				for _, path := range m.Paths {
					values = append(values, m.Values[path])
				}
			}
		}
	}
	slices.Sort(values)
	values = slices.Compact(values)
	keys := []string{st.columns["key"]}
	if keys[0] == "" {
		keys = slices.Concat(slices.DeleteFunc(slices.Clone(st.unique), func(parts []string) bool { return len(parts) > 1 || !st.table.Has(parts[0]) })...)
	}
	for _, column := range keys {
		if err := st.linkBy(ctx, db, "key", column, classes, values); err != nil {
			return err
		}
		if len(st.links) > 0 {
			st.columns["key"] = column
			return nil
		}
	}
	// A message with no key can still be matched by its order.
	err := st.linkBy(ctx, db, "match", st.columns["reference"], slices.DeleteFunc(classes, func(c *class) bool { return !charges(c.short()) }), values)
	if len(st.links) > 0 {
		st.columns["match"] = st.columns["reference"]
	}
	return err
}

func (c *class) some() []*sample.Message { return c.messages[:min(len(c.messages), maxLinked)] }

// short is the class's name without its namespace.
func (c *class) short() string { return c.name[strings.LastIndex(c.name, `\`)+1:] }

// paths lists those of the class's messages, shallowest first.
func (c *class) paths() []string {
	var paths []string
	for _, m := range c.some() {
		for _, path := range m.Paths {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (st *store) linkBy(ctx context.Context, db sqldb.Querier, role, column string, classes []*class, values []string) error {
	if column == "" {
		return nil
	}
	rows, err := st.rows(ctx, db, column, values)
	for _, c := range classes {
		path := c.best(role, func(m *sample.Message, path string) bool { return rows[m.Values[path]] != nil })
		// Any small number is some row's id, and any text that all messages share may be some row's key.
		if path == "" || (is(reversing, c.short()) && !is(reversing, st.table.Name+st.chosenOperation())) ||
			(!named(role, path) && (st.kinds[column].Kind == sqldb.KindInteger || c.constant(path))) {
			continue
		}
		fields := map[string]string{role: path}
		for _, name := range []string{"scope", "reference", "amount_minor", "amount_decimal", "currency"} {
			if found := c.equal(name, path, rows, st.columns); found != "" {
				fields[name] = found
			}
		}
		st.links[c] = fields
	}
	return err
}

// rows reads the flow's intentions in which a column holds one of values.
func (st *store) rows(ctx context.Context, db sqldb.Querier, column string, values []string) (map[string]row, error) {
	d := db.Dialect()
	found := map[string]row{}
	selected := []string{d.Quote(column)}
	for _, name := range []string{"scope", "reference", "amount_minor", "amount_decimal", "currency"} {
		if st.columns[name] != "" {
			selected = append(selected, d.Quote(st.columns[name]))
		}
	}
	for chunk := range slices.Chunk(values, sqldb.ListSize) {
		condition, list := d.Among(st.kinds[column], "values", chunk)
		if operation := st.chosenOperation(); operation != "" {
			condition += " AND " + d.Quote(st.operation) + " = " + d.Literal(operation)
		}
		statement := "SELECT " + strings.Join(selected, ", ") + " FROM " + d.Table(st.table.Name) + " WHERE " + condition + " LIMIT 100000"
		err := db.Query(ctx, statement, sqldb.Args{"values": list}, func(r sqldb.Row) error {
			cells := row{}
			for i, value := range r.Values {
				cells[r.Columns[i].Name] = strings.TrimRight(string(value), " ")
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

// best is the path that fits the most messages, or "" if none fits any.
func (c *class) best(role string, fits func(m *sample.Message, path string) bool) (best string) {
	most := 0
	for _, path := range c.paths() {
		score := 0
		for _, m := range c.some() {
			if m.Values[path] != "" && fits(m, path) {
				score += 2
			}
		}
		if score > 0 && named(role, path) {
			score++
		}
		if score > most {
			best = path
			most = score
		}
	}
	return best
}

// equal is the path that holds the intention's value in most of the messages that have an intention, or "".
func (c *class) equal(name, keyPath string, rows map[string]row, columns map[string]string) string {
	fits := func(m *sample.Message, path string) bool {
		r := rows[m.Values[keyPath]]
		value := m.Values[path]
		held := r[columns[name]]
		switch name {
		case "amount_decimal":
			a, errA := dossier.ParseDecimal(value, r[columns["currency"]])
			b, errB := dossier.ParseDecimal(held, r[columns["currency"]])
			return cmp.Or(errA, errB) == nil && a == b
		case "currency":
			return held != "" && strings.EqualFold(value, held)
		}
		return held != "" && value == held
	}
	path := c.best(name, fits)
	lead := 0
	for _, m := range c.some() {
		if fits(m, path) {
			lead++
		} else if rows[m.Values[keyPath]] != nil {
			lead--
		}
	}
	if lead <= 0 {
		return ""
	}
	return path
}

func (c *class) constant(path string) bool {
	return len(c.some()) > 1 && !slices.ContainsFunc(c.some(), func(m *sample.Message) bool { return m.Values[path] != c.messages[0].Values[path] })
}

// spellings are the words by which a path may be known: all of it, as in order.ref, and its last part.
func spellings(path string) []string {
	return []string{path[strings.LastIndexAny(path, `\:`)+1:], path[strings.LastIndexAny(path, `.:`)+1:]}
}

func named(role, path string) bool {
	if role == "match" {
		role = "reference"
	}
	return likeliest(names[role], spellings(path)) != ""
}

// byName guesses a class's fields when no intention confirms them. An amount's unit cannot be told so, unless its name says it.
func (c *class) byName() map[string]string {
	fields := map[string]string{}
	for _, role := range []string{"key", "reference", "amount_minor", "currency"} {
		for _, pattern := range names[role] {
			for _, path := range c.paths() {
				if fields[role] == "" && slices.ContainsFunc(spellings(path), func(word string) bool { return pattern.MatchString(plain(word)) }) {
					fields[role] = path
				}
			}
		}
	}
	return fields
}
