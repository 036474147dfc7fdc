package sheet

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/thedatashed/xlsxreader"
	"golang.org/x/text/encoding"
)

const (
	// maxWorkbookBytes bounds a workbook once it is unpacked. Its texts are held in memory.
	maxWorkbookBytes = 512 << 20
	// A sheet has no more rows and columns than these.
	maxSheetRows    = 1 << 20
	maxSheetColumns = 1 << 14

	stylesPart = "xl/styles.xml"
)

// workbookFormat is that of the text that openWorkbook gives.
var workbookFormat = Format{Encoding: encoding.Nop, Delimiters: []rune{','}, Ragged: true}

// isWorkbook recognises an .xlsx file, which is a zip archive, whatever its name.
func isWorkbook(file io.ReaderAt) bool {
	start := make([]byte, 4)
	_, err := file.ReadAt(start, 0)
	return err == nil && string(start) == "PK\x03\x04"
}

// openWorkbook gives one sheet of an .xlsx file as CSV, with each row on the line of its own number.
// The sheet need not be named if no other holds anything.
func openWorkbook(path, sheet string) (io.ReadCloser, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, notAWorkbook(err)
	}
	err = checkWorkbook(archive.File)
	if err == nil {
		archive.File, err = withoutStyles(archive.File)
	}
	if err != nil {
		_ = archive.Close()
		return nil, err
	}
	book, err := xlsxreader.OpenReaderZip(archive)
	if err != nil {
		return nil, notAWorkbook(err)
	}
	sheet, err = chooseSheet(book, sheet)
	if err != nil {
		_ = book.Close()
		return nil, err
	}
	text, pipe := io.Pipe()
	go func() {
		err := writeSheet(pipe, book.ReadRows(sheet))
		_ = book.Close()
		_ = pipe.CloseWithError(err)
	}()
	return text, nil
}

func notAWorkbook(cause error) error {
	return fmt.Errorf("it is not a whole .xlsx workbook; export it again, as CSV if you can: %w", cause)
}

// checkWorkbook reads every part to its end. The library takes a damaged sheet for a shorter one,
// and the missing rows would go unnoticed.
func checkWorkbook(parts []*zip.File) error {
	var size uint64
	for _, part := range parts {
		size += min(part.UncompressedSize64, maxWorkbookBytes+1)
	}
	if size > maxWorkbookBytes {
		return errors.New("the workbook is larger than 512 MiB once unpacked; export it as CSV")
	}
	for _, part := range parts {
		if !strings.HasSuffix(part.Name, ".xml") || !strings.HasPrefix(part.Name, "xl/") {
			continue
		}
		if err := checkPart(part); err != nil {
			return err
		}
	}
	return nil
}

func checkPart(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return notAWorkbook(err)
	}
	defer func() { _ = content.Close() }()
	decoder := xml.NewDecoder(content)
	// The library trusts two numbers: how many texts there are, and which of them a cell shows.
	showsText := false
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return notAWorkbook(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			if showsText && bytes.HasPrefix(token, []byte("-")) {
				return notAWorkbook(errors.New("a cell shows a text that does not exist"))
			}
		case xml.StartElement:
			switch token.Name.Local {
			case "c":
				showsText = attribute(token, "t") == "s"
			case "sst":
				count, err := strconv.ParseUint(cmp.Or(attribute(token, "count"), "0"), 10, 64)
				if err != nil || count > maxWorkbookBytes/16 {
					return notAWorkbook(errors.New("it announces more texts than it can hold"))
				}
			case "workbookPr":
				if from1904, _ := strconv.ParseBool(attribute(token, "date1904")); from1904 {
					return errors.New("the workbook counts its dates from 1904; save it as CSV")
				}
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

// withoutStyles puts an empty style sheet in place of the workbook's. The library then leaves dates as
// the numbers that they are. Otherwise it would call them UTC, and make 11:00:00 into 10:59:59.
func withoutStyles(parts []*zip.File) ([]*zip.File, error) {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	styles, err := writer.Create(stylesPart)
	if err != nil {
		return nil, err
	}
	_, _ = io.WriteString(styles, "<styleSheet/>") // it writes to memory
	_ = writer.Close()
	empty, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		return nil, err
	}
	parts = slices.DeleteFunc(parts, func(part *zip.File) bool { return part.Name == stylesPart })
	return append(parts, empty.File...), nil
}

// SeveralSheetsError means that no sheet was named, and more than one holds something.
type SeveralSheetsError struct{ Names []string }

func (e *SeveralSheetsError) Error() string {
	return fmt.Sprintf("it has several sheets: %.80q", e.Names)
}

func chooseSheet(book *xlsxreader.XlsxFileCloser, wanted string) (string, error) {
	if wanted != "" {
		if !slices.Contains(book.Sheets, wanted) {
			return "", fmt.Errorf(`it has no sheet %q; set "sheet" to one of %.80q`, wanted, book.Sheets)
		}
		return wanted, nil
	}
	var filled []string
	for _, sheet := range book.Sheets {
		// Closing the workbook ends this reading.
		if _, hasRow := <-book.ReadRows(sheet); hasRow {
			filled = append(filled, sheet)
		}
	}
	switch len(filled) {
	case 0:
		return "", errors.New("the file is empty")
	case 1:
		return filled[0], nil
	}
	return "", &SeveralSheetsError{Names: filled}
}

func writeSheet(w io.Writer, rows <-chan xlsxreader.Row) error {
	out := csv.NewWriter(w)
	written := 0
	for row := range rows {
		if row.Error != nil {
			return notAWorkbook(row.Error)
		}
		for written+1 < min(row.Index, maxSheetRows) {
			_ = out.Write(nil) // a failure shows at the next row
			written++
		}
		record, err := recordOf(row)
		if err != nil {
			return err
		}
		if err := out.Write(record); err != nil {
			return err
		}
		written++
	}
	out.Flush()
	return out.Error()
}

var onOneLine = strings.NewReplacer("\r", " ", "\n", " ")

func recordOf(row xlsxreader.Row) ([]string, error) {
	var record []string
	for _, cell := range row.Cells {
		column := cell.ColumnIndex()
		if column < len(record) || column >= maxSheetColumns {
			return nil, notAWorkbook(errors.New("a cell does not say in which column it is"))
		}
		record = append(record, make([]string, column-len(record))...)
		if cell.Type == xlsxreader.TypeNumerical {
			record = append(record, spellNumber(cell.Value))
		} else {
			record = append(record, onOneLine.Replace(cell.Value))
		}
	}
	return record, nil
}

// spellNumber writes a number to the 15 digits that a spreadsheet keeps, so that 49.899999999999999 is 49.9.
// A fraction gets an exponent, with which a point cannot be taken for a mark between thousands.
func spellNumber(stored string) string {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	short := strconv.FormatFloat(value, 'g', 15, 64)
	if !strings.Contains(short, ".") {
		return short
	}
	return strconv.FormatFloat(value, 'e', 14, 64)
}
