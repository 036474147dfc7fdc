package statement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/sheet"
)

// maxRows bounds the rows kept for one reference.
const maxRows = 1000

var totalLabel = regexp.MustCompile(`(?i)^(?:grand |sub-?)?(?:total|totals|totaal|totale|summe|gesamt)\b`)

// reading is one file on its way into an extract.
type reading struct {
	*extract
	name   string
	table  *table
	counts rowCounts
	// clues settle, at the end of the file, the ambiguous dates and amounts of the rows in kept.
	clues clues
	kept  []*row
	// zones remembers the values of the time-zone column.
	zones map[string]*time.Location
}

// readPath reads a CSV file or a workbook. name is how messages call it.
func (x *extract) readPath(ctx context.Context, name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("the statement cannot be read: %w", err)
	}
	defer func() { _ = file.Close() }()
	text, format, err := sheet.Text(file, x.Sheet, x.format)
	if err != nil {
		return fmt.Errorf("%s: %w", name, withSettings(err))
	}
	defer func() { _ = text.Close() }()
	return x.read(ctx, name, text, format)
}

// read goes through one file. An error means that none of it can be trusted.
func (x *extract) read(ctx context.Context, name string, file io.Reader, format sheet.Format) error {
	t, err := x.openTable(file, format)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	r := &reading{extract: x, name: name, table: t, zones: map[string]*time.Location{}}
	for {
		if ctx.Err() != nil {
			return errInterrupted
		}
		err := t.Next()
		if errors.Is(err, io.EOF) {
			return r.finish()
		}
		if err != nil {
			return fmt.Errorf("%s, line %d: %w", name, t.Line, err)
		}
		r.takeRow()
	}
}

func (r *reading) finish() error {
	chosen, err := r.clues.settle()
	if err != nil {
		return fmt.Errorf("%s, %w", r.name, err)
	}
	for _, kept := range r.kept {
		kept.created[0] = kept.created[chosen[kept.dateDoubt]]
		kept.minor[0] = kept.minor[chosen[kept.minorDoubt]]
	}
	r.fileGap = cmp.Or(r.fileGap, r.gapOfFile())
	return nil
}

// place names the current row.
func (r *reading) place() string { return fmt.Sprintf("%s, line %d", r.name, r.table.Line) }

// takeRow files the current row under its reference and its id, or among the suspects.
func (r *reading) takeRow() {
	c, fault := r.table.cells()
	if r.isTotal(c) {
		return
	}
	r.counts.all++
	placement := r.Place(r.table.under)
	if fault == nil && placement == dossier.LeftOut {
		return
	}
	references := r.referencesIn(c.reference)
	r.counts.add(placement, references)
	r.noteOtherColumns()

	owners := r.ownersOf(references, placement)
	isSuspect := len(owners) == 0 && r.lookAlikes.Wants(cmp.Or(references...), c.reference)
	if isSuspect && c.id == "" {
		c.id = r.makeUpID(c)
	}
	if stored := r.ids[c.id]; stored != nil {
		owners = append(owners, stored)
	}
	if fault == nil && len(references)+len(owners) == 0 {
		r.takeUnnamed(c, placement)
		return
	}

	var parsed row
	if fault == nil {
		parsed, fault = r.parse(c)
	}
	switch {
	case fault != nil:
		r.noteUnreadable(fault)
		r.fail(owners, fault)
		return
	case parsed.evidence == providers.Ignored:
		return
	case parsed.evidence == unlisted:
		r.fail(owners, fmt.Errorf(`status %.40q is not listed; add it under "statuses"`, c.status))
	}
	if len(owners) == 0 && !isSuspect {
		return
	}
	kept := r.keep(parsed, c, cmp.Or(references...))
	if len(owners) > 0 && len(references) > 1 {
		for _, reference := range references {
			kept.named = append(kept.named, strings.Clone(reference))
		}
		r.namedTogether = append(r.namedTogether, kept.named...)
	}
	for _, owner := range owners {
		r.give(owner, kept)
	}
	if isSuspect {
		r.addSuspect(kept, c, placement)
	}
}

func (r *reading) isTotal(c cells) bool {
	canTell := r.Columns.CreatedAt != "" || r.Columns.Status != ""
	return canTell && c.date == "" && c.status == "" && totalLabel.MatchString(r.table.FirstCell())
}

func (r *reading) referencesIn(cell string) []string {
	if cell == "" {
		return nil
	}
	if r.pattern == nil {
		return []string{cell}
	}
	var references []string
	for _, match := range r.pattern.FindAllStringSubmatch(cell, 100) {
		reference := match[min(1, len(match)-1)]
		if reference != "" && !slices.Contains(references, reference) {
			references = append(references, reference)
		}
	}
	return references
}

// ownersOf gives the wanted references of which a row is an effect.
func (r *reading) ownersOf(references []string, placement dossier.Placement) []*findings {
	var owners []*findings
	for _, reference := range references {
		if owner := r.references[reference]; owner != nil && placement == dossier.Kept {
			owners = append(owners, owner)
		}
	}
	return owners
}

// keep copies a row out of the reader's buffer.
func (r *reading) keep(parsed row, c cells, reference string) *row {
	parsed.id = strings.Clone(c.id)
	parsed.reference = strings.Clone(reference)
	r.kept = append(r.kept, &parsed)
	return &parsed
}

func (r *reading) give(owner *findings, kept *row) {
	switch {
	case owner.failure != "":
	case len(owner.rows) == maxRows:
		const text = "%s: more than %d rows carry this reference; it does not name one effect"
		owner.failure = fmt.Sprintf(text, r.name, maxRows)
	default:
		owner.rows = append(owner.rows, kept)
	}
}

func (r *reading) fail(owners []*findings, fault error) {
	for _, owner := range owners {
		owner.failure = cmp.Or(owner.failure, fmt.Sprintf("%s: %v", r.place(), fault))
	}
}

func (r *reading) noteUnreadable(fault error) {
	r.unreadable++
	if r.unreadable == 1 {
		r.firstUnreadable = fmt.Sprintf("%s: %v", r.place(), fault)
	}
}
