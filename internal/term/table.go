package term

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/reprise/reprise/internal/report"
)

// gutter is the room before each column.
const gutter = 2

// Table writes aligned columns with no borders, and never shortens a cell. A header that starts
// with ">" is that of a right-aligned column. Cells must have been through Safe.
func (o *Out) Table(header []string, rows [][]string) {
	columns, _ := screenSize()
	o.Printf("\n%s", drawTable(header, rows, columns))
}

// drawTable fits a table in room without breaking a word. It folds cells at their spaces. Where that is not enough,
// as with long keys, the first cells of each row get a line of their own.
func drawTable(header []string, rows [][]string, room int) string {
	apart := 0
	widths, fits := fitColumns(header, rows, room)
	for !fits && apart < len(header)-1 {
		apart++
		widths, fits = fitColumns(header[apart:], columnsFrom(rows, apart), room-gutter)
	}
	folded := columnsFrom(rows, apart)
	for _, row := range folded {
		for i, cell := range row {
			row[i] = foldCell(cell, widths[i])
		}
	}
	lines := align(header[apart:], folded)
	if apart == 0 {
		return strings.Join(lines, "")
	}

	var drawn strings.Builder
	write := func(lead string, height int) {
		if strings.TrimSpace(lead) != "" {
			drawn.WriteString(foldTo(room, lead, "  ", "  ") + "\n")
		}
		height = min(height, len(lines))
		for _, line := range lines[:height] {
			drawn.WriteString("  " + line)
		}
		lines = lines[height:]
	}
	if hasTitles(header[apart:]) {
		write(Faint(strings.ReplaceAll(strings.Join(header[:apart], " · "), ">", "")), 1)
	}
	for i, row := range rows {
		height := 1
		for _, cell := range folded[i] {
			height = max(height, lipgloss.Height(cell))
		}
		write(strings.Join(row[:apart], " · "), height)
	}
	return drawn.String()
}

func columnsFrom(rows [][]string, first int) [][]string {
	rest := make([][]string, len(rows))
	for i, row := range rows {
		rest[i] = slices.Clone(row[first:])
	}
	return rest
}

func hasTitles(header []string) bool { return strings.Join(header, "") != "" }

// fitColumns gives each column its width. It narrows the one that has most to give, down to its longest word.
func fitColumns(header []string, rows [][]string, room int) (widths []int, fits bool) {
	widths = make([]int, len(header))
	least := make([]int, len(header))
	total := 0
	for i, title := range header {
		widths[i] = lipgloss.Width(strings.TrimPrefix(title, ">"))
		least[i] = widths[i]
		for _, row := range rows {
			widths[i] = max(widths[i], lipgloss.Width(row[i]))
			for _, word := range words(row[i]) {
				least[i] = max(least[i], lipgloss.Width(word))
			}
		}
		if strings.HasPrefix(title, ">") {
			least[i] = widths[i] // an amount stays beside its currency
		}
		total += gutter + widths[i]
	}
	for ; total > room; total-- {
		loosest := 0
		for i := range widths {
			if widths[i]-least[i] >= widths[loosest]-least[loosest] {
				loosest = i
			}
		}
		if widths[loosest] == least[loosest] {
			return widths, false
		}
		widths[loosest]--
	}
	return widths, true
}

func foldCell(cell string, width int) string {
	lines := strings.Split(cell, "\n")
	for i, line := range lines {
		if lipgloss.Width(line) > width {
			lines[i] = foldTo(width, line, "", "")
		}
	}
	return strings.Join(lines, "\n")
}

// align returns the lines of a table, each with its line feed.
func align(header []string, rows [][]string) []string {
	aligns := make(tw.Alignment, len(header))
	titles := make([]string, len(header))
	for i, title := range header {
		aligns[i] = tw.AlignLeft
		if strings.HasPrefix(title, ">") {
			aligns[i] = tw.AlignRight
		}
		titles[i] = Faint(strings.TrimPrefix(title, ">"))
	}
	var drawn strings.Builder
	table := tablewriter.NewTable(&drawn,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{Borders: tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone}})),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithAlignment(aligns), tablewriter.WithPadding(tw.PaddingDefault))
	if hasTitles(header) {
		table.Header(titles)
	}
	_ = table.Bulk(rows)
	_ = table.Render() // it writes to memory
	var lines []string
	for line := range strings.Lines(drawn.String()) {
		lines = append(lines, " "+strings.TrimRight(line, " \n")+"\n")
	}
	return lines
}

// tableWithProse is a Table whose last column is raw prose, cut to the room that the others leave on a wide page.
func (o *Out) tableWithProse(header []string, rows [][]string) {
	last := len(header) - 1
	room := widestPage - gutter
	for column, title := range header[:last] {
		width := len(strings.TrimPrefix(title, ">"))
		for _, row := range rows {
			width = max(width, lipgloss.Width(row[column]))
		}
		room -= width + gutter
	}
	for _, row := range rows {
		row[last] = report.Clip(row[last], max(room, 20))
	}
	o.Table(header, rows)
}

// fields is a list of labelled values.
type fields [][2]string

// add leaves out an empty value. It takes raw text.
func (f *fields) add(label, text string) {
	if text != "" {
		*f = append(*f, [2]string{report.Safe(label), report.Safe(text)})
	}
}

func (o *Out) fields(list fields) {
	if len(list) == 0 {
		return
	}
	width := 0
	for _, field := range list {
		width = max(width, lipgloss.Width(field[0]))
	}
	indent := strings.Repeat(" ", gutter+width+gutter)
	columns, _ := screenSize()
	o.Printf("\n")
	for _, field := range list {
		lead := "  " + field[0] + indent[gutter+lipgloss.Width(field[0]):]
		text := fold(field[1], lead, indent)
		if lipgloss.Width(text) > columns {
			// A long address gets the whole line, so that it can still be clicked.
			text = "  " + field[0] + "\n" + fold(field[1], "    ", "    ")
		}
		o.Printf("%s\n", text)
	}
}
