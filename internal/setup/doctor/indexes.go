package doctor

import (
	"context"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

// largeTable is the size from which reading every row is felt.
const largeTable = 100_000

// lookedUp are the columns by which preview and show ask for intentions.
var lookedUp = []string{"key", "match", "reference", "external_id", "correlation_id", "aggregate", "parent"}

func (f *flowDoctor) indexes(ctx context.Context, c *check) error {
	r := f.records
	d := f.db.Dialect()
	if r.table == nil {
		c.add(Skipped, "no index can be seen through %s; "+
			"the table behind it needs one on its state, key, reference and external id", r.name(f.Intentions))
		return nil
	}
	var needs, statements []string
	open, err := f.openIndex(ctx)
	if err != nil {
		return err
	}
	if open != "" {
		needs = []string{"the unfinished intentions"}
		statements = []string{open}
	}
	for _, name := range lookedUp {
		if name == "aggregate" && f.Intentions.Kit { // it has a partial index for each way in which that is asked
			continue
		}
		if name == "parent" && (f.Local() || !f.Provider.Info().ByParent) {
			continue
		}
		if statement := f.lookupIndex(name); statement != "" && !slices.Contains(statements, statement) {
			needs = append(needs, "one by "+r.tableColumn[name])
			statements = append(statements, statement)
		}
	}
	if len(needs) > 0 {
		how := "run each statement on its own; none blocks the application's writes"
		if r.table.Partitioned || d == sqldb.MySQL {
			how = "run these at a quiet time"
		}
		c.add(Warning, "all of %s is read to find %s", r.table.Name, strings.Join(needs, ", or ")).
			fix("%s", how).sql(statements...)
	}
	if r.tableColumn["state"] == "" && r.table.Rows >= largeTable {
		c.add(Warning, "the query computes the state, so preview may read all %s of %s", count(r.table.Rows, "row"),
			r.table.Name).
			fix(`index the expression, or select a column as it is and map its values under "states"`).
			at(r.at.At("query"))
	}
	c.otherwise("%s needs no other index", r.table.Name)
	return nil
}

// openIndex is the statement that lets preview read only the unfinished intentions, or "" if it can already.
func (f *flowDoctor) openIndex(ctx context.Context) (string, error) {
	r := f.records
	d := f.db.Dialect()
	state := r.tableColumn["state"]
	switch {
	case state == "":
		return "", nil
	case d == sqldb.MySQL && f.hasIndexOn(state, state):
		return "", nil
	case d == sqldb.MySQL:
		return r.createIndex(d, "INDEX", state, r.quoted(d, state), ""), nil
	}
	condition := strings.ReplaceAll(r.Unfinished, d.Quote(r.Columns["state"].Name), d.Quote(state))
	// No index holds ctid, so none is chosen merely for being smaller than the table.
	plan, err := f.plan(ctx, "SELECT ctid FROM "+d.Table(r.table.Name)+" WHERE "+condition)
	if err != nil || !strings.Contains(plan, "Seq Scan") {
		return "", err
	}
	// An index may have the flow's "where" in its condition too. One on that alone leaves the state to a filter.
	plan, err = f.plan(ctx, "SELECT * FROM "+r.From+" WHERE "+r.Where+" AND "+r.Unfinished)
	if err != nil || !regexp.MustCompile(`Filter: .*`+regexp.QuoteMeta(state)).MatchString(plan) {
		return "", err
	}
	// The name follows the condition, so that an index made for other "states" is not in the way.
	suffix := fmt.Sprintf("open_%04x", crc32.ChecksumIEEE([]byte(condition))&0xffff)
	return r.createIndex(d, "INDEX", suffix, d.Quote(state), " WHERE "+condition), nil
}

// lookupIndex is the statement that lets an intention be found by one of our names, or "" if it can already.
func (f *flowDoctor) lookupIndex(name string) string {
	r := f.records
	d := f.db.Dialect()
	column := r.tableColumn[name]
	part := column
	parts := r.quoted(d, column)
	// PostgreSQL is asked for any other type as text, which only an index on that cast can answer.
	if kind := r.Columns[name].Kind; d == sqldb.Postgres && kind != sqldb.KindText && kind != sqldb.KindInteger &&
		kind != sqldb.KindUUID {
		part = column + "::text"
		parts = "(" + d.AsText(parts) + ")"
	}
	if column == "" || f.hasIndexOn(part, column) {
		return ""
	}
	return r.createIndex(d, "INDEX", column, parts, "")
}

// hasIndexOn reports whether an index starts with part, which is column or an expression of it.
func (f *flowDoctor) hasIndexOn(part, column string) bool {
	return slices.ContainsFunc(f.records.indexes, func(index catalog.Index) bool {
		starts := func(parts []string) bool {
			return len(parts) > 0 && (parts[0] == part ||
				strings.NewReplacer(`"`, "", "(", "", ")", "").Replace(parts[0]) == part)
		}
		return (starts(index.Parts) || starts(f.varyingParts(index))) && f.indexCovers(index, column)
	})
}

// quoted lists columns for an index. MySQL indexes only the start of a TEXT or a BLOB.
func (r *records) quoted(d sqldb.Dialect, columns ...string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = d.Quote(column)
		if kind := r.table.Type(column); d == sqldb.MySQL &&
			(strings.HasSuffix(kind, "text") || strings.HasSuffix(kind, "blob")) {
			parts[i] += "(191)"
		}
	}
	return strings.Join(parts, ", ")
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func (r *records) createIndex(d sqldb.Dialect, kind, suffix, parts, where string) string {
	if d == sqldb.Postgres && !r.table.Partitioned {
		kind += " CONCURRENTLY"
	}
	plain := func(text string) string { return notInName.ReplaceAllString(strings.ToLower(text), "_") }
	// Names end at 63 bytes.
	name := fmt.Sprintf("reprise_%.30s_%.20s", plain(r.table.Name), plain(suffix))
	base := name
	hasName := func(index catalog.Index) bool { return index.Name == name }
	for n := 2; slices.ContainsFunc(r.indexes, hasName); n++ {
		name = fmt.Sprint(base, n)
	}
	return fmt.Sprintf("CREATE %s %s ON %s (%s)%s", kind, name, d.Table(r.table.Name), parts, where)
}
