package term

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
)

// maskedFields bounds the fields that are listed with their values masked.
const maskedFields = 12

// StoryLine is a dossier in full, in JSON.
type StoryLine struct {
	DossierLine
	Timeline []Event             `json:"timeline"`
	Payloads []preview.Payload   `json:"payloads"`
	Webhooks []kit.StoredWebhook `json:"webhooks"`
}

// StoryOf gives a story's JSON form.
func StoryOf(s *preview.Detail) StoryLine {
	return StoryLine{Dossier(s.Case), timeline(s), s.Payloads, s.Webhooks}
}

// Counts closes a list of dossiers in JSON.
func (o *Out) Counts(cases []*preview.Case) {
	Line(o, struct {
		Type string `json:"type"`
		tally
	}{"summary", tallyOf(preview.Groups(cases))})
}

// Evidence prints a case's verdict, then its local and provider facts side by side.
func (o *Out) Evidence(c *preview.Case) {
	v := c.Verdict
	title := []string{Bold(name(c.ID)), Safe(c.ID.Flow), coloured(v.Class), string(v.Code)}
	switch {
	case !c.Open:
		title = append(title, "closed")
	case v.Waiting():
		title = append(title, "waiting until "+Moment(v.RetryAt))
	}
	o.Printf("%s\n", strings.Join(title, " · "))
	o.Paragraph(v.Why)
	o.Table([]string{"", "LOCAL", "PROVIDER"}, sideBySide(c))
	var notes [][]string
	note := func(label, text string) {
		if text != "" {
			notes = append(notes, []string{label, Safe(text)})
		}
	}
	note("effect", c.Flow.Effect)
	note("owner", c.Flow.Owner)
	note("correlation id", c.CorrelationID)
	note("aggregate", c.Aggregate)
	note("waits on", strings.Join(names(c.WaitsOn()), ", "))
	note("waiting on it", strings.Join(names(c.Waiters(maxWaiters)), ", "))
	note("last error", clip(c.LastError(), 80))
	if d := c.Past().Decision; d != nil && c.Standing() != nil {
		note("decision", string(d.Ruling)+", by "+d.Author)
	} else if d != nil {
		note("decision", string(d.Ruling)+", by "+d.Author+"; it has lapsed, since the facts have changed")
	}
	if len(notes) > 0 {
		o.Table([]string{"", ""}, notes)
	}
}

func sideBySide(c *preview.Case) [][]string {
	each := func(cell func(dossier.Effect) string) string {
		var cells []string
		for _, effect := range c.Answer.Effects {
			cells = append(cells, orDash(cell(effect)))
		}
		return cmp.Or(strings.Join(cells, "\n"), "-")
	}
	state := "no intention"
	externalID := "-"
	created := "-"
	if in := c.Intention; in != nil {
		state = localState(c)
		externalID = orDash(in.ExternalID)
		created = Moment(in.CreatedAt)
		if in.State != "" && in.Stored != string(in.State) {
			state += " (" + Safe(in.Stored) + ")"
		}
	}
	source := "none"
	evidence := evidenceOf(c)
	if c.Flow.Provider != nil {
		source = Safe(c.Flow.Provider.Info().Title)
	}
	var messages []string
	for _, m := range c.Failed {
		messages = append(messages, Safe(m.Row())+" (failed)")
	}
	for _, m := range c.Live {
		messages = append(messages, Safe(m.Row())+" (live)")
	}
	return [][]string{
		{"reference", orDash(c.Reference), source},
		{"state", state, evidence},
		{"external id", externalID, each(func(e dossier.Effect) string { return e.ID + " (" + e.Status + ")" })},
		{"amount", orDash(Amount(c.Amount)), each(func(e dossier.Effect) string { return Amount(e.Amount) })},
		{"created", created, each(func(e dossier.Effect) string { return Moment(e.CreatedAt) })},
		{"last try", Moment(c.LastTry), ""},
		{"messages", cmp.Or(strings.Join(messages, "\n"), "-"), ""},
	}
}

// Story prints a dossier's evidence, timeline and payloads.
func (o *Out) Story(s *preview.Detail, revealed bool) {
	o.Evidence(s.Case)
	o.Printf("\n  %s\n", Faint("TIMELINE"))
	for _, event := range timeline(s) {
		lead := "  " + Moment(event.Time) + "  " + event.Kind + strings.Repeat(" ", 10-len(event.Kind))
		o.Printf("%s\n", fold(clip(event.Text, 600), lead, strings.Repeat(" ", len(lead))))
	}
	for _, webhook := range s.Webhooks {
		o.webhook(webhook)
	}
	for _, payload := range s.Payloads {
		o.payload(payload, revealed)
	}
}

func (o *Out) payload(p preview.Payload, revealed bool) {
	title := "PAYLOAD of " + Safe(p.Row) + " " + Safe(p.Type)
	if p.Archived {
		title += ", from the archive"
	}
	o.Printf("\n  %s\n", Faint(title))
	fields := p.Fields
	if !revealed {
		fields = fields[:min(len(fields), maskedFields)]
	}
	for _, field := range fields {
		o.Printf("  %s = %s\n", Safe(field.Path), Safe(field.Value))
	}
	if p.Raw != "" {
		o.Printf("  %s\n", Safe(p.Raw))
	}
	if !revealed {
		o.Printf("  %s\n", Faint("values that no field maps are masked; --payload shows them"))
	}
}

// NextFor prints what to type about one dossier.
func (o *Out) NextFor(c *preview.Case) {
	commands := []string{Next(c)}
	if c.NeedsPerson() && reconcile.Objection(c, dossier.RulingAbandon) == "" && !strings.HasPrefix(c.Name(), "-") {
		commands = append(commands, "reprise arbitrate "+Quote(c.Name())+" --flow "+Quote(c.ID.Flow))
	}
	o.Commands(slices.DeleteFunc(commands, func(command string) bool { return command == "" })...)
}

// Matches lists the dossiers that an ambiguous id could mean.
func (o *Out) Matches(cases []*preview.Case) {
	var rows [][]string
	for _, c := range cases {
		if o.JSON {
			Line(o, Dossier(c))
		} else if len(rows) < 100 {
			rows = append(rows, []string{Safe(c.ID.Flow), orDash(c.Scope), Safe(c.Name()), orDash(c.Reference), orDash(Amount(c.Amount)), string(c.Verdict.Code)})
		}
	}
	if !o.JSON {
		o.Table([]string{"FLOW", "SCOPE", "KEY", "REFERENCE", ">AMOUNT", "CODE"}, rows)
		o.Printf("\n")
	}
}
