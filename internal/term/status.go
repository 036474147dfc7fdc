package term

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/status"
)

const notAvailable = "n/a"

// Status prints the indicators, then the alerts, so that those end up next to the prompt.
func (o *Out) Status(r status.Report, halt *audit.Halt) {
	if o.JSON {
		report.StatusJSON(o.Stdout, r, halt)
		return
	}
	for _, f := range r.Flows {
		o.statusFlow(f)
		o.Printf("\n")
	}
	if strays := r.Strays(); len(strays) > 0 {
		var rows [][]string
		for _, stray := range strays {
			rows = append(rows, []string{report.Number(stray.Count), report.Safe(stray.Type), report.Safe(stray.Queue)})
		}
		o.Printf("%s\n", Bold("Failed messages that belong to no flow"))
		o.Table([]string{">COUNT", "TYPE", "QUEUE"}, rows)
		o.Printf("\n")
	}
	o.statusEvents(r.Events)
	o.statusProviders(r.Providers)
	o.statusAlerts(r)
	if halt != nil {
		o.Paragraph(o.Zone.HaltNotice(halt) + ".")
	}
}

func (o *Out) statusFlow(f *status.Flow) {
	title := []string{Bold(report.Safe(f.Name))}
	if open, known := f.Values[status.OpenDossiers]; known {
		title = append(title, report.Count(int(open), "open dossier"))
	}
	if f.Owner != "" {
		title = append(title, "owner "+report.Safe(f.Owner))
	}
	o.Printf("%s\n", strings.Join(title, " · "))
	if len(f.Groups) > 0 {
		o.groups(f.Groups)
	}
	if len(f.Values) > 0 {
		o.indicators(f)
	}
	var rows [][]string
	for _, failures := range f.Failures {
		if failures.Messages == 0 {
			continue
		}
		retries := notAvailable
		if failures.Retries != nil {
			retries = report.Number(*failures.Retries)
		}
		rows = append(rows, []string{string(failures.Cause), report.Number(failures.Messages), retries})
	}
	if len(rows) > 0 {
		o.Table([]string{"CAUSE", ">FAILED MESSAGES", ">RETRIES"}, rows)
	}
	if f.LookUpFailure != "" {
		o.Paragraph(f.LookUpFailure)
	}
	if f.PassError != "" {
		o.Paragraph("The last scheduled pass failed: " + f.PassError)
	}
	if f.Err != nil {
		o.Paragraph("It could not be read: " + f.Err.Error())
	}
}

// indicators draws two columns.
func (o *Out) indicators(f *status.Flow) {
	var cells [][]string
	for _, indicator := range status.Indicators {
		value, known := f.Values[indicator.Name]
		text := report.Number(int(math.Round(value)))
		switch {
		case indicator.Name == status.OpenDossiers, indicator.Name == status.UnaskedDossiers && value == 0:
			continue
		case !known:
			text = Faint(notAvailable)
		case indicator.Unit == status.Ratio:
			text = fmt.Sprintf("%.1f%%", 100*value)
		case indicator.Unit == status.Seconds && value == 0 && strings.HasPrefix(string(indicator.Name), "oldest"):
			text = "none"
		case indicator.Unit == status.Seconds:
			text = status.Span(status.Duration(value))
		}
		cells = append(cells, []string{indicator.Title, text})
	}
	half := (len(cells) + 1) / 2
	cells = append(cells, []string{"", ""})
	rows := make([][]string, half)
	for i := range rows {
		rows[i] = slices.Concat(cells[i], []string{" "}, cells[half+i])
	}
	o.Table([]string{"INDICATOR", ">VALUE", "", "INDICATOR", ">VALUE"}, rows)
}

func (o *Out) statusEvents(e *status.Events) {
	var rows [][]string
	for _, s := range e.Sources {
		rows = append(rows, []string{"webhooks from " + report.Safe(s.Name), report.Number(int(s.Stored)),
			report.Number(int(s.Duplicates)), report.Number(int(s.Breaches))})
	}
	if e.Inbox != nil && e.Inbox.Messages > 0 {
		rows = append(rows, []string{"inbox", report.Number(int(e.Inbox.Messages)), report.Number(int(e.Inbox.Duplicates)),
			Faint(notAvailable)})
	}
	if len(rows) == 0 && e.Err == nil {
		return
	}
	o.Printf("%s\n", Bold("events"))
	if len(rows) > 0 {
		o.Table([]string{"WHERE", ">RECEIVED", ">DUPLICATES", ">BREACHES"}, rows)
	}
	if e.Err != nil {
		o.Paragraph("They could not be read: " + e.Err.Error())
	}
	o.Printf("\n")
}

func (o *Out) statusProviders(providers []status.Provider) {
	var rows [][]string
	for _, p := range providers {
		mean := Faint(notAvailable)
		slowest := Faint(notAvailable)
		if p.Requests > 0 {
			mean = status.Span(p.Total / time.Duration(p.Requests))
			slowest = status.Span(p.Slowest)
		}
		rows = append(rows, []string{report.Safe(p.Name), report.Number(p.Requests), report.Number(p.Errors), mean, slowest})
	}
	if len(rows) > 0 {
		o.Printf("%s · what this command spent\n", Bold("providers"))
		o.Table([]string{"PROVIDER", ">REQUESTS", ">ERRORS", ">MEAN", ">SLOWEST"}, rows)
		o.Printf("\n")
	}
}

func (o *Out) statusAlerts(r status.Report) {
	firing := r.Firing()
	switch len(firing) {
	case 0:
		o.Printf("%s · %d checked · n/a: not available from the sources\n", Bold("No alert fires"), len(r.Alerts()))
	case 1:
		o.Printf("%s\n", Bold("1 alert fires"))
	default:
		o.Printf("%s\n", Bold(report.Number(len(firing))+" alerts fire"))
	}
	var commands []string
	for _, a := range firing {
		o.Printf("\n  %s · %s · owner %s\n", Bold(a.Name), report.Safe(a.Subject()), report.Safe(a.Owner))
		o.Printf("%s\n", fold(report.Safe(a.Detail)+" See "+a.Runbook, "    ", "    "))
		if command := "reprise explain " + a.Name; !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	if len(r.Errors()) > 0 {
		o.Paragraph("Not everything could be read, so some alerts were not checked.")
	}
	o.Commands(commands...)
}
