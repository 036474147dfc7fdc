package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// mostListedMessages is how many failed messages get a line each. Of more, only the first and the last do.
const mostListedMessages = 5

// Event is one line of a dossier's timeline.
type Event struct {
	Time time.Time `json:"time"`
	// Kind is try, error, effect, run or decision.
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Timeline puts all that is known to have happened to a dossier in order.
func Timeline(s *preview.Detail) []Event {
	events := []Event{}
	add := func(at time.Time, kind, format string, args ...any) {
		events = append(events, Event{at.UTC(), kind, fmt.Sprintf(format, args...)})
	}
	if in := s.Intention; in != nil {
		add(in.CreatedAt, "try", "the intention was created")
		if in.HasUpdatedAt && in.TouchedAt.After(in.CreatedAt) {
			add(in.TouchedAt, "try", "the application last updated the intention")
		}
		if in.Error != "" {
			add(in.TouchedAt, "error", "%s", in.Error)
		}
	}
	messages := slices.Concat(s.Archived, s.Failed)
	if len(messages) > mostListedMessages {
		slices.SortStableFunc(messages, func(a, b *dossier.Message) int { return a.FailedAt.Compare(b.FailedAt) })
		between := messages[1 : len(messages)-1]
		add(between[0].FailedAt, "error", "%s more copies failed, from %s to %s",
			Number(len(between)), between[0].Row(), between[len(between)-1].Row())
		messages = []*dossier.Message{messages[0], messages[len(messages)-1]}
	}
	for _, m := range messages {
		tries := ""
		if m.Tries > 1 {
			tries = fmt.Sprintf(" after %d tries", m.Tries)
		}
		if m.LacksErrors() {
			tries += fmt.Sprintf(" (%s stored; the others may have differed)", Count(len(m.Errors), "error"))
		}
		add(m.FailedAt, "error", "%s failed%s", m.Row(), tries)
		for i, text := range slices.Compact(slices.Clone(m.Errors)) {
			if i == 0 {
				events[len(events)-1].Text += ": " + text
			} else {
				add(m.FailedAt, "error", "then: %s", text)
			}
		}
	}
	for _, e := range s.Answer.Effects {
		at := e.CreatedAt
		// Providers date in whole seconds, which would put an effect before the intention that asked for it.
		if in := s.Intention; in != nil && at.Equal(in.CreatedAt.Truncate(time.Second)) {
			at = in.CreatedAt
		}
		add(at, "effect", "the provider created %s, now %s", e.ID, e.Status)
	}
	for _, r := range s.Reversals {
		if !r.CreatedAt.IsZero() {
			add(r.CreatedAt, "effect", "%s %s", r.Kind, Reversal(r))
		}
	}
	for _, a := range s.Attempts {
		kind, text := describeAttempt(a)
		if a.Reason != "" {
			text += " (" + a.Reason + ")"
		}
		add(a.ClaimedAt, kind, "run %s, %s: %s", a.Run, a.Author, text)
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	return events
}

func describeAttempt(a *audit.Attempt) (kind, text string) {
	d := a.Intent.Decision
	if d == nil || a.Outcome != dossier.OutcomeSucceeded {
		return "run", fmt.Sprintf("%s %s: %s", a.Intent.Action, cmp.Or(a.Outcome, "unsettled"),
			cmp.Or(a.Result.Detail, a.Intent.String()))
	}
	switch {
	case d.Replaces != "":
		return "decision", "this key replaces " + d.Replaces
	case d.Assignee != "":
		return "decision", "note, assigned to " + d.Assignee
	case d.By != "":
		return "decision", "replace, by key " + d.By
	case d.Ruling == dossier.RulingNotOurs:
		return "decision", "not-ours: " + strings.Join(d.Objects, ", ")
	case d.ExternalID != "":
		return "decision", string(d.Ruling) + ", with " + d.ExternalID
	}
	return "decision", string(d.Ruling)
}
