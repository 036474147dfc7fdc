package term

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
)

// Report ends the progress and prints a run's before and after. selection repeats its flags.
func (p *Progress) Report(command string, r change.Report, selection string) {
	p.stop()
	o := p.out
	if o.JSON {
		report.SummaryJSON(o.Stdout, r)
		return
	}
	if r.Run == 0 {
		o.Printf("%s · nothing was changed\n", Bold(command))
	} else {
		o.Printf("%s · run %s · %s\n", Bold(command), r.Run, report.OutcomeList(r.Outcomes))
	}
	if len(p.listed) > 0 {
		o.Printf("\n")
	}
	for _, result := range p.listed {
		o.Outcome(result.Before.ID, result.Outcome, result.Detail)
	}
	if p.unlisted > 0 {
		o.Printf("  %s\n", Faint("and "+report.Number(p.unlisted)+" more that did not succeed; --json lists them all"))
	}
	if r.Run == 0 && len(r.After) > 0 {
		o.groups(r.After)
	} else {
		o.beforeAfter(r.Report)
	}
	if i := slices.IndexFunc(r.Remaining, (*preview.Case).Unreachable); i >= 0 {
		o.Paragraph(r.Remaining[i].Verdict.Why)
	}
	o.Paragraph(report.Remaining(r.After))
	wentWrong := r.Run != 0 && r.Outcomes[dossier.OutcomeFailed]+r.Outcomes[dossier.OutcomeUnknown] > 0
	if r.Stop != nil || wentWrong {
		if r.Run != 0 {
			o.Commands("reprise runs "+r.Run.String(), "reprise preview"+selection)
		}
		return
	}
	o.Commands(report.NextCommands(r.Remaining, selection)...)
}

// Outcome prints how one attempt ended.
func (o *Out) Outcome(id dossier.ID, outcome dossier.Outcome, detail string) {
	folded := fold(report.Clip(detail, 400), "  "+string(outcome)+" "+report.Name(id)+": ", "    ")
	o.Printf("%s\n", strings.Replace(folded, string(outcome), coloured(outcome), 1))
}

func (o *Out) beforeAfter(r audit.Report) {
	var rows [][]string
	for _, pair := range report.Compare(r) {
		was := pair.Before
		is := pair.After
		rows = append(rows, []string{
			report.Safe(was.Flow), classCell(was), report.Safe(string(was.Code)),
			report.Number(was.Count), strings.Join(report.Sums(was.Amounts), "\n"),
			report.Number(is.Count), strings.Join(report.Sums(is.Amounts), "\n"),
		})
	}
	if len(rows) > 0 {
		o.Table([]string{"FLOW", "CLASS", "CODE", ">BEFORE", ">", ">AFTER", ">"}, rows)
	}
}

// DryRun prints what a command would do, and what it would leave out.
func (o *Out) DryRun(command string, changes []change.Change, left []change.Result, selected []*preview.Case) {
	if o.JSON {
		report.DryRunJSON(o.Stdout, changes, left, selected)
		return
	}
	var total dossier.Totals
	var rows [][]string
	for _, ch := range changes {
		c := ch.Case
		total.Add(c.Amount)
		if len(rows) < 1000 {
			rows = append(rows, []string{report.Name(c.ID), orDash(report.Amount(c.Amount)), report.Safe(ch.Intent.String())})
		}
	}
	o.Printf("%s · dry run · %s\n", Bold(command), report.Total(total))
	if len(rows) > 0 {
		o.Table([]string{"KEY", ">AMOUNT", "WOULD"}, rows)
	}
	if more := len(changes) - len(rows); more > 0 {
		o.Printf("  %s\n", Faint("and "+report.Number(more)+" more; --json lists them all"))
	}
	if len(left) > 0 {
		o.Printf("\n")
	}
	for _, result := range left[:min(len(left), maxListed)] {
		o.Outcome(result.Before.ID, result.Outcome, result.Detail)
	}
	o.Paragraph("Nothing was changed.")
}
