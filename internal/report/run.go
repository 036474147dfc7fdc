package report

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// Remaining says how many dossiers are still open, and who must act on them.
func Remaining(groups []audit.Group) string {
	t := tallyOf(groups)
	total := 0
	var parts []string
	for _, class := range dossier.Classes {
		total += t.Counts[class]
		if class == dossier.ToArbitrate {
			t.Counts[class] -= t.Waiting
		}
		if t.Counts[class] > 0 {
			parts = append(parts, Number(t.Counts[class])+" "+string(class))
		}
	}
	if t.Waiting > 0 {
		parts = append(parts, Number(t.Waiting)+" waiting")
	}
	switch total {
	case 0:
		return "0 dossiers remain open in this selection."
	case 1:
		return "1 dossier remains open: " + parts[0] + "."
	}
	return Number(total) + " dossiers remain open: " + strings.Join(parts, ", ") + "."
}

// Comparison is one verdict's count before and after a run.
type Comparison struct{ Before, After audit.Group }

// Compare pairs a report's groups, in the order of reports. Both halves of a pair name its verdict.
func Compare(r audit.Report) []Comparison {
	var pairs []Comparison
	pair := func(g audit.Group) *Comparison {
		i := slices.IndexFunc(pairs, func(p Comparison) bool { return preview.CompareGroups(p.Before, g) == 0 })
		if i < 0 {
			g.Count = 0
			g.Amounts = nil
			i = len(pairs)
			pairs = append(pairs, Comparison{g, g})
		}
		return &pairs[i]
	}
	for _, g := range r.Before {
		pair(g).Before = g
	}
	for _, g := range r.After {
		pair(g).After = g
	}
	slices.SortFunc(pairs, func(a, b Comparison) int { return preview.CompareGroups(a.Before, b.Before) })
	return pairs
}

type summaryLine struct {
	Type     string                  `json:"type"`
	Run      *audit.RunID            `json:"run"` // null when nothing was changed
	DryRun   bool                    `json:"dry_run,omitempty"`
	Planned  int                     `json:"planned,omitempty"`
	Outcomes map[dossier.Outcome]int `json:"outcomes"`
	// tally counts what remains.
	tally
	Remaining int           `json:"remaining"`
	Before    []audit.Group `json:"before"`
	After     []audit.Group `json:"after"`
	Stopped   string        `json:"stopped,omitempty"`
}

func summaryOf(r change.Report) summaryLine {
	line := summaryLine{Type: "summary", Outcomes: map[dossier.Outcome]int{}, tally: tallyOf(r.After),
		Remaining: len(r.Remaining), Before: r.Before, After: r.After, Stopped: r.Stopped}
	for _, outcome := range dossier.Outcomes {
		line.Outcomes[outcome] = 0
	}
	maps.Copy(line.Outcomes, r.Outcomes)
	if r.Run != 0 {
		line.Run = &r.Run
	}
	return line
}

type attemptLine struct {
	subject
	Action  audit.Action    `json:"action"`
	Outcome dossier.Outcome `json:"outcome,omitempty"`
	Detail  string          `json:"detail"`
	Sent    bool            `json:"sent"`
	Class   dossier.Class   `json:"class"`
	Code    dossier.Code    `json:"code"`
	// State is the intention's, afterwards.
	State dossier.State `json:"state"`
}

func attemptOf(lineType string, r change.Result) attemptLine {
	return attemptLine{
		subject: subjectOf(lineType, r.Before), Action: r.Action, Outcome: r.Outcome, Detail: r.Detail, Sent: r.Sent,
		Class: r.Before.Verdict.Class, Code: r.Before.Verdict.Code, State: r.After.State(),
	}
}

func storedAttemptOf(a *audit.Attempt) attemptLine {
	params := a.Intent.Params
	line := attemptLine{
		subject: subject{"attempt", a.ID, params.Reference, params.Amount.Decimal(), params.Amount.Currency},
		Action:  a.Intent.Action, Outcome: a.Outcome, Detail: a.Result.Detail, Sent: a.Result.Tried,
		Class: a.Intent.Before.Class, Code: a.Intent.Before.Code,
	}
	if a.Result.After != nil {
		line.State = a.Result.After.State
	}
	return line
}

// AttemptJSON writes how one attempt ended.
func AttemptJSON(w io.Writer, result change.Result) { Line(w, attemptOf("attempt", result)) }

// SummaryJSON closes the lines of a run.
func SummaryJSON(w io.Writer, r change.Report) { Line(w, summaryOf(r)) }

// DryRunJSON writes what a command would do, and what it would leave out.
func DryRunJSON(w io.Writer, changes []change.Change, left []change.Result, selected []*preview.Case) {
	for _, ch := range changes {
		planned := change.Result{Before: ch.Case, After: ch.Case, Action: ch.Intent.Action, Detail: ch.Intent.String()}
		Line(w, attemptOf("planned", planned))
	}
	for _, result := range left {
		Line(w, attemptOf("left", result))
	}
	summary := summaryOf(change.Untouched(selected))
	summary.DryRun = true
	summary.Planned = len(changes)
	Line(w, summary)
}
