package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/sheet"
)

// This file reads back what DossiersCSV writes, once a person has filled in its last columns.

var (
	decisionFormat   = sheet.Format{Encoding: unicode.UTF8, Delimiters: []rune(sheet.UsualDelimiters), Ragged: true}
	neededHeadings   = []string{"key", "decision"}
	optionalHeadings = []string{"reason", "decision_id", "assignee", "flow", "scope", "code"}
)

// ReadDecisions reads the rows that have a decision, from a CSV file or a workbook. A bad row comes with its
// problem. An error means that none of the file can be trusted.
func ReadDecisions(file *os.File) ([]ops.DecisionRow, error) {
	text, format, err := sheet.Text(file, "", decisionFormat)
	if _, several := errors.AsType[*sheet.SeveralSheetsError](err); several {
		return nil, fmt.Errorf("%w; save the one with the decisions as CSV", err)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = text.Close() }()
	return readDecisions(text, format)
}

func readDecisions(text io.Reader, format sheet.Format) ([]ops.DecisionRow, error) {
	table, err := sheet.NewTable(text, format, neededHeadings)
	if _, noHeader := errors.AsType[*sheet.NoHeaderError](err); noHeader {
		return nil, fmt.Errorf(`%w; start from the file that "reprise preview --csv" writes`, err)
	}
	if err != nil {
		return nil, err
	}
	if err := table.CheckUnique(optionalHeadings); err != nil {
		return nil, err
	}
	columns := map[string]int{}
	for _, heading := range slices.Concat(neededHeadings, optionalHeadings) {
		columns[heading] = table.Column(heading)
	}
	under := func(heading string) string { return table.Cell(columns[heading]) }

	var rows []ops.DecisionRow
	for err = table.Next(); err == nil; err = table.Next() {
		fault := table.Fault()
		if fault == nil && under("decision")+under("reason")+under("decision_id") == "" {
			continue
		}
		if len(rows) == ops.MaxArbitrations {
			return nil, fmt.Errorf("it has more than %s decisions; split it", Number(ops.MaxArbitrations))
		}
		row := decisionRow(under)
		row.Line = table.Line
		if fault != nil {
			row.Problem = fault.Error() + "; save it from a spreadsheet, which puts the quotes right"
		}
		rows = append(rows, row)
	}
	switch {
	case !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("line %d: %w", table.Line, err)
	case len(rows) == 0:
		return nil, errors.New(`no row has a decision; fill in the columns "decision" and "reason"`)
	}
	return rows, nil
}

// decisionRow reads one row. under gives its text under a heading.
func decisionRow(under func(heading string) string) ops.DecisionRow {
	row := ops.DecisionRow{
		Key:   fromCell(under("key")),
		Flow:  fromCell(under("flow")),
		Scope: fromCell(under("scope")),
		Code:  dossier.Code(word(under("code"))),
		Decision: dossier.Decision{
			Ruling: dossier.Ruling(word(under("decision"))),
			Reason: strings.Join(strings.Fields(under("reason")), " "),
		},
	}
	decision := &row.Decision
	if decision.Ruling == dossier.RulingReplace {
		decision.By = fromCell(under("decision_id"))
	} else {
		decision.ExternalID = fromCell(under("decision_id"))
	}
	if decision.Ruling == dossier.RulingNote {
		decision.Assignee = fromCell(under("assignee"))
	}
	row.Problem = problemOf(row)
	return row
}

// word reads "Not ours" as "not-ours".
func word(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(text), "_", " ")), "-")
}

// problemOf says what is wrong with a row, whatever its dossier, or returns "".
func problemOf(row ops.DecisionRow) string {
	decision := row.Decision
	names := []string{row.Key, decision.ExternalID, decision.By, decision.Assignee}
	switch {
	case decision.Ruling == "":
		return "it has a reason or an id, but no decision"
	case reconcile.Unknown(decision.Ruling) != "":
		return reconcile.Unknown(dossier.Ruling(Clip(string(decision.Ruling), 40)))
	case row.Key == "":
		return "it has a decision, but no key"
	case strings.ContainsAny(strings.Join(names, "")+decision.Reason, "\x00"+string(utf8.RuneError)):
		return `it has a character that is not UTF-8; save the file as "CSV UTF-8"`
	case slices.ContainsFunc(names, func(name string) bool { return !dossier.Storable(name) }):
		return fmt.Sprintf("a key, an id or a name is longer than %s bytes", Number(dossier.MaxNameBytes))
	case len(decision.Reason) > dossier.MaxErrorBytes:
		return fmt.Sprintf("its reason is longer than %s bytes", Number(dossier.MaxErrorBytes))
	case decision.ExternalID != "" && !reconcile.TakesExternalID(decision.Ruling):
		return string(decision.Ruling) + ` takes no id; empty the column "decision_id"`
	}
	return ""
}

type badRowLine struct {
	Type    string `json:"type"`
	Line    int    `json:"line"`
	Key     string `json:"key"`
	Problem string `json:"problem"`
}

// BadRowJSON writes why one row of a file of decisions was refused.
func BadRowJSON(w io.Writer, row ops.DecisionRow) {
	Line(w, badRowLine{Type: "bad_row", Line: row.Line, Key: row.Key, Problem: row.Problem})
}
