package statement

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

const (
	// headBytes is how far into a file its header is looked for.
	headBytes = 64 << 10
	// maxRowBytes bounds one row, and so what an unclosed quote can swallow.
	maxRowBytes = 1 << 20
)

var errLongRow = errors.New("the row is longer than 1 MiB; look for a quote that is never closed")

// format is how a file's bytes become cells.
type format struct {
	// encoding is that of a file with no byte-order mark.
	encoding encoding.Encoding
	// delimiters are those to try.
	delimiters []rune
	// ragged says that a row leaves out the empty cells at its end.
	ragged bool
}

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

// table is one file, read row by row.
type table struct {
	reader *csv.Reader
	meter  *meter
	ragged bool
	header []string
	above  int // lines above the first row
	layout layout
	// positions finds a column by its heading as it is configured.
	positions map[string]int
	// freeColumns are those in which a reference could stand, if the wrong one were mapped.
	freeColumns []int
	// record and line are those of the latest row.
	record []string
	line   int
}

// meter stops a row that never ends.
type meter struct {
	io.Reader
	sinceRow int
}

func (m *meter) Read(p []byte) (int, error) {
	if m.sinceRow > maxRowBytes {
		return 0, errLongRow
	}
	n, err := m.Reader.Read(p)
	m.sinceRow += n
	return n, err
}

func newReader(r io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = !unicode.IsSpace(delimiter)
	return reader
}

// heading is the form in which headings are compared.
func heading(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || r == '\uFEFF' {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// decode gives a file's text, and the start of it.
func decode(file io.Reader, from encoding.Encoding) (*bufio.Reader, []byte, error) {
	text := bufio.NewReaderSize(transform.NewReader(file, textunicode.BOMOverride(from.NewDecoder())), headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	if bytes.Contains(head, []byte("\n")) {
		return text, head, nil
	}
	// Spreadsheets on old Macs end lines with CR alone.
	endLines := runes.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		}
		return r
	})
	text = bufio.NewReaderSize(transform.NewReader(text, endLines), headBytes)
	head, _ = text.Peek(headBytes)
	return text, head, nil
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

// openTable finds the header: the first line that holds every mapped heading, which also shows the delimiter.
func (p *provider) openTable(file io.Reader, format format) (*table, error) {
	text, head, err := decode(file, format.encoding)
	if err != nil {
		return nil, err
	}
	names := p.headings()
	t := &table{meter: &meter{Reader: text}, ragged: format.ragged}
	// closest is the line that lacks the fewest headings, and lacking are those.
	var closest []string
	lacking := names
	offset := 0
	for line := range bytes.Lines(head) {
		offset += len(line)
		t.above++
		for _, delimiter := range format.delimiters {
			t.header, _ = newReader(bytes.NewReader(line), delimiter).Read()
			missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return t.find(name, 0) >= 0 })
			if len(missing) == 0 {
				_, _ = text.Discard(offset) // it has been peeked at
				t.reader = newReader(t.meter, delimiter)
				return t, t.locate(names, p.Columns)
			}
			if len(missing) < len(lacking) {
				closest = t.header
				lacking = missing
			}
		}
	}
	switch {
	case len(bytes.TrimSpace(head)) == 0:
		return nil, errors.New("the file is empty")
	case closest == nil:
		return nil, fmt.Errorf(`no line near the top has the heading %q; `+
			`check that this is a CSV file or an .xlsx workbook, then "columns", "delimiter" and "encoding"`, lacking[0])
	}
	return nil, fmt.Errorf(`the header has no column %q; check "columns" and "encoding". It has: %.500q`,
		lacking[0], strings.Join(closest, ", "))
}

// find gives the first column from start on that has this heading, or -1.
func (t *table) find(name string, start int) int {
	if name == "" {
		return -1
	}
	wanted := heading(name)
	for i := start; i < len(t.header); i++ {
		if heading(t.header[i]) == wanted {
			return i
		}
	}
	return -1
}

// locate notes where the named columns are in the header.
func (t *table) locate(names []string, c Columns) error {
	for strings.TrimSpace(t.header[len(t.header)-1]) == "" && len(t.header) > 1 {
		t.header = t.header[:len(t.header)-1]
	}
	t.positions = map[string]int{}
	for _, name := range names {
		t.positions[name] = t.find(name, 0)
		if t.find(name, t.positions[name]+1) >= 0 {
			return fmt.Errorf("two columns have the heading %q; rename one", name)
		}
	}
	at := layout{
		reference: t.find(c.Reference, 0),
		id:        t.find(c.ID, 0),
		status:    t.find(c.Status, 0),
		customer:  t.find(c.Customer, 0),
		parent:    t.find(c.Parent, 0),
		amount:    t.find(cmp.Or(c.AmountDecimal, c.AmountMinor), 0),
		currency:  t.find(c.Currency, 0),
		date:      t.find(c.CreatedAt, 0),
		time:      t.find(c.Time, 0),
		zone:      t.find(cmp.Or(c.Timezone, zoneHeading), 0),
	}
	t.layout = at
	taken := []int{at.reference, at.status, at.customer, at.parent, at.amount, at.currency, at.date, at.time, at.zone}
	for column := range t.header {
		if !slices.Contains(taken, column) {
			t.freeColumns = append(t.freeColumns, column)
		}
	}
	return nil
}

// next moves to the next row that holds something. It returns io.EOF at the end.
func (t *table) next() (err error) {
	for {
		t.meter.sinceRow = 0
		t.line++
		t.record, err = t.reader.Read()
		if err != nil {
			return err
		}
		line, _ := t.reader.FieldPos(0)
		t.line = t.above + line
		for len(t.record) > len(t.header) && trim(t.record[len(t.record)-1]) == "" {
			t.record = t.record[:len(t.record)-1]
		}
		for t.ragged && len(t.record) < len(t.header) {
			t.record = append(t.record, "")
		}
		// Exports that were joined repeat their header.
		isHeader := slices.EqualFunc(t.record, t.header, func(a, b string) bool { return trim(a) == trim(b) })
		if !isHeader && t.firstCell() != "" {
			return nil
		}
	}
}

func (t *table) firstCell() string {
	for _, cell := range t.record {
		cell = trim(cell)
		if cell != "" {
			return cell
		}
	}
	return ""
}

// cell gives the current row's text in a column, or "" where there is none.
func (t *table) cell(column int) string {
	if column < 0 || column >= len(t.record) {
		return ""
	}
	return trim(t.record[column])
}

// under gives the current row's text under a configured heading.
func (t *table) under(name string) string { return t.cell(t.positions[name]) }

// cells returns what it can, even with an error.
func (t *table) cells() (cells, error) {
	at := t.layout
	c := cells{
		reference: t.cell(at.reference), id: t.cell(at.id), status: t.cell(at.status),
		customer: t.cell(at.customer), parent: t.cell(at.parent),
		amount: t.cell(at.amount), currency: t.cell(at.currency),
		date: t.cell(at.date), time: t.cell(at.time), zone: t.cell(at.zone),
	}
	if len(t.record) != len(t.header) {
		return c, fmt.Errorf("it has %d cells, and the header has %d", len(t.record), len(t.header))
	}
	for _, text := range t.record {
		_, nextLines, _ := strings.Cut(text, "\n")
		if nextLines != "" && strings.Count(text, string(t.reader.Comma)) >= len(t.header)-1 {
			return c, errors.New("a quote that is never closed swallows the next rows")
		}
	}
	return c, nil
}

// trim drops outer blanks, and the wrappings that keep a spreadsheet from reading text as a number.
func trim(cell string) string {
	cell = strings.TrimFunc(cell, isBlank)
	if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
		return cell[2 : len(cell)-1]
	}
	return cell
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' || r == '\x1a' }
