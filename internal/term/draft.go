package term

import (
	"context"
	"fmt"
	"strings"

	"github.com/charmbracelet/huh"

	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/setup/draft"
)

// AskSetting puts one of init's questions. An empty answer leaves a gap.
func (o *Out) AskSetting(ctx context.Context, q draft.Question) (string, error) {
	answer := q.Suggested
	var field huh.Field
	if len(q.Options) > 0 {
		options := make([]huh.Option[string], len(q.Options))
		for i, option := range q.Options {
			options[i] = huh.NewOption(report.Safe(option), option)
		}
		field = huh.NewSelect[string]().Title(report.Safe(q.Title)).Description(report.Safe(q.Help)).
			Options(options...).Value(&answer)
	} else {
		help := q.Help + " Leave it empty to fill it in later."
		field = huh.NewInput().Title(report.Safe(q.Title)).Description(report.Safe(help)).
			Placeholder(q.Example).Value(&answer).Validate(func(text string) error {
			text = strings.TrimSpace(text)
			if text == "" || q.Check == nil {
				return nil
			}
			return q.Check(text)
		})
	}
	if err := o.Ask(ctx, field); err != nil {
		return "", err
	}
	answer = strings.TrimSpace(answer)
	o.Warn(q.Title + " " + orDash(answer))
	return answer, nil
}

// Drafted says what init wrote, and what is left to do.
func (o *Out) Drafted(path string, seen []string, d draft.Draft) {
	if o.JSON {
		report.DraftJSON(o.Stdout, path, seen, d)
		return
	}
	o.Printf("\nWrote %s.", Bold(report.Safe(path)))
	if len(d.Gaps) == 0 {
		o.Printf("\nRead it: it says what was guessed, and what is left switched off.\n")
	} else {
		o.Printf(" It has %s to fill in:\n\n", report.Count(len(d.Gaps), "gap"))
	}
	for _, gap := range d.Gaps {
		o.Printf("%s\n", fold(report.Safe(gap.Help), fmt.Sprintf("  line %-3d %-11s ", gap.Line, gap.Key),
			strings.Repeat(" ", 23)))
	}
	var next []string
	for _, name := range d.Unset {
		next = append(next, "export "+name+"=…")
	}
	o.Commands(append(next, "reprise doctor")...)
}
