package statement

import (
	"fmt"

	"github.com/reprise/reprise/internal/dossier"
)

// gap says why the files prove no absence at all, or "".
func (x *extract) gap() string {
	switch {
	case x.unreadable > 1:
		return fmt.Sprintf("%d rows cannot be read, and may hide an effect; the first is %s", x.unreadable,
			x.firstUnreadable)
	case x.unreadable == 1:
		return "a row cannot be read, and may hide an effect: " + x.firstUnreadable
	case x.Covers == nil:
		return `the statement declares no period; add "covers"`
	}
	return x.fileGap
}

// rowCounts tells a wrong file, or a wrong setting, from a file that lacks a payment.
type rowCounts struct {
	all int
	// kept passed "only" and "except". referenced have a reference, and inPeriod are dated within "covers".
	kept, referenced, inPeriod int
}

func (c *rowCounts) add(placement dossier.Placement, references []string) {
	if placement == dossier.Kept {
		c.kept++
	}
	if len(references) > 0 {
		c.referenced++
	}
}

func (r *reading) countInPeriod(parsed row) {
	for _, latest := range parsed.created {
		earliest := latest
		if parsed.wholeDay {
			earliest -= secondsPerDay - 1
		}
		if earliest <= r.period.To.Unix() && latest >= r.period.From.Unix() {
			r.counts.inPeriod++
			return
		}
	}
}

// gapOfFile checks one file by itself: a good one beside it must not hide an export that failed.
func (r *reading) gapOfFile() string {
	switch {
	case r.counts.all == 0:
		return r.name + " has no rows, as a failed export would; export a period that holds some payments"
	case r.counts.kept == 0:
		return fmt.Sprintf(`"only" and "except" keep no row of %s; check their values`, r.name)
	case r.counts.referenced == 0:
		return fmt.Sprintf(`in %s, no row has a reference in column %q; check "columns" and "reference_pattern"`,
			r.name, r.Columns.Reference)
	case r.counts.inPeriod == 0 && r.Columns.CreatedAt != "":
		return fmt.Sprintf(`no row of %s is dated within the period under "covers"; check that this is the right export`,
			r.name)
	}
	return ""
}

// noteOtherColumns looks for wanted references outside their column, which shows that the wrong one is mapped.
func (r *reading) noteOtherColumns() {
	t := r.table
	for _, column := range t.freeColumns {
		text := t.Cell(column)
		own := r.references[text]
		// A quantity can equal a short number by chance.
		if own == nil || own.elsewhere != "" || (len(text) <= 3 && number(text) >= 0) {
			continue
		}
		own.elsewhere = fmt.Sprintf(`%s has reference %.80q in column %.80q, and no row has it in %q; check "columns"`,
			r.place(), text, t.Header[column], r.Columns.Reference)
	}
}
