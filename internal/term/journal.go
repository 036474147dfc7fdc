package term

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/report"
)

// Entry writes a journal entry as JSON.
func (o *Out) Entry(e audit.Entry) { report.EntryJSON(o.Stdout, e) }

// EntrySummary closes a list of entries in JSON.
func (o *Out) EntrySummary(count int) { report.EntrySummaryJSON(o.Stdout, count) }

// Entries prints journal entries as a table.
func (o *Out) Entries(entries []audit.Entry) {
	o.Printf("%s · %s\n", Bold("journal"), report.Count(len(entries), "line"))
	var rows [][]string
	for _, e := range entries {
		rows = append(rows, []string{strconv.FormatInt(e.Seq, 10), o.Zone.Moment(e.Time), e.Run.String(),
			report.Safe(e.Author), report.Name(e.ID), What(e)})
	}
	if len(rows) > 0 {
		o.tableWithProse([]string{">SEQ", "TIME", ">RUN", "AUTHOR", "KEY", "WHAT"}, rows)
	}
}

// What says in a few words what an entry records.
func What(e audit.Entry) string {
	switch {
	case e.Event == audit.RunStarted && e.Reason != "":
		return e.Command + " started: " + e.Reason
	case e.Event == audit.RunStarted:
		return e.Command + " started"
	case e.Event == audit.RunFinished:
		return e.Command + " " + cmp.Or(e.Detail, "finished")
	case e.Outcome != "" && e.Before != nil && e.After != nil && e.Before.State != e.After.State:
		return string(e.Action) + " " + string(e.Outcome) + ": " + string(e.Before.State) + " → " + string(e.After.State)
	case e.Outcome != "":
		return string(e.Action) + " " + string(e.Outcome) + ": " + e.Detail
	case e.Detail == "":
		return string(e.Event)
	}
	return string(e.Event) + ": " + e.Detail
}

// Verification prints what audit verify found.
func (o *Out) Verification(v audit.Verification) {
	switch {
	case o.JSON:
		report.VerificationJSON(o.Stdout, v)
	case v.Fault != "":
		o.Printf("The journal is damaged: %s.\n", report.Safe(v.Fault))
	default:
		o.Printf("The journal is intact: %s in the chain, %s in the archive.\n", report.Count(int(v.Entries), "line"),
			report.Count(int(v.Archived), "message"))
		o.Printf("head %s\n", orDash(v.Head))
	}
}

// Runs prints who ran what, who is running now, and what is unsettled.
func (o *Out) Runs(runs []audit.RunInfo, halt *audit.Halt) {
	if o.JSON {
		report.RunsJSON(o.Stdout, runs, halt)
		return
	}
	counts := report.CountRuns(runs)
	var rows [][]string
	for _, run := range runs {
		rows = append(rows, []string{run.ID.String(), o.Zone.Moment(run.StartedAt), report.Safe(run.Command),
			report.Safe(run.Author), run.Status, report.Number(run.Attempts), report.Number(run.Unsettled), run.Reason})
	}
	o.Printf("%s · %d running · %s\n", Bold("runs"), counts.Running, report.Count(counts.Unsettled, "unsettled attempt"))
	if len(rows) > 0 {
		o.tableWithProse([]string{">RUN", "STARTED", "COMMAND", "AUTHOR", "STATUS", ">TRIED", ">OPEN", "REASON"}, rows)
	}
	if counts.Orphans > 0 {
		o.Paragraph("The next command that changes something settles what dead runs left open, and sends nothing to do so.")
		o.Commands("reprise reconcile")
	}
	if halt != nil {
		o.Paragraph(o.Zone.HaltNotice(halt) + ".")
	}
}

// Run prints one run, with its before and after.
func (o *Out) Run(run audit.RunInfo, attempts []*audit.Attempt) {
	var results report.Results
	for _, a := range attempts {
		results.Add(a.Intent.Action, a.Outcome, 1)
	}
	if o.JSON {
		report.RunJSON(o.Stdout, run, attempts)
		return
	}
	o.title(Bold("run "+run.ID.String()), report.Safe(run.Command), run.Status, results.String())
	rows := [][]string{
		{"by", report.Safe(run.Author + ", as role " + run.Role + " on " + run.Host)},
		{"reason", orDash(run.Reason)},
		{"started", o.Zone.Moment(run.StartedAt)},
	}
	if run.FinishedAt != nil {
		rows = append(rows, []string{"ended", o.Zone.Moment(*run.FinishedAt) + " " + report.Safe(run.Report.Stopped)})
	}
	for _, deed := range run.Deeds {
		if deed.Action == audit.Decide {
			rows = append(rows, []string{"decided", report.Safe(report.Deed(deed))})
		}
	}
	o.Table([]string{"", ""}, rows)
	succeeded := func(a *audit.Attempt) bool { return a.Outcome == dossier.OutcomeSucceeded }
	others := slices.DeleteFunc(slices.Clone(attempts), succeeded)
	if len(others) > 0 {
		o.Printf("\n")
	}
	listed := others[:min(len(others), 10*maxListed)]
	for _, a := range listed {
		o.Outcome(a.ID, cmp.Or(a.Outcome, "unsettled"), cmp.Or(a.Result.Detail, a.Intent.String()))
	}
	o.more(len(others)-len(listed), "that did not succeed")
	if run.Report != nil && len(run.Report.Before) > 0 {
		o.beforeAfter(*run.Report)
		pastTense := strings.NewReplacer("remains", "remained", "remain", "remained")
		o.Paragraph("At its end, " + pastTense.Replace(report.Remaining(run.Report.After)))
	}
	o.Commands("reprise audit list --run " + run.ID.String())
}
