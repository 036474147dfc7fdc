package recipes

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

// Match is a recipe whose tables a database has.
type Match struct {
	*Recipe
	// Prefix stands before the name of each table.
	Prefix string

	dialect sqldb.Dialect
	tables  map[string]*catalog.Table
}

// plainPrefix can stand in SQL and in YAML with no quotes.
var plainPrefix = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*\.?$`)

// Find lists the recipes that fit these tables. A recipe fits once for each prefix, the shortest first.
func Find(dialect sqldb.Dialect, tables []*catalog.Table) []*Match {
	byName := map[string]*catalog.Table{}
	for _, table := range tables {
		byName[table.Name] = table
	}
	var found []*Match
	for _, recipe := range All() {
		for _, prefix := range recipe.possiblePrefixes(tables) {
			match := &Match{Recipe: recipe, Prefix: prefix, dialect: dialect, tables: byName}
			if match.fits() {
				found = append(found, match)
			}
		}
	}
	return found
}

func (r *Recipe) possiblePrefixes(tables []*catalog.Table) []string {
	prefixes := []string{""}
	if !r.Prefixed {
		return prefixes
	}
	first := r.TableNames()[0]
	for _, table := range tables {
		prefix, found := strings.CutSuffix(table.Name, first)
		if found && plainPrefix.MatchString(prefix) {
			prefixes = append(prefixes, prefix)
		}
	}
	slices.SortStableFunc(prefixes, func(a, b string) int { return len(a) - len(b) })
	return prefixes
}

func (m *Match) fits() bool {
	for name, columns := range m.Tables {
		if !m.has(name, columns...) {
			return false
		}
	}
	return true
}

func (m *Match) has(name string, columns ...string) bool {
	table := m.tables[m.Table(name)]
	return table != nil && table.Has(columns...)
}

// Table is the database's name for one of the recipe's tables.
func (m *Match) Table(name string) string { return m.Prefix + name }

// Execute writes one of the recipe's templates. more adds to the functions that every template has.
func (m *Match) Execute(to io.Writer, text string, more template.FuncMap) error {
	parsed, err := template.New(m.Name).Funcs(template.FuncMap{
		"table": m.Table,
		"has":   m.has,
		"mysql": func() bool { return m.dialect == sqldb.MySQL },
		"quote": m.dialect.Quote,
		"yaml":  form.Scalar,
	}).Funcs(more).Parse(text)
	if err != nil {
		return err
	}
	return parsed.Execute(to, nil)
}

// Text gives a template that needs no further function.
func (m *Match) Text(text string) (string, error) {
	var written strings.Builder
	err := m.Execute(&written, text, nil)
	return strings.TrimRight(written.String(), "\n"), err
}
