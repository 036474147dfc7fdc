package statement

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
	"unique"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// unlisted is the meaning of a status that is in no list.
const unlisted dossier.Evidence = ""

// row is one line of a file. An ambiguous date or amount is kept with both its readings, until the
// end of the file shows which is right. That one then becomes reading 0.
type row struct {
	reference, id         string
	status, currency      unique.Handle[string]
	customer, parent      unique.Handle[string]
	evidence              dossier.Evidence
	created, minor        [2]int64 // created is 0 when there is no date
	dateDoubt, minorDoubt doubt
	hasAmount, wholeDay   bool
	// otherSign marks an amount that goes the other way than an effect's.
	otherSign bool
	line      int
	// named lists the references in its label, if there are several.
	named []string
}

// rounded is a long number as a spreadsheet saves it.
var rounded = regexp.MustCompile(`^\d(?:[.,]\d+)?[Ee]\+\d+$`)

func isRounded(text string) bool { return strings.Contains(text, "+") && rounded.MatchString(text) }

func (r *reading) newRow(c cells) row {
	return row{
		evidence: r.meanings[providers.Fold(c.status)],
		status:   unique.Make(c.status),
		currency: unique.Make(""),
		customer: unique.Make(c.customer),
		parent:   unique.Make(c.parent),
		line:     r.table.Line,
	}
}

func (r *reading) parse(c cells) (row, error) {
	parsed := r.newRow(c)
	if parsed.evidence == providers.Ignored {
		return parsed, nil
	}
	if err := r.checkText(c); err != nil {
		return parsed, err
	}
	if err := r.parseDate(c, &parsed); err != nil {
		return parsed, err
	}
	r.countInPeriod(parsed)
	err := r.parseAmount(c, &parsed)
	return parsed, err
}

func (r *reading) checkText(c cells) error {
	// A pattern finds its references whatever became of the text around them.
	garbledReference := r.pattern == nil && strings.ContainsRune(c.reference, utf8.RuneError)
	switch {
	case garbledReference || strings.ContainsRune(c.status+c.id, utf8.RuneError):
		return errors.New(`its text is not in the expected encoding; set "encoding", as in "encoding: windows-1252"`)
	case isRounded(c.reference) || isRounded(c.id):
		return errors.New("a spreadsheet has rounded its reference or id; use the file as it was exported")
	case !dossier.Storable(c.id) || !dossier.Storable(c.status) || strings.ContainsRune(c.reference, 0):
		return errors.New("it holds a null byte, or an id or status of more than 1,000 bytes")
	}
	return nil
}

func (r *reading) parseDate(c cells, parsed *row) error {
	if r.Columns.CreatedAt == "" {
		return nil
	}
	text := spellSerial(c.date, c.time)
	zone, err := r.zoneOfColumn(c.zone)
	if err != nil {
		return err
	}
	d, err := readDate(text, r.DateOrder, zone)
	if err != nil {
		return err
	}
	r.clues.note(d.clue, parsed.line, c.date)
	parsed.created = [2]int64{d.late(0).Unix(), d.late(1).Unix()}
	parsed.dateDoubt = d.doubt
	parsed.wholeDay = d.wholeDay
	return nil
}

func (r *reading) parseAmount(c cells, parsed *row) error {
	code, err := dossier.ParseCurrency(cmp.Or(c.currency, r.Currency))
	if err != nil {
		return fmt.Errorf("currency %.10q is not an ISO 4217 code", c.currency)
	}
	parsed.currency = unique.Make(code)
	// Only a success must have an amount.
	if !r.Columns.hasAmount() || (c.amount == "" && parsed.evidence != dossier.Produced) {
		return nil
	}
	if code == "" && r.Columns.AmountDecimal != "" {
		return errors.New("it has no currency")
	}
	a, err := readAmount(c.amount, code, r.Decimal, r.Columns.AmountMinor != "")
	if err != nil {
		return err
	}
	r.clues.note(a.clue, parsed.line, c.amount)
	parsed.minor = a.minor
	parsed.minorDoubt = a.doubt
	parsed.hasAmount = true
	parsed.otherSign = a.minor[0] != 0 && a.negative != (r.Sign == "negative")
	if parsed.evidence == dossier.Produced && parsed.otherSign {
		parsed.evidence = dossier.Reversed
	}
	return nil
}
