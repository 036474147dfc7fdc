package statement

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/sheet"
)

// cells are the mapped columns of one row, trimmed.
type cells struct {
	reference, id, status, customer, parent string
	amount, currency                        string
	date, time, zone                        string
}

// layout is the position of each field of cells, or -1.
type layout struct {
	reference, id, status, customer, parent int
	amount, currency                        int
	date, time, zone                        int
}

// zoneHeading is what Adyen and PayPal call the column of a row's time zone.
const zoneHeading = "Time Zone"

// table is one file, with the places of the mapped columns.
type table struct {
	*sheet.Table
	layout layout
	// positions finds a column by its heading as it is configured.
	positions map[string]int
	// freeColumns are those in which a reference could stand, if the wrong one were mapped.
	freeColumns []int
}

// headings lists those that a file must have.
func (p *provider) headings() []string {
	c := p.Columns
	names := []string{
		c.Reference, c.ID, c.Status, c.AmountDecimal, c.AmountMinor, c.Currency, c.CreatedAt, c.Time, c.Timezone,
		c.Customer, c.Parent,
	}
	return slices.DeleteFunc(append(names, p.Paths()...), func(name string) bool { return name == "" })
}

// openTable finds the header, and the mapped columns in it.
func (p *provider) openTable(file io.Reader, format sheet.Format) (*table, error) {
	names := p.headings()
	rows, err := sheet.NewTable(file, format, names)
	if err != nil {
		return nil, withSettings(err)
	}
	t := &table{Table: rows}
	t.locate(names, p.Columns)
	return t, nil
}

// withSettings adds to an error the settings that can mend it.
func withSettings(err error) error {
	if several, ok := errors.AsType[*sheet.SeveralSheetsError](err); ok {
		return fmt.Errorf(`it has several sheets; set "sheet" to the one that holds every payment: %.80q`, several.Names)
	}
	noHeader, ok := errors.AsType[*sheet.NoHeaderError](err)
	switch {
	case !ok:
		return err
	case noHeader.Closest == nil:
		return fmt.Errorf(`%w; check that this is a CSV file or an .xlsx workbook, then "columns", "delimiter" and "encoding"`, err)
	}
	return fmt.Errorf(`%w; check "columns" and "encoding". It has: %.500q`, err, strings.Join(noHeader.Closest, ", "))
}

// locate notes where the named columns are in the header.
func (t *table) locate(names []string, c Columns) {
	t.positions = map[string]int{}
	for _, name := range names {
		t.positions[name] = t.Column(name)
	}
	at := layout{
		reference: t.Column(c.Reference),
		id:        t.Column(c.ID),
		status:    t.Column(c.Status),
		customer:  t.Column(c.Customer),
		parent:    t.Column(c.Parent),
		amount:    t.Column(cmp.Or(c.AmountDecimal, c.AmountMinor)),
		currency:  t.Column(c.Currency),
		date:      t.Column(c.CreatedAt),
		time:      t.Column(c.Time),
		zone:      t.Column(cmp.Or(c.Timezone, zoneHeading)),
	}
	t.layout = at
	taken := []int{at.reference, at.status, at.customer, at.parent, at.amount, at.currency, at.date, at.time, at.zone}
	for column := range t.Header {
		if !slices.Contains(taken, column) {
			t.freeColumns = append(t.freeColumns, column)
		}
	}
}

// under gives the current row's text under a configured heading.
func (t *table) under(name string) string { return t.Cell(t.positions[name]) }

// cells returns what it can, even with an error.
func (t *table) cells() (cells, error) {
	at := t.layout
	c := cells{
		reference: t.Cell(at.reference), id: t.Cell(at.id), status: t.Cell(at.status),
		customer: t.Cell(at.customer), parent: t.Cell(at.parent),
		amount: t.Cell(at.amount), currency: t.Cell(at.currency),
		date: t.Cell(at.date), time: t.Cell(at.time), zone: t.Cell(at.zone),
	}
	return c, t.Fault()
}
