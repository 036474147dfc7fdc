package term

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/report"
)

// maskedFields bounds the fields that are listed with their values masked.
const maskedFields = 12

// Counts closes a list of dossiers in JSON.
func (o *Out) Counts(cases []*preview.Case) { report.CountsJSON(o.Stdout, cases) }

// Evidence prints a case's verdict, then its local and provider facts side by side.
func (o *Out) Evidence(c *preview.Case, background preview.Background) {
	v := c.Verdict
	title := []string{Bold(report.Name(c.ID)), report.Safe(c.ID.Flow), coloured(v.Class), string(v.Code)}
	switch {
	case !c.Open:
		title = append(title, "closed")
	case v.Waiting():
		title = append(title, "waiting until "+report.Moment(v.RetryAt))
	}
	o.Printf("%s\n", strings.Join(title, " · "))
	o.Paragraph(v.Why)
	o.Table([]string{"", "LOCAL", "PROVIDER"}, sideBySide(c))
	o.lookAlikes(c.Answer)
	var notes [][]string
	note := func(label, text string) {
		if text != "" {
			notes = append(notes, []string{label, report.Safe(text)})
		}
	}
	for _, detail := range background.Details {
		note(detail.Name, detail.Value)
	}
	for _, reversal := range background.Reversals {
		note(string(reversal.Kind), report.Reversal(reversal))
	}
	note("refund", background.Unread)
	if deadline := c.Answer.Deadline(); !deadline.IsZero() {
		note("capture before", report.Moment(deadline))
	}
	note("effect", c.Flow.Effect)
	note("owner", c.Flow.Owner)
	for _, effect := range c.Answer.Effects {
		note("dashboard", report.Dashboard(c, effect.ID))
	}
	for _, lookAlike := range c.Answer.LookAlikes {
		note("dashboard", report.Dashboard(c, lookAlike.ID))
	}
	note("correlation id", c.CorrelationID)
	note("aggregate", c.Aggregate)
	note("waits on", strings.Join(report.Names(c.WaitsOn()), ", "))
	note("waiting on it", strings.Join(report.Names(c.Waiters(report.MaxWaiters)), ", "))
	note("last error", report.Clip(c.LastError(), 80))
	for _, d := range c.Past().Decisions {
		switch {
		case d.Ruling == dossier.RulingReopen:
		case c.Stands(d):
			note("decision", string(d.Ruling)+", by "+d.Author)
		default:
			note("decision", string(d.Ruling)+", by "+d.Author+"; it has lapsed, since the facts have changed")
		}
	}
	note("disowned", strings.Join(c.Past().Disowned, ", "))
	if len(notes) > 0 {
		o.Table([]string{"", ""}, notes)
	}
}

// lookAlikes lists what a person must compare with the order, in the provider's dashboard.
func (o *Out) lookAlikes(answer dossier.Answer) {
	if len(answer.LookAlikes) == 0 {
		return
	}
	var rows [][]string
	for _, found := range answer.LookAlikes {
		rows = append(rows, []string{
			report.Safe(found.ID + " (" + found.Status + ")"),
			orDash(report.Amount(found.Amount)),
			orDash(report.Moment(found.CreatedAt)),
			orDash(cmp.Or(found.Parent, found.Customer)),
			report.Safe(classify.Resemblance(found)),
		})
	}
	if answer.MoreLookAlikes {
		rows = append(rows, []string{"and more", "", "", "", ""})
	}
	o.Table([]string{"LOOK-ALIKE", ">AMOUNT", "CREATED", "OF", "IT HAS"}, rows)
}

func sideBySide(c *preview.Case) [][]string {
	each := func(cell func(dossier.Effect) string) string {
		var cells []string
		for _, effect := range c.Answer.Effects {
			cells = append(cells, orDash(cell(effect)))
		}
		if awaiting := c.Answer.Awaiting; awaiting != nil {
			cells = append(cells, orDash(cell(*awaiting)))
		}
		return cmp.Or(strings.Join(cells, "\n"), "-")
	}
	state := "no intention"
	externalID := "-"
	created := "-"
	if in := c.Intention; in != nil {
		state = localState(c)
		externalID = orDash(in.ExternalID)
		created = report.Moment(in.CreatedAt)
		if in.State != "" && in.Stored != string(in.State) {
			state += " (" + report.Safe(in.Stored) + ")"
		}
	}
	source := "none"
	evidence := evidenceOf(c)
	if c.Flow.Provider != nil {
		source = report.Safe(c.Flow.Provider.Info().Title)
	}
	var messages []string
	for _, m := range c.Failed {
		messages = append(messages, report.Safe(m.Row())+" (failed)")
	}
	for _, m := range c.Live {
		messages = append(messages, report.Safe(m.Row())+" (live)")
	}
	return [][]string{
		{"reference", orDash(c.Reference), source},
		{"state", state, evidence},
		{"external id", externalID, each(func(e dossier.Effect) string { return e.ID + " (" + e.Status + ")" })},
		{"amount", orDash(report.Amount(c.Amount)), each(func(e dossier.Effect) string { return report.Amount(e.Amount) })},
		{"created", created, each(func(e dossier.Effect) string { return report.Moment(e.CreatedAt) })},
		{"last try", report.Moment(c.LastTry), ""},
		{"messages", cmp.Or(strings.Join(messages, "\n"), "-"), ""},
	}
}

// Story prints a dossier's evidence, timeline and payloads.
func (o *Out) Story(s *preview.Detail, revealed bool) {
	o.Evidence(s.Case, s.Background)
	o.Printf("\n  %s\n", Faint("TIMELINE"))
	for _, event := range report.Timeline(s) {
		lead := "  " + report.Moment(event.Time) + "  " + event.Kind + strings.Repeat(" ", 10-len(event.Kind))
		o.Printf("%s\n", fold(report.Clip(event.Text, 600), lead, strings.Repeat(" ", len(lead))))
	}
	for _, webhook := range s.Webhooks {
		o.webhook(webhook)
	}
	for _, payload := range s.Payloads {
		o.payload(payload, revealed)
	}
}

func (o *Out) payload(p preview.Payload, revealed bool) {
	title := "PAYLOAD of " + report.Safe(p.Row) + " " + report.Safe(p.Type)
	if p.Archived {
		title += ", from the archive"
	}
	o.Printf("\n  %s\n", Faint(title))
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

// NextFor prints what to type about one dossier.
func (o *Out) NextFor(c *preview.Case) {
	commands := []string{report.Next(c)}
	if c.NeedsPerson() && reconcile.Objection(c, dossier.RulingAbandon) == "" && !strings.HasPrefix(c.Name(), "-") {
		commands = append(commands, "reprise arbitrate "+report.Quote(c.Name())+" --flow "+report.Quote(c.ID.Flow))
	}
	o.Commands(slices.DeleteFunc(commands, func(command string) bool { return command == "" })...)
}

// Matches lists the dossiers that an ambiguous id could mean.
func (o *Out) Matches(cases []*preview.Case) {
	var rows [][]string
	for _, c := range cases {
		if o.JSON {
			report.MatchJSON(o.Stdout, c)
		} else if len(rows) < 100 {
			rows = append(rows, []string{report.Safe(c.ID.Flow), orDash(c.Scope), report.Safe(c.Name()), orDash(c.Reference),
				orDash(report.Amount(c.Amount)), localState(c)})
		}
	}
	if !o.JSON {
		o.Table([]string{"FLOW", "SCOPE", "KEY", "REFERENCE", ">AMOUNT", "LOCAL STATE"}, rows)
		o.Printf("\n")
	}
}
