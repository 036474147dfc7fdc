package term

import (
	"cmp"
	"strings"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
)

// listedMessages is how many messages of one queue are named. A retry storm leaves thousands of copies.
const listedMessages = 3

// verdict prints a case's class and code, and why.
func (o *Out) verdict(c *preview.Case) {
	v := c.Verdict
	title := []string{Bold(report.Name(c.ID)), report.Safe(c.ID.Flow), coloured(v.Class), string(v.Code)}
	switch {
	case !c.Open:
		title = append(title, "closed")
	case v.Waiting():
		title = append(title, "waiting until "+o.Zone.Moment(v.RetryAt))
	}
	o.title(title...)
	o.Paragraph(v.Why)
}

// facts prints what the application and the provider show, side by side, then all else that is known.
func (o *Out) facts(c *preview.Case, background preview.Background) {
	o.Table([]string{"", "LOCAL", "PROVIDER"}, o.sideBySide(c))
	o.lookAlikes(c.Answer)
	var list fields
	list.add("effect", c.Flow.Effect)
	list.add("owner", c.Flow.Owner)
	list.add("correlation id", c.CorrelationID)
	list.add("aggregate", c.Aggregate)
	o.fields(append(list, o.clues(c, background)...))
}

// clues lists what a person needs to decide, besides the two sides.
func (o *Out) clues(c *preview.Case, background preview.Background) fields {
	var list fields
	for _, detail := range background.Details {
		list.add(detail.Name, report.Clip(detail.Value, 300))
	}
	for _, reversal := range background.Reversals {
		list.add(string(reversal.Kind), o.reversal(reversal))
	}
	list.add("refund", background.Unread)
	if deadline := c.Answer.Deadline(); !deadline.IsZero() {
		list.add("capture before", o.Zone.Moment(deadline))
	}
	for _, effect := range c.Answer.Effects {
		list.add("dashboard", report.Dashboard(c, effect.ID))
	}
	for _, lookAlike := range c.Answer.LookAlikes {
		list.add("dashboard", report.Dashboard(c, lookAlike.ID))
	}
	list.add("waits on", strings.Join(report.Names(c.WaitsOn()), ", "))
	list.add("waiting on it", strings.Join(report.Names(c.Waiters(report.MaxWaiters)), ", "))
	list.add("last error", report.Clip(c.LastError(), 80))
	for _, d := range c.Past().Decisions {
		switch {
		case d.Ruling == dossier.RulingReopen:
		case c.Stands(d):
			list.add("decision", string(d.Ruling)+", by "+d.Author)
		default:
			list.add("decision", string(d.Ruling)+", by "+d.Author+"; it has lapsed, since the facts have changed")
		}
	}
	list.add("disowned", strings.Join(c.Past().Disowned, ", "))
	list.add("assignee", c.Past().Assignee)
	list.add("last note", report.Clip(report.LastNote(c), 300))
	return list
}

func (o *Out) reversal(r dossier.Reversal) string {
	if r.CreatedAt.IsZero() {
		return report.Reversal(r)
	}
	return report.Reversal(r) + ", " + o.Zone.Moment(r.CreatedAt)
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
			o.Zone.Moment(found.CreatedAt),
			orDash(cmp.Or(found.Parent, found.Customer)),
			report.Safe(classify.Resemblance(found)),
		})
	}
	if answer.MoreLookAlikes {
		rows = append(rows, []string{"and more", "", "", "", ""})
	}
	o.Table([]string{"LOOK-ALIKE", ">AMOUNT", "CREATED", "OF", "IT HAS"}, rows)
}

// sideBySide ends with the rows that only the application has.
func (o *Out) sideBySide(c *preview.Case) [][]string {
	return append(o.compared(c),
		[]string{"last try", o.Zone.Moment(c.LastTry), ""},
		[]string{"messages", cmp.Or(strings.TrimSpace(messageLines(c.Failed, "failed")+messageLines(c.Live, "live")), "-"), ""},
	)
}

// compared gives the rows that both the application and the provider have.
func (o *Out) compared(c *preview.Case) [][]string {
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
		created = o.Zone.Moment(in.CreatedAt)
		if in.State != "" && in.Stored != string(in.State) {
			state += " (" + report.Safe(in.Stored) + ")"
		}
	}
	source := "none"
	if c.Flow.Provider != nil {
		source = report.Safe(c.Flow.Provider.Info().Title)
	}
	return [][]string{
		{"reference", orDash(c.Reference), source},
		{"state", state, evidenceOf(c)},
		{"external id", externalID, each(func(e dossier.Effect) string { return e.ID + " (" + e.Status + ")" })},
		{"amount", orDash(report.Amount(c.Amount)), each(func(e dossier.Effect) string { return report.Amount(e.Amount) })},
		{"created", created, each(func(e dossier.Effect) string { return o.Zone.Moment(e.CreatedAt) })},
	}
}

func messageLines(messages []*dossier.Message, state string) string {
	listed := messages
	if len(messages) > listedMessages {
		listed = messages[:1]
	}
	lines := ""
	for _, m := range listed {
		lines += report.Safe(m.Row()) + " (" + state + ")\n"
	}
	if more := len(messages) - len(listed); more > 0 {
		lines += "and " + report.Number(more) + " more (" + state + ")\n"
	}
	return lines
}
