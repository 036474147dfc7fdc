// Package sheet reads rows from a CSV file or an .xlsx workbook, as people and spreadsheets save them.
package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// UsualDelimiters are those that spreadsheets write.
const UsualDelimiters = ",;\t|"

// Format is how a file's bytes become cells.
type Format struct {
	// Encoding is that of a file with no byte-order mark.
	Encoding encoding.Encoding
	// Delimiters are those to try.
	Delimiters []rune
	// Ragged says that a row may leave out the empty cells at its end.
	Ragged bool
}

// Text gives a file as delimited text, and the format of that text. A workbook gives the named sheet, or its only
// one. Any other file is taken to be in the format plain. The caller closes both the text and the file.
func Text(file *os.File, sheetName string, plain Format) (io.ReadCloser, Format, error) {
	if !isWorkbook(file) {
		return io.NopCloser(file), plain, nil
	}
	text, err := openWorkbook(file.Name(), sheetName)
	return text, workbookFormat, err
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
