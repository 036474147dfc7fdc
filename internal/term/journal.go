package term

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
)

// Entry writes a journal entry as JSON.
func (o *Out) Entry(e audit.Entry) {
	Line(o, struct {
		Type string `json:"type"`
		audit.Entry
	}{"entry", e})
}

// EntrySummary closes a list of entries in JSON.
func (o *Out) EntrySummary(count int) {
	Line(o, struct {
		Type    string `json:"type"`
		Entries int    `json:"entries"`
	}{"summary", count})
}

// Entries prints journal entries as a table.
func (o *Out) Entries(entries []audit.Entry) {
	o.Printf("%s · %s\n", Bold("journal"), Count(len(entries), "line"))
	var rows [][]string
	for _, e := range entries {
		rows = append(rows, []string{strconv.FormatInt(e.Seq, 10), Moment(e.Time), e.Run.String(), Safe(e.Author), name(e.ID), What(e)})
	}
	if len(rows) > 0 {
		o.fitted([]string{">SEQ", "TIME", ">RUN", "AUTHOR", "KEY", "WHAT"}, rows)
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
		Line(o, struct {
			Type string `json:"type"`
			OK   bool   `json:"ok"`
			audit.Verification
		}{"summary", v.Fault == "", v})
	case v.Fault != "":
		o.Printf("The journal is damaged: %s.\n", Safe(v.Fault))
	default:
		o.Printf("The journal is intact: %s in the chain, %s in the archive.\n", Count(int(v.Entries), "line"), Count(int(v.Archived), "message"))
		o.Printf("head %s\n", orDash(v.Head))
	}
}

type runLine struct {
	Type string `json:"type"`
	audit.RunInfo
}

// Runs prints who ran what, who is running now, and what is unsettled.
func (o *Out) Runs(runs []audit.RunInfo, halt *audit.Halt) {
	running := 0
	unsettled := 0
	orphans := 0
	var rows [][]string
	for _, run := range runs {
		unsettled += run.Unsettled
		if run.Status == "running" {
			running++
		} else {
			orphans += run.Unsettled
		}
		if o.JSON {
			Line(o, runLine{"run", run})
		}
		rows = append(rows, []string{run.ID.String(), Moment(run.StartedAt), Safe(run.Command), Safe(run.Author), run.Status,
			Number(run.Attempts), Number(run.Unsettled), run.Reason})
	}
	if o.JSON {
		Line(o, struct {
			Type      string      `json:"type"`
			Running   int         `json:"running"`
			Unsettled int         `json:"unsettled"`
			Halt      *audit.Halt `json:"halt,omitempty"`
		}{"summary", running, unsettled, halt})
		return
	}
	o.Printf("%s · %d running · %s\n", Bold("runs"), running, Count(unsettled, "unsettled attempt"))
	if len(rows) > 0 {
		o.fitted([]string{">RUN", "STARTED", "COMMAND", "AUTHOR", "STATUS", ">TRIED", ">OPEN", "REASON"}, rows)
	}
	if orphans > 0 {
		o.Paragraph("The next command that changes something settles what dead runs left open, and sends nothing to do so.")
		o.Commands("reprise reconcile")
	}
	if halt != nil {
		o.Paragraph(HaltNotice(halt) + ".")
	}
}

// Run prints one run, with its before and after.
func (o *Out) Run(run audit.RunInfo, attempts []*audit.Attempt) {
	outcomes := map[dossier.Outcome]int{}
	for _, a := range attempts {
		if a.Outcome != "" {
			outcomes[a.Outcome]++
		}
	}
	if o.JSON {
		for _, a := range attempts {
			o.storedAttempt(a)
		}
		Line(o, runLine{"summary", run})
		return
	}
	o.Printf("%s · %s · %s · %s\n", Bold("run "+run.ID.String()), Safe(run.Command), run.Status, outcomeList(outcomes))
	rows := [][]string{{"by", Safe(run.Author + ", as role " + run.Role + " on " + run.Host)}, {"reason", orDash(run.Reason)}, {"started", Moment(run.StartedAt)}}
	if run.FinishedAt != nil {
		rows = append(rows, []string{"ended", Moment(*run.FinishedAt) + " " + Safe(run.Report.Stopped)})
	}
	o.Table([]string{"", ""}, rows)
	listed := 0
	for _, a := range attempts {
		if a.Outcome != dossier.OutcomeSucceeded && listed < 10*maxNoted {
			listed++
			if listed == 1 {
				o.Printf("\n")
			}
			o.Outcome(a.ID, cmp.Or(a.Outcome, "unsettled"), cmp.Or(a.Result.Detail, a.Intent.String()))
		}
	}
	if run.Report != nil && len(run.Report.Before) > 0 {
		o.beforeAfter(*run.Report)
		o.Paragraph("At its end, " + strings.NewReplacer("remains", "remained", "remain", "remained").Replace(remaining(run.Report.After)))
	}
	o.Commands("reprise audit list --run " + run.ID.String())
}

func (o *Out) storedAttempt(a *audit.Attempt) {
	params := a.Intent.Params
	line := attemptLine{subject: subject{"attempt", a.ID, params.Reference, params.Amount.Decimal(), params.Amount.Currency},
		Action: a.Intent.Action, Outcome: a.Outcome, Detail: a.Result.Detail, Sent: a.Result.Tried, Class: a.Intent.Before.Class, Code: a.Intent.Before.Code}
	if a.Result.After != nil {
		line.State = a.Result.After.State
	}
	Line(o, line)
}
