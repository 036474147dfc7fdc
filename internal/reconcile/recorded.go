package reconcile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// IsRecorded reports whether the same decision already stands on a case. A note is the same if its reason is.
func IsRecorded(c *preview.Case, asked dossier.Decision, reason string) bool {
	past := c.Past()
	switch asked.Ruling {
	case dossier.RulingNote:
		assignee := cmp.Or(past.Assignee, dossier.Nobody)
		written := slices.ContainsFunc(past.Notes, func(note dossier.Note) bool { return note.Text == reason })
		return written && (asked.Assignee == "" || strings.EqualFold(asked.Assignee, assignee))
	case dossier.RulingNotOurs:
		if asked.ExternalID == "" {
			return len(past.Disowned) > 0 && len(c.Answer.LookAlikes) == 0
		}
		return slices.Contains(past.Disowned, asked.ExternalID)
	case dossier.RulingReopen:
		// A second one would withdraw one more decision.
		latest := past.Latest()
		return latest != nil && latest.Ruling == dossier.RulingReopen
	}
	said := c.Said(asked.Ruling)
	return said != nil && said.ExternalID == asked.ExternalID && said.By == asked.By
}

// LeaveRecorded skips a case on which the decision already stands.
func (w *Work) LeaveRecorded(c *preview.Case) {
	w.leave(c, audit.Decide, dossier.OutcomeSkipped, "that decision is recorded already")
}
