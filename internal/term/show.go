package term

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/report"
)

// maskedFields bounds the fields that are listed with their values masked.
const maskedFields = 12

// Counts closes a list of dossiers in JSON.
func (o *Out) Counts(cases []*preview.Case) { report.CountsJSON(o.Stdout, cases) }

// Story prints a dossier's verdict, facts, timeline and payloads, then what to type.
// What is too tall for the screen comes the other way round, so that the verdict stays in sight.
func (o *Out) Story(s *preview.Detail, revealed bool) {
	verdictFirst := func(o *Out) {
		o.verdict(s.Case)
		o.facts(s.Case, s.Background)
		o.past(s, revealed)
		o.nextFor(s.Case)
	}
	if !o.overflows(verdictFirst) {
		verdictFirst(o)
		return
	}
	o.past(s, revealed)
	o.facts(s.Case, s.Background)
	o.Printf("\n")
	o.verdict(s.Case)
	o.nextFor(s.Case)
}

// past prints the timeline, the webhooks and the payloads.
func (o *Out) past(s *preview.Detail, revealed bool) {
	o.Printf("\n  %s\n", Faint("TIMELINE"))
	events := report.Timeline(s)
	timeWidth := 0 // an event with no time has only a dash
	for _, event := range events {
		timeWidth = max(timeWidth, len(o.Zone.Moment(event.Time)))
	}
	for _, event := range events {
		lead := fmt.Sprintf("  %-*s  %-10s", timeWidth, o.Zone.Moment(event.Time), event.Kind)
		o.Printf("%s\n", fold(report.Clip(event.Text, 600), lead, strings.Repeat(" ", len(lead))))
	}
	for _, webhook := range s.Webhooks {
		o.webhook(webhook)
	}
	copies := func(a, b preview.Payload) bool { return a.Raw == b.Raw && slices.Equal(a.Fields, b.Fields) }
	for _, payload := range slices.CompactFunc(slices.Clone(s.Payloads), copies) {
		o.payload(payload, revealed)
	}
}

func (o *Out) payload(p preview.Payload, revealed bool) {
	title := "PAYLOAD of " + report.Safe(p.Row) + " " + report.Safe(p.Type)
	if p.Archived {
		title += ", from the archive"
	}
	o.Printf("\n%s\n", fold(Faint(title), "  ", "  "))
	fields := p.Fields
	if !revealed {
		fields = fields[:min(len(fields), maskedFields)]
	}
	for _, field := range fields {
		o.Printf("  %s = %s\n", report.Safe(field.Path), report.Safe(field.Value))
	}
	if p.Raw != "" {
		o.Printf("  %s\n", report.Safe(p.Raw))
	}
	if !revealed {
		o.Printf("  %s\n", Faint("values that no field maps are masked; --payload shows them"))
	}
}

// nextFor prints what to type about one dossier.
func (o *Out) nextFor(c *preview.Case) {
	commands := []string{report.Next(c)}
	if c.NeedsPerson() && reconcile.Objection(c, dossier.RulingAbandon) == "" && !strings.HasPrefix(c.Name(), "-") {
		commands = append(commands, "reprise arbitrate "+report.Quote(c.Name())+" --flow "+report.Quote(c.ID.Flow))
	}
	o.Commands(slices.DeleteFunc(commands, func(command string) bool { return command == "" })...)
}

// Matches lists the dossiers that an ambiguous id could mean, the latest last.
func (o *Out) Matches(cases []*preview.Case) {
	if o.JSON {
		for _, c := range cases {
			report.MatchJSON(o.Stdout, c)
		}
		return
	}
	var rows [][]string
	for _, c := range cases[max(0, len(cases)-preview.MaxMatches):] {
		day, _, _ := strings.Cut(o.Zone.Moment(c.LastTry), " ")
		rows = append(rows, []string{report.Name(c.ID), report.Safe(c.ID.Flow), orDash(c.Reference),
			orDash(report.Amount(c.Amount)), day, localState(c)})
	}
	o.Table([]string{"KEY", "FLOW", "REFERENCE", ">AMOUNT", "LAST TRY", "INTENTION"}, rows)
	o.Printf("\n")
}
