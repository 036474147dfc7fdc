package term

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// Report ends the progress and prints a run's before and after. selection repeats its flags.
func (p *Progress) Report(command string, r change.Report, selection string) {
	p.stop()
	o := p.out
	if o.JSON {
		Line(o, summaryOf(r))
		return
	}
	if r.Run == 0 {
		o.Printf("%s · nothing was changed\n", Bold(command))
	} else {
		o.Printf("%s · run %s · %s\n", Bold(command), r.Run, outcomeList(r.Outcomes))
	}
	if len(p.noted) > 0 {
		o.Printf("\n")
	}
	for _, result := range p.noted {
		o.Outcome(result.Before.ID, result.Outcome, result.Detail)
	}
	if p.unlisted > 0 {
		o.Printf("  %s\n", Faint("and "+Number(p.unlisted)+" more that did not succeed; --json lists them all"))
	}
	if r.Run == 0 && len(r.After) > 0 {
		o.groups(r.After)
	} else {
		o.beforeAfter(r.Report)
	}
	if i := slices.IndexFunc(r.Remaining, (*preview.Case).Unreachable); i >= 0 {
		o.Paragraph(r.Remaining[i].Verdict.Why)
	}
	o.Paragraph(remaining(r.After))
	if r.Stop != nil || (r.Outcomes[dossier.OutcomeFailed]+r.Outcomes[dossier.OutcomeUnknown] > 0 && r.Run != 0) {
		if r.Run != 0 {
			o.Commands("reprise runs "+r.Run.String(), "reprise preview"+selection)
		}
		return
	}
	o.Commands(nextCommands(r.Remaining, selection)...)
}

// Outcome prints how one attempt ended.
func (o *Out) Outcome(id dossier.ID, outcome dossier.Outcome, detail string) {
	folded := fold(clip(detail, 400), "  "+string(outcome)+" "+name(id)+": ", "    ")
	o.Printf("%s\n", strings.Replace(folded, string(outcome), coloured(outcome), 1))
}

func outcomeList(outcomes map[dossier.Outcome]int) string {
	var parts []string
	for _, outcome := range dossier.Outcomes {
		if outcomes[outcome] > 0 {
			parts = append(parts, Number(outcomes[outcome])+" "+string(outcome))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no attempt")
}

// remaining says how many dossiers are still open, and who must act on them.
func remaining(groups []audit.Group) string {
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

func (o *Out) beforeAfter(r audit.Report) {
	var rows [][]string
	for _, pair := range Compare(r) {
		was := pair.Before
		is := pair.After
		rows = append(rows, []string{Safe(was.Flow), classCell(was), Safe(string(was.Code)), Number(was.Count),
			strings.Join(Sums(was.Amounts), "\n"), Number(is.Count), strings.Join(Sums(is.Amounts), "\n")})
	}
	if len(rows) > 0 {
		o.Table([]string{"FLOW", "CLASS", "CODE", ">BEFORE", ">", ">AFTER", ">"}, rows)
	}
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

// DryRun prints what a command would do, and what it would leave out.
func (o *Out) DryRun(command string, changes []change.Change, left []change.Result, selected []*preview.Case) {
	var total dossier.Totals
	var rows [][]string
	for _, ch := range changes {
		c := ch.Case
		total.Add(c.Amount)
		if o.JSON {
			Line(o, attemptOf("planned", change.Result{Before: c, After: c, Action: ch.Intent.Action, Detail: ch.Intent.String()}))
		} else if len(rows) < 1000 {
			rows = append(rows, []string{name(c.ID), orDash(Amount(c.Amount)), Safe(ch.Intent.String())})
		}
	}
	if o.JSON {
		for _, result := range left {
			Line(o, attemptOf("left", result))
		}
		summary := summaryOf(change.Untouched(selected))
		summary.DryRun = true
		summary.Planned = len(changes)
		Line(o, summary)
		return
	}
	o.Printf("%s · dry run · %s\n", Bold(command), Total(total))
	if len(rows) > 0 {
		o.Table([]string{"KEY", ">AMOUNT", "WOULD"}, rows)
	}
	if more := len(changes) - len(rows); more > 0 {
		o.Printf("  %s\n", Faint("and "+Number(more)+" more; --json lists them all"))
	}
	if len(left) > 0 {
		o.Printf("\n")
	}
	for _, result := range left[:min(len(left), maxNoted)] {
		o.Outcome(result.Before.ID, result.Outcome, result.Detail)
	}
	o.Paragraph("Nothing was changed.")
}
