package report

import (
	"cmp"
	"encoding/csv"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

var (
	formula = regexp.MustCompile(`^[\pZ"]*[=+\-@＝＋－＠]`)
	// readsAsNumber is an id that a spreadsheet would take for a number, and then show without its zeros or its last
	// digits.
	readsAsNumber = regexp.MustCompile(`^(0\d+|\d{12,}|\d+[eE]\d+)$`)
)

// cell keeps someone else's text as text in a spreadsheet, with an apostrophe where it would not be.
func cell(text string) string {
	text = Safe(text)
	if readsAsNumber.MatchString(text) {
		return "'" + text
	}
	// A spreadsheet set up for much of Europe starts a new cell at each semicolon.
	parts := strings.Split(text, ";")
	for i, part := range parts {
		if formula.MatchString(part) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

// fromCell takes off the apostrophes that cell adds.
func fromCell(text string) string {
	if bare, marked := strings.CutPrefix(text, "'"); marked && readsAsNumber.MatchString(bare) {
		return bare
	}
	parts := strings.Split(text, ";")
	for i, part := range parts {
		if bare, marked := strings.CutPrefix(part, "'"); marked && formula.MatchString(bare) {
			parts[i] = bare
		}
	}
	return strings.Join(parts, ";")
}

// timeCell has the form that spreadsheets read as a date.
func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateTime)
}

// startCSV starts a CSV file. Without the byte order mark, Excel does not read UTF-8.
func startCSV(w io.Writer, header string) (*csv.Writer, error) {
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return nil, err
	}
	rows := csv.NewWriter(w)
	rows.UseCRLF = true
	return rows, rows.Write(strings.Fields(header))
}

func effectIDs(effects []dossier.Effect) string {
	ids := make([]string, len(effects))
	for i, effect := range effects {
		ids[i] = effect.ID
	}
	return strings.Join(ids, " ")
}

// DossiersCSV writes one row per dossier. Its last three columns are empty, for "arbitrate --from".
func DossiersCSV(w io.Writer, cases []*preview.Case, details map[dossier.ID][]dossier.Detail) error {
	names := detailNames(cases)
	header := `flow scope key reference amount currency class code waiting open state evidence
		external_id effects correlation_id first_try_utc last_try_utc replays messages error explanation assignee notes
		deadline_utc`
	for _, name := range names {
		header += " detail_" + name
	}
	rows, err := startCSV(w, header+" decision reason decision_id")
	if err != nil {
		return err
	}
	for _, c := range cases {
		d := Dossier(c)
		row := []string{cell(d.Flow), cell(d.Scope), cell(d.Name()), cell(d.Reference), d.Amount, d.Currency,
			string(d.Class), string(d.Code), strconv.FormatBool(d.Waiting), strconv.FormatBool(d.Open), string(d.State),
			string(d.Evidence),
			cell(d.ExternalID), cell(effectIDs(c.Answer.Effects)), cell(d.CorrelationID), timeCell(d.FirstTry),
			timeCell(d.LastTry),
			strconv.Itoa(d.Replays), cell(strings.Join(d.Messages, " ")), cell(d.Error), cell(d.Explanation),
			cell(d.Assignee), cell(allNotes(c)), timeCell(d.Deadline)}
		values := make([]string, len(names))
		for _, detail := range details[c.ID] {
			values[slices.Index(names, detail.Name)] = cell(detail.Value)
		}
		if err := rows.Write(slices.Concat(row, values, []string{"", "", ""})); err != nil {
			return err
		}
	}
	rows.Flush()
	return rows.Error()
}

// detailNames lists, in order, the details that the cases' flows map.
func detailNames(cases []*preview.Case) []string {
	names := map[string]string{}
	for _, c := range cases {
		if c.Flow.Intentions != nil {
			maps.Copy(names, c.Flow.Intentions.Details)
		}
	}
	return slices.Sorted(maps.Keys(names))
}

var decimal = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// EntriesCSV writes one row for each entry that each visits, and counts them.
func EntriesCSV(w io.Writer, each func(visit func(audit.Entry) error) error) (count int, err error) {
	rows, err := startCSV(w, `seq time_utc event run command author role host reason flow scope key reference correlation_id
		action decision class code outcome detail state_before state_after evidence_before evidence_after effects hash amount currency`)
	if err != nil {
		return 0, err
	}
	err = each(func(e audit.Entry) error {
		var before, after audit.Snapshot
		var ruling dossier.Ruling
		if e.Before != nil {
			before = *e.Before
		}
		effects := before.Effects
		if e.After != nil {
			after = *e.After
			effects = e.After.Effects
		}
		if e.Decision != nil {
			ruling = e.Decision.Ruling
			e.Reason = cmp.Or(e.Decision.Reason, e.Reason)
		}
		row := []string{strconv.FormatInt(e.Seq, 10), timeCell(e.Time), string(e.Event), e.Run.String(), e.Command,
			e.Author, e.Role, e.Host,
			e.Reason, e.Flow, e.Scope, e.Name(), e.Reference, e.CorrelationID, string(e.Action), string(ruling),
			string(e.Class), string(e.Code),
			string(e.Outcome), e.Detail, string(before.State), string(after.State), string(before.Evidence),
			string(after.Evidence),
			effectIDs(effects), e.Hash}
		// Any operator can write to the journal, so none of its fields is trusted.
		for i := range row {
			row[i] = cell(row[i])
		}
		if !decimal.MatchString(e.Amount) {
			e.Amount = cell(e.Amount)
		}
		count++
		return rows.Write(append(row, e.Amount, cell(e.Currency)))
	})
	rows.Flush()
	if err != nil {
		return count, err
	}
	return count, rows.Error()
}
