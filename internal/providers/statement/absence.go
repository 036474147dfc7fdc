package statement

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// gap says why the files prove no absence at all, or "".
func (p *pass) gap() string {
	switch {
	case p.skipped > 1:
		return fmt.Sprintf("%d rows cannot be read, and may hide an effect; the first is %s", p.skipped, p.unreadable)
	case p.skipped == 1:
		return "a row cannot be read, and may hide an effect: " + p.unreadable
	case p.Covers == nil:
		return `the statement declares no period; add "covers"`
	case !p.matched && p.elsewhere != "":
		return p.elsewhere
	case p.rows == 0:
		return "the statement has no rows, as a failed export would; export a period that holds some payments"
	case p.referenced == 0:
		return fmt.Sprintf(`no row has a reference in column %q; check "columns" and "reference_pattern"`, p.Columns.Reference)
	case p.inPeriod == 0 && p.Columns.CreatedAt != "":
		return `no row is dated within the period under "covers"; check that this is the right export`
	}
	return ""
}

// watch looks for signs that an empty answer would be wrong: a reference that is spelled a little
// differently, that stands within other text, or that stands in another column.
func (p *pass) watch(t *table, cell string, references []string, place func() string) {
	p.referenced += len(references)
	suspect := func(text string) {
		for _, f := range p.near[loose(text)] {
			if f.gap == "" && !slices.ContainsFunc(references, func(reference string) bool { return p.references[reference] == f }) {
				f.gap = fmt.Sprintf(`%s has %.80q, which may be this reference; check it, or set "reference_pattern"`, place(), text)
			}
		}
	}
	suspect(cell)
	if strings.ContainsFunc(cell, unicode.IsSpace) {
		for word := range strings.FieldsSeq(cell) {
			suspect(word)
		}
	}
	for i := 0; !p.matched && p.elsewhere == "" && i < min(len(t.record), len(t.header)); i++ {
		// An amount or a quantity can equal a short number by chance.
		if text := trim(t.record[i]); p.references[text] != nil && !slices.Contains(t.columns[2:], i) && (len(text) > 3 || number(text) < 0) {
			p.elsewhere = fmt.Sprintf(`%s has reference %.80q in column %.80q, and no row has one in %q; check "columns"`, place(), text, t.header[i], p.Columns.Reference)
		}
	}
}

// loose is what is left of a reference after a bank or a spreadsheet has had its way.
func loose(reference string) string {
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, reference), "0")
}
