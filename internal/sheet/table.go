package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

const (
	// headBytes is how far into a file its header is looked for.
	headBytes = 64 << 10
	// MaxRowBytes bounds one row, and so what an unclosed quote can swallow.
	MaxRowBytes = 1 << 20
)

var errLongRow = errors.New("the row is longer than 1 MiB; look for a quote that is never closed")

// Table is one file, read row by row.
type Table struct {
	Header []string
	// Line is where the current row starts, or the one that could not be read.
	Line int

	reader *csv.Reader
	meter  *meter
	ragged bool
	above  int // lines above the first row
	record []string
}

// NoHeaderError means that no line near the top has every heading.
type NoHeaderError struct {
	// Closest is the line that lacks the fewest, or nil if no line has any.
	Closest []string
	// Lacking is the first heading that it lacks.
	Lacking string
}

func (e *NoHeaderError) Error() string {
	if e.Closest == nil {
		return fmt.Sprintf("no line near the top has the heading %q", e.Lacking)
	}
	return fmt.Sprintf("the header has no column %q", e.Lacking)
}

// NewTable finds the header: the first line that holds every one of the headings, which also shows the delimiter.
func NewTable(file io.Reader, format Format, headings []string) (*Table, error) {
	text, head, err := decode(file, format.Encoding)
	if err != nil {
		return nil, err
	}
	t := &Table{meter: &meter{Reader: text}, ragged: format.Ragged}
	var closest []string
	lacking := headings
	offset := 0
	for line := range bytes.Lines(head) {
		offset += len(line)
		t.above++
		for _, delimiter := range format.Delimiters {
			t.Header, _ = newReader(bytes.NewReader(line), delimiter).Read()
			missing := slices.DeleteFunc(slices.Clone(headings), func(name string) bool { return t.Column(name) >= 0 })
			if len(missing) == 0 {
				_, _ = text.Discard(offset) // it has been peeked at
				t.reader = newReader(t.meter, delimiter)
				t.Line = t.above
				t.dropEmptyHeadings()
				return t, t.CheckUnique(headings)
			}
			if len(missing) < len(lacking) {
				closest = t.Header
				lacking = missing
			}
		}
	}
	if len(bytes.TrimSpace(head)) == 0 {
		return nil, errors.New("the file is empty")
	}
	return nil, &NoHeaderError{Closest: closest, Lacking: lacking[0]}
}

func (t *Table) dropEmptyHeadings() {
	for len(t.Header) > 1 && strings.TrimSpace(t.Header[len(t.Header)-1]) == "" {
		t.Header = t.Header[:len(t.Header)-1]
	}
}

// CheckUnique refuses a header that has one of these headings twice.
func (t *Table) CheckUnique(headings []string) error {
	for _, name := range headings {
		if t.find(name, t.Column(name)+1) >= 0 {
			return fmt.Errorf("two columns have the heading %q; rename one", name)
		}
	}
	return nil
}

// Column gives the position of a heading, or -1.
func (t *Table) Column(name string) int { return t.find(name, 0) }

// find gives the first column from start on that has this heading, or -1.
func (t *Table) find(name string, start int) int {
	if name == "" {
		return -1
	}
	wanted := heading(name)
	for i := start; i < len(t.Header); i++ {
		if heading(t.Header[i]) == wanted {
			return i
		}
	}
	return -1
}

// Next moves to the next row that holds something. It returns io.EOF at the end.
func (t *Table) Next() (err error) {
	for {
		t.meter.sinceRow = 0
		t.Line++
		t.record, err = t.reader.Read()
		if err != nil {
			return err
		}
		line, _ := t.reader.FieldPos(0)
		t.Line = t.above + line
		for len(t.record) > len(t.Header) && trim(t.record[len(t.record)-1]) == "" {
			t.record = t.record[:len(t.record)-1]
		}
		for t.ragged && len(t.record) < len(t.Header) {
			t.record = append(t.record, "")
		}
		// Exports that were joined repeat their header.
		isHeader := slices.EqualFunc(t.record, t.Header, func(a, b string) bool { return trim(a) == trim(b) })
		if !isHeader && t.FirstCell() != "" {
			return nil
		}
	}
}

// FirstCell gives the first text in the current row.
func (t *Table) FirstCell() string {
	for _, cell := range t.record {
		cell = trim(cell)
		if cell != "" {
			return cell
		}
	}
	return ""
}

// Cell gives the current row's text in a column, or "" where there is none.
func (t *Table) Cell(column int) string {
	if column < 0 || column >= len(t.record) {
		return ""
	}
	return trim(t.record[column])
}

// Fault says why the current row's cells may not be under their headings, or returns nil.
func (t *Table) Fault() error {
	if len(t.record) != len(t.Header) {
		return fmt.Errorf("it has %d cells, and the header has %d", len(t.record), len(t.Header))
	}
	for _, text := range t.record {
		_, nextLines, _ := strings.Cut(text, "\n")
		if nextLines != "" && strings.Count(text, string(t.reader.Comma)) >= len(t.Header)-1 {
			return errors.New("a quote that is never closed swallows the next rows")
		}
	}
	return nil
}

// meter stops a row that never ends.
type meter struct {
	io.Reader
	sinceRow int
}

func (m *meter) Read(p []byte) (int, error) {
	if m.sinceRow > MaxRowBytes {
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

// trim drops outer blanks, and the wrappings that keep a spreadsheet from reading text as a number.
func trim(cell string) string {
	cell = strings.TrimFunc(cell, isBlank)
	if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
		return cell[2 : len(cell)-1]
	}
	return cell
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' || r == '\x1a' }
