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
		o.title(Bold(command), "run "+r.Run.String(), p.results.String())
	}
	if len(p.listed) > 0 {
		o.Printf("\n")
	}
	for _, result := range p.listed {
		o.Outcome(result.Before.ID, result.Outcome, result.Detail)
	}
	o.more(p.unlisted, "that did not succeed")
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

// more says that a list was cut short.
func (o *Out) more(count int, which string) {
	if count > 0 {
		o.Printf("  %s\n", Faint("and "+report.Number(count)+" more "+which+"; --json lists them all"))
	}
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
	if len(rows) == 0 {
		return
	}
	header := []string{"FLOW", "CLASS", "CODE", ">BEFORE", ">", ">AFTER", ">"}
	if oneFlow := rows[0][0] == rows[len(rows)-1][0]; oneFlow {
		header = header[1:]
		rows = columnsFrom(rows, 1)
	}
	o.Table(header, rows)
}

// DryRun prints what a command would do, and what it would leave out.
func (o *Out) DryRun(command string, changes []change.Change, left []change.Result, selected []*preview.Case) {
	if o.JSON {
		report.DryRunJSON(o.Stdout, changes, left, selected)
		return
	}
	total := Stakes(slices.Values(changes))
	var rows [][]string
	for _, ch := range changes {
		c := ch.Case
		if len(rows) < 1000 {
			rows = append(rows, []string{report.Name(c.ID), orDash(report.Amount(c.Amount)), report.Safe(ch.Intent.String())})
		}
	}
	o.Printf("%s · dry run · %s\n", Bold(command), report.Total(total))
	if len(rows) > 0 {
		o.Table([]string{"KEY", ">AMOUNT", "WOULD"}, rows)
	}
	o.more(len(changes)-len(rows), "that would change")
	if len(left) > 0 {
		o.Printf("\n")
	}
	for _, result := range left[:min(len(left), maxListed)] {
		o.Outcome(result.Before.ID, result.Outcome, result.Detail)
	}
	o.more(len(left)-maxListed, "that would be left out")
	if len(left) > 0 {
		o.Paragraph("It would change " + report.Count(total.Count, "dossier") + ", and leave out " + report.Number(len(left)) + ".")
	}
	for _, caution := range Cautions(slices.Values(changes)) {
		o.Paragraph(caution)
	}
	o.Paragraph("Nothing was changed.")
}
