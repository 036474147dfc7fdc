package statement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unique"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// maxRows bounds the rows kept for one reference.
const maxRows = 1000

// pass is one reading of the files. It keeps only the rows that were asked about.
type pass struct {
	*provider
	references, ids map[string]*findings
	// near lists the references by their loose form.
	near map[string][]*findings

	// unreadable names the first row that could not be read, of so many.
	unreadable string
	skipped    int
	// What tells a wrong column or a wrong file from an empty answer.
	rows, referenced, inPeriod int
	matched                    bool
	elsewhere                  string
}

// findings is what the files hold about one reference or id.
type findings struct {
	rows []*row
	// failure names a row of its own that was not understood; gap, a row that may be its own.
	failure, gap string
}

// row is kept with both readings until the end of its file settles them as reading 0.
type row struct {
	reference, id         string
	status, currency      unique.Handle[string]
	evidence              dossier.Evidence
	created, minor        [2]int64 // created is 0 when there is no date
	dateDoubt, minorDoubt doubt
	hasAmount             bool
	line                  int
}

var (
	// damaged is a long number as a spreadsheet saves it.
	damaged = regexp.MustCompile(`^\d(?:[.,]\d+)?[Ee]\+\d+$`)
	total   = regexp.MustCompile(`(?i)^(?:grand |sub-?)?(?:total|totals|totaal|totale|summe|gesamt)\b`)
)

// read goes through one file. An error means that none of it can be trusted.
func (p *pass) read(ctx context.Context, name string, file io.Reader) error {
	t, err := p.openTable(file)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	var seen clues
	var kept []*row
	for err = t.next(); err == nil && ctx.Err() == nil; err = t.next() {
		place := func() string { return fmt.Sprintf("%s, line %d", name, t.line) }
		c, fault := t.cells()
		if c.date == "" && c.status == "" && p.Columns.CreatedAt+p.Columns.Status != "" && total.MatchString(t.firstCell()) {
			continue
		}
		references := p.referencesIn(c.reference)
		owners := p.owners(references, c.id)
		p.rows++
		p.watch(t, c.reference, references, place)
		if fault == nil && len(references)+len(owners) == 0 {
			continue
		}
		var r row
		if fault == nil {
			r, fault = p.parse(c, t.line, &seen)
		}
		if fault != nil {
			p.skipped++
			if p.skipped == 1 {
				p.unreadable = fmt.Sprintf("%s: %v", place(), fault)
			}
		} else if r.evidence == "" {
			fault = fmt.Errorf(`status %.40q is not listed; add it under "statuses"`, c.status)
		}
		if len(owners) == 0 || (fault == nil && r.evidence == ignored) {
			continue
		}
		own := new(r)
		own.id = strings.Clone(c.id)
		own.reference = strings.Clone(cmp.Or(references...))
		kept = append(kept, own)
		for _, f := range owners {
			switch {
			case f.failure != "":
			case fault != nil:
				f.failure = fmt.Sprintf("%s: %v", place(), fault)
			case len(f.rows) == maxRows:
				f.failure = fmt.Sprintf("%s: more than %d rows carry this reference; it does not name one effect", name, maxRows)
			default:
				f.rows = append(f.rows, own)
			}
		}
	}
	if ctx.Err() != nil {
		return errors.New("the look-up was interrupted")
	}
	if !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s, line %d: %w", name, max(t.line, t.above+1), err)
	}
	readings, err := seen.settle()
	if err != nil {
		return fmt.Errorf("%s, %w", name, err)
	}
	for _, r := range kept {
		r.created[0] = r.created[readings[r.dateDoubt]]
		r.minor[0] = r.minor[readings[r.minorDoubt]]
	}
	return nil
}

func (p *pass) referencesIn(cell string) []string {
	if p.pattern == nil {
		return slices.DeleteFunc([]string{cell}, func(text string) bool { return text == "" })
	}
	var references []string
	for _, match := range p.pattern.FindAllStringSubmatch(cell, 100) {
		if reference := match[min(1, len(match)-1)]; reference != "" && !slices.Contains(references, reference) {
			references = append(references, reference)
		}
	}
	return references
}

func (p *pass) owners(references []string, id string) []*findings {
	var owners []*findings
	for _, reference := range references {
		if f := p.references[reference]; f != nil {
			owners = append(owners, f)
			p.matched = true
		}
	}
	if f := p.ids[id]; f != nil {
		owners = append(owners, f)
	}
	return owners
}

// parse reads a row. Its evidence is "" for a status that is not listed.
func (p *pass) parse(c cells, line int, seen *clues) (row, error) {
	r := row{evidence: p.meanings[providers.Fold(c.status)], status: unique.Make(c.status), line: line}
	switch {
	case r.evidence == ignored:
		return r, nil
	case (strings.ContainsRune(c.reference, '\uFFFD') && p.pattern == nil) || strings.ContainsRune(c.status+c.id, '\uFFFD'):
		return r, errors.New(`its text is not in the expected encoding; set "encoding", as in "encoding: windows-1252"`)
	case (strings.Contains(c.reference, "+") && damaged.MatchString(c.reference)) || (strings.Contains(c.id, "+") && damaged.MatchString(c.id)):
		return r, errors.New("a spreadsheet has rounded its reference or id; use the file as it was exported")
	case !dossier.Storable(c.id) || !dossier.Storable(c.status) || strings.ContainsRune(c.reference, 0):
		return r, errors.New("it holds a null byte, or an id or status of more than 1,000 bytes")
	}
	if p.Columns.CreatedAt != "" {
		d, err := readDate(strings.TrimSpace(c.date+" "+c.time), p.DateOrder, p.zone)
		if err != nil {
			return r, err
		}
		seen.note(d.clue, line, c.date)
		r.created = [2]int64{d.late(0).Unix(), d.late(1).Unix()}
		r.dateDoubt = d.doubt
		for i, at := range d.at {
			if !at.After(p.period.To) && r.created[i] >= p.period.From.Unix() {
				p.inPeriod++
			}
		}
	}
	code, err := dossier.ParseCurrency(cmp.Or(c.currency, p.Currency))
	if err != nil {
		return r, fmt.Errorf("currency %.10q is not an ISO 4217 code", c.currency)
	}
	r.currency = unique.Make(code)
	// Only a success must have an amount.
	if p.Columns.AmountDecimal+p.Columns.AmountMinor == "" || (c.amount == "" && r.evidence != dossier.Produced) {
		return r, nil
	}
	if code == "" && p.Columns.AmountDecimal != "" {
		return r, errors.New("it has no currency")
	}
	a, err := readAmount(c.amount, code, p.Decimal, p.Columns.AmountMinor != "")
	if err != nil {
		return r, err
	}
	seen.note(a.clue, line, c.amount)
	r.minor = a.minor
	r.minorDoubt = a.doubt
	r.hasAmount = true
	if r.evidence == dossier.Produced && a.minor[0] != 0 && a.negative != (p.Sign == "negative") {
		r.evidence = dossier.Reversed
	}
	return r, nil
}
