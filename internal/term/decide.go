package term

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/report"
)

// Dialogue asks a person about one dossier. In each of its questions, Esc gives ErrBack.
type Dialogue struct {
	out        *Out
	c          *preview.Case
	background preview.Background
	place      string
	// News is shown under the first menu, since the evidence pushes what was printed before off the screen.
	News string
}

// Dialogue prints what a person needs to decide on a case. place says how far the walk has come.
func (o *Out) Dialogue(c *preview.Case, background preview.Background, place string) *Dialogue {
	o.rule()
	o.verdict(c)
	o.Table([]string{"", "LOCAL", "PROVIDER"}, o.compared(c))
	o.lookAlikes(c.Answer)
	o.fields(o.clues(c, background))
	o.Printf("\n")
	return &Dialogue{out: o, c: c, background: background, place: place}
}

// title repeats which dossier a question is about, since long evidence can push its heading off the screen.
func (d *Dialogue) title(rest string) string {
	parts := []string{report.Name(d.c.ID)}
	if amount := report.Amount(d.c.Amount); amount != "" {
		parts = append(parts, report.Safe(amount))
	}
	return eachLine(foldTo(promptWidth(), strings.Join(append(parts, rest), " · "), "", "  "), Bold)
}

// Choose asks for a ruling, or for a move such as Skip. complaint says why the last choice was refused, or is "".
func (d *Dialogue) Choose(ctx context.Context, complaint string) (dossier.Ruling, error) {
	title := d.title(string(d.c.Verdict.Code) + " · " + d.place)
	q := &menu{title: title, c: d.c, allowed: reconcile.Allowed(d.c), complaint: report.Clip(complaint, 300)}
	q.news = report.Safe(d.News)
	d.News = ""
	err := d.out.put(ctx, q)
	return q.chosen, err
}

// blank is a value of a decision that the person fills in.
type blank struct {
	label    string
	value    *string
	offers   []string
	optional bool
}

func (d *Dialogue) blanks(decision *dossier.Decision) []blank {
	reason := blank{label: "Your reason, for the journal", value: &decision.Reason}
	need := reconcile.NeedOf(d.c, decision.Ruling)
	id := blank{label: "Enter " + need.String(), value: &decision.ExternalID}
	switch {
	case decision.Ruling == dossier.RulingNote:
		reason.label = "Your note"
		const whom = `Hand it to whom? Leave it empty for no change, or write "nobody"`
		return []blank{reason, {label: whom, value: &decision.Assignee, optional: true}}
	case need == reconcile.NeedsNothing:
		return []blank{reason}
	case need == reconcile.NeedsSuccessor:
		id.value = &decision.By
	}
	id.offers = reconcile.KnownIDs(d.c, need, d.background.Reversals)
	return []blank{id, reason}
}

// Complete asks for what a decision needs, starting from the values that it has.
func (d *Dialogue) Complete(ctx context.Context, decision *dossier.Decision) error {
	blanks := d.blanks(decision)
	for i := 0; i < len(blanks); {
		err := d.fillIn(ctx, decision.Ruling, blanks[i])
		switch {
		case err == nil:
			i++
		case errors.Is(err, ErrBack) && i > 0:
			i--
		default:
			return err
		}
	}
	return nil
}

func (d *Dialogue) fillIn(ctx context.Context, ruling dossier.Ruling, b blank) error {
	q := &lineQuestion{
		title:    d.title(string(ruling)) + "\n" + promptText(b.label+":"),
		offers:   b.offers[:min(len(b.offers), mostOffers)],
		optional: b.optional,
	}
	start := *b.value
	// Among several ids, the choice must be the person's.
	if len(b.offers) == 1 {
		start = cmp.Or(start, b.offers[0])
	}
	q.fill(start)
	if err := d.out.put(ctx, q); err != nil {
		return err
	}
	*b.value = q.value()
	return nil
}

// Confirm says in plain words what a change will do, and takes only y for a yes. A no is ErrBack.
func (d *Dialogue) Confirm(ctx context.Context, ch change.Change, reason, database string) error {
	lines := []string{d.title("record " + string(ch.Intent.Decision.Ruling) + "?"), promptText(report.Safe(report.Consequences(ch)))}
	if caution := report.Caution(ch); caution != "" {
		lines = append(lines, warning(report.Safe(caution)))
	}
	lines = append(lines,
		promptText("Reason: "+report.Clip(reason, 140)),
		promptText("Database: "+report.Safe(database)),
		"  "+Bold("y")+" records it · Esc goes back")
	q := &keyQuestion{text: strings.Join(lines, "\n"), keys: []string{"y", "n"}}
	err := d.out.put(ctx, q)
	if err == nil && q.pressed != "y" {
		return ErrBack
	}
	return err
}

// promptText folds one paragraph of a question. It must have been through Safe.
func promptText(text string) string { return foldTo(promptWidth(), text, "  ", "  ") }

func warning(text string) string {
	style := lipgloss.NewStyle().Foreground(colours[string(dossier.ToFix)])
	return eachLine(foldTo(promptWidth(), text, "  ! ", "    "), func(line string) string { return style.Render(line) })
}

// eachLine styles lines one by one. Styled together, they would be padded to the longest.
func eachLine(text string, style func(string) string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = style(line)
	}
	return strings.Join(lines, "\n")
}
