package statement

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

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

// cells are the mapped columns of one row, trimmed.
type cells struct{ reference, id, status, amount, currency, date, time string }

// table is one file, read row by row.
type table struct {
	reader  *csv.Reader
	meter   *meter
	header  []string
	columns [7]int // the position of each field of cells, or -1
	above   int    // lines above the header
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

// openTable finds the header: the first line that holds every mapped heading, which also shows the delimiter.
func (p *provider) openTable(file io.Reader) (*table, error) {
	text := bufio.NewReaderSize(transform.NewReader(file, textunicode.BOMOverride(p.encoding.NewDecoder())), headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !bytes.Contains(head, []byte("\n")) { // spreadsheets on old Macs end lines with CR alone
		text = bufio.NewReaderSize(transform.NewReader(text, runes.If(runes.Predicate(func(r rune) bool { return r == '\r' }),
			runes.Map(func(rune) rune { return '\n' }), nil)), headBytes)
		head, _ = text.Peek(headBytes)
	}
	c := p.Columns
	names := [...]string{c.Reference, c.ID, c.Status, c.AmountDecimal + c.AmountMinor, c.Currency, c.CreatedAt, c.Time}
	t := &table{meter: &meter{Reader: text}}
	var closest, lacking []string
	offset := 0
	for line := range bytes.Lines(head) {
		offset += len(line)
		for _, delimiter := range p.delimiters {
			t.header, _ = newReader(bytes.NewReader(line), delimiter).Read()
			missing, err := t.locate(names)
			if len(missing) > 0 {
				if lacking == nil || len(missing) < len(lacking) {
					closest = t.header
					lacking = missing
				}
				continue
			}
			_, _ = text.Discard(offset) // it has been peeked at
			t.reader = newReader(t.meter, delimiter)
			t.above = t.above + 1
			return t, err
		}
		t.above++
	}
	switch mapped := len(slices.DeleteFunc(names[:], func(name string) bool { return name == "" })); {
	case len(bytes.TrimSpace(head)) == 0:
		return nil, errors.New("the file is empty")
	case len(lacking) == mapped:
		return nil, fmt.Errorf(`no line near the top has the heading %q; check that this is a CSV file, then "columns", "delimiter" and "encoding"`, lacking[0])
	}
	return nil, fmt.Errorf(`the header has no column %q; check "columns" and "encoding". It has: %.500q`, lacking[0], strings.Join(closest, ", "))
}

// locate finds the named columns in the header.
func (t *table) locate(names [7]string) (missing []string, err error) {
	for len(t.header) > 0 && strings.TrimSpace(t.header[len(t.header)-1]) == "" {
		t.header = t.header[:len(t.header)-1]
	}
	for i, name := range names {
		t.columns[i] = -1
		if name == "" {
			continue
		}
		matches := func(cell string) bool { return heading(cell) == heading(name) }
		t.columns[i] = slices.IndexFunc(t.header, matches)
		if t.columns[i] < 0 {
			missing = append(missing, name)
		} else if slices.ContainsFunc(t.header[t.columns[i]+1:], matches) {
			err = fmt.Errorf("two columns have the heading %q; rename one", name)
		}
	}
	return missing, err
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
		// Exports that were joined repeat their header.
		repeated := len(t.record) == len(t.header) && len(t.record[t.columns[0]]) >= len(t.header[t.columns[0]]) &&
			slices.EqualFunc(t.record, t.header, func(a, b string) bool { return trim(a) == trim(b) })
		if !repeated && t.firstCell() != "" {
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

// cells returns what it can, even with an error.
func (t *table) cells() (cells, error) {
	cell := func(field int) string {
		if at := t.columns[field]; at >= 0 && at < len(t.record) {
			return trim(t.record[at])
		}
		return ""
	}
	c := cells{cell(0), cell(1), cell(2), cell(3), cell(4), cell(5), cell(6)}
	if len(t.record) != len(t.header) {
		return c, fmt.Errorf("it has %d cells, and the header has %d", len(t.record), len(t.header))
	}
	for _, text := range t.record {
		if _, rest, broken := strings.Cut(text, "\n"); broken && strings.Count(text, string(t.reader.Comma)) >= len(t.header)-1 && rest != "" {
			return c, errors.New("a quote that is never closed swallows the next rows")
		}
	}
	return c, nil
}

// trim drops outer blanks, and the wrappings that keep a spreadsheet from reading text as a number.
func trim(cell string) string {
	cell = strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' || r == '\x1a' })
	if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
		return cell[2 : len(cell)-1]
	}
	return cell
}
