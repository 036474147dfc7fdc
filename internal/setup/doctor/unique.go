package doctor

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

var (
	// noise is what the server adds to an expression when it prints one.
	noise = regexp.MustCompile("::(?:character varying|[\\w.]+)|[\"`()]")
	// clauses parts a condition, or a query around its condition, at each AND.
	clauses     = regexp.MustCompile(`(?i)\s+(?:AND|WHERE|ORDER BY)\s+`)
	alternative = regexp.MustCompile(`(?i)\b(?:OR|UNION)\b`)
	qualifier   = regexp.MustCompile(`^\w+\.`)
	constant    = regexp.MustCompile(`^([\pL\pN_]+)=(?:'[^']*'|\d+|true|false)$`)
	// wrapped matches a function of one column, which is unique only if the column is.
	wrapped = regexp.MustCompile(`^(?:lower|upper|btrim|md5)\((.*)\)$`)
)

// conjuncts spells each part of "a AND b" plainly, so that a configuration's can be compared with an index's.
func conjuncts(condition string) []string {
	parts := clauses.Split(noise.ReplaceAllString(condition, ""), -1)
	for i, part := range parts {
		parts[i] = qualifier.ReplaceAllString(strings.Trim(strings.ToLower(strings.Join(strings.Fields(part), "")), ";"), "")
	}
	return parts
}

// flowConditions lists the conditions that all of the flow's rows meet.
func (f *flowDoctor) flowConditions() []string {
	text := f.Intentions.Where + f.Intentions.Query
	if alternative.MatchString(text) {
		return nil
	}
	return conjuncts(text)
}

// varyingParts leaves out of an index the columns that have one value in the whole flow.
func (f *flowDoctor) varyingParts(index catalog.Index) []string {
	given := f.flowConditions()
	return slices.DeleteFunc(slices.Clone(index.Parts), func(part string) bool {
		return slices.ContainsFunc(given, func(condition string) bool {
			match := constant.FindStringSubmatch(condition)
			return match != nil && strings.EqualFold(match[1], part)
		})
	})
}

// indexCovers reports whether an index has every row of the flow in which column is set.
func (f *flowDoctor) indexCovers(index catalog.Index, column string) bool {
	allowed := append(f.flowConditions(), "", strings.ToLower(column)+"isnotnull")
	return !slices.ContainsFunc(conjuncts(index.Predicate), func(condition string) bool { return !slices.Contains(allowed, condition) })
}

// unique checks that the database itself keeps two tries of one key from both inserting their row.
func (f *flowDoctor) unique(ctx context.Context, c *check) error {
	r := f.records
	scope := r.tableColumn["scope"]
	switch {
	case r.table == nil || (!r.lacks("scope") && scope == ""):
		return f.uniqueByItsRows(ctx, c)
	case scope != "" && !r.table.CanScope(scope, r.tableColumn["state"]):
		c.add(Failure, "scope is mapped to %s, which can differ between two tries of one key", scope).
			fix(`remove "scope", and make the key unique without that column`).at(r.at)
		return nil
	}
	identity := []string{r.tableColumn["key"]}
	if scope != "" {
		identity = append(identity, scope)
	}
	fix := "two tries of one key can both insert their row, and both have an effect; add a constraint"
	for _, index := range r.indexes {
		others, isOnKey := f.partsBesides(index, identity)
		switch {
		case !isOnKey:
		case len(others) == 0:
			err := f.nullScopes(ctx, c, index)
			c.otherwise("%s keeps %s unique", index.Name, strings.Join(identity, " with "))
			return err
		case len(others) == 1 && r.lacks("scope") && r.table.CanScope(others[0], r.tableColumn["state"]):
			fix = fmt.Sprintf(`index %s keeps it unique only within %s; map "scope: %[2]s", or add a constraint`,
				index.Name, others[0])
		}
	}
	return f.adviseConstraint(ctx, c, identity, fix)
}

// uniqueByItsRows is all that can be checked when a view or a query hides the table's constraints.
func (f *flowDoctor) uniqueByItsRows(ctx context.Context, c *check) error {
	r := f.records
	repeated, err := f.repeatedKey(ctx)
	if repeated != "" {
		c.add(Failure, "several intentions have the key %.80q, so nothing keeps it unique", repeated).
			fix(`map "scope" if keys are unique only within one; else repair the rows, ` +
				"and add a unique constraint to the table").at(r.at)
	} else if err == nil {
		c.add(Warning, "no key is repeated, but no constraint can be seen through %s", r.name(f.Intentions)).
			fix("check that the table behind it has a unique constraint on the key").at(r.at)
	}
	return err
}

// partsBesides lists what a unique index holds besides identity, whose first column is the key.
// isOnKey is false for an index that does not keep the flow's keys unique within anything.
func (f *flowDoctor) partsBesides(index catalog.Index, identity []string) (others []string, isOnKey bool) {
	key := identity[0]
	hasKey := false
	for _, part := range f.varyingParts(index) {
		column := noise.ReplaceAllString(wrapped.ReplaceAllString(part, "$1"), "")
		hasKey = hasKey || column == key
		if !slices.Contains(identity, column) {
			others = append(others, column)
		}
	}
	return others, index.Unique && hasKey && f.indexCovers(index, key)
}

// adviseConstraint fails the check, with the statement that would make identity unique.
func (f *flowDoctor) adviseConstraint(ctx context.Context, c *check, identity []string, fix string) error {
	r := f.records
	d := f.db.Dialect()
	repeated, err := f.repeatedKey(ctx)
	if repeated != "" {
		fix += ", after repairing the keys that are repeated, such as " + d.Literal(repeated)
	}
	// The columns that "where" fixes belong in the constraint: other flows may use the same keys.
	for _, column := range r.table.ColumnNames() {
		isFixed := len(f.varyingParts(catalog.Index{Parts: []string{column}})) == 0
		if isFixed && !slices.Contains(identity, column) {
			identity = append(identity, column)
		}
	}
	c.add(Failure, "no unique constraint covers %s in %s", identity[0], r.table.Name).fix("%s", fix).
		sql(r.createIndex(d, "UNIQUE INDEX", "unique", r.quoted(d, identity...), ""))
	return err
}

// nullScopes looks for rows that an index with the scope in it does not keep unique.
func (f *flowDoctor) nullScopes(ctx context.Context, c *check, index catalog.Index) error {
	r := f.records
	if !slices.Contains(index.Parts, r.tableColumn["scope"]) {
		return nil
	}
	found, err := sqldb.Value(ctx, f.db, "SELECT 1 FROM "+r.From+" WHERE "+r.Where+
		" AND "+f.db.Dialect().Quote(r.Columns["scope"].Name)+" IS NULL LIMIT 1", nil)
	if found == "" {
		return err
	}
	level := Warning
	repeated, err := f.repeatedKey(ctx)
	if repeated != "" {
		level = Failure
	}
	c.add(level, "%s is NULL in some rows, which %s keeps unique only if it is NULLS NOT DISTINCT", r.tableColumn["scope"], index.Name).
		fix("give those rows a value, and make the column NOT NULL")
	return err
}

// repeatedKey is a key that several intentions have, or "".
func (f *flowDoctor) repeatedKey(ctx context.Context) (string, error) {
	r := f.records
	d := f.db.Dialect()
	key := d.Quote(r.Columns["key"].Name)
	group := key
	if !r.lacks("scope") {
		group += ", " + d.Quote(r.Columns["scope"].Name)
	}
	return sqldb.Value(ctx, f.db, "SELECT "+key+" FROM "+r.From+" WHERE "+r.Where+" AND "+key+
		" IS NOT NULL GROUP BY "+group+" HAVING count(*) > 1 LIMIT 1", nil)
}
