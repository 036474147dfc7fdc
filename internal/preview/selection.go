package preview

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// Selection narrows what is reported. It never hides a neighbour from classification.
// Zero fields match everything.
type Selection struct {
	Flows, Scopes, Keys []string
	Classes             []dossier.Class
	Codes               []dossier.Code
	Error               *regexp.Regexp
	Since, Until        time.Time // on the last try
	// Assignee is a name in any letter case, or dossier.Nobody.
	Assignee string
	// Note must match the text of one of the dossier's notes.
	Note *regexp.Regexp
	// All takes in closed dossiers.
	All bool
	// ID is a key, row, reference, external id or correlation id. It takes in closed dossiers.
	ID string
	// Only, if set, is a further filter, applied before the provider is asked.
	Only func(*Case) bool
	// Read, if set, sees the case that ID names before the provider is asked, if it names just one.
	Read func(*Case)
	// Judged, if set, sees each case that was judged, also one that its verdict then leaves out.
	Judged func(*Case)
}

func (s Selection) wantsClosed(flow *Flow) bool {
	return (s.All || s.ID != "") && among(s.Flows, flow.Name)
}

func among[T comparable](wanted []T, value T) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

// takesRows applies the filters that need no look-up.
func (s Selection) takesRows(c *Case) bool {
	switch {
	case !c.mayBeOpen() && !s.wantsClosed(c.Flow):
		return false
	case !among(s.Flows, c.Flow.Name) || !among(s.Scopes, c.Scope) || !among(s.Keys, c.Name()):
		return false
	case c.LooksAbandoned() && len(s.Keys) == 0 && !s.wantsClosed(c.Flow):
		return false
	case s.ID != "" && !c.answersTo(s.ID):
		return false
	case !s.takesDate(c.LastTry), s.repeatsLead(c):
		return false
	case s.Error != nil && !slices.ContainsFunc(c.Errors(), s.Error.MatchString):
		return false
	case !s.takesNotes(c.Past()):
		return false
	}
	return s.Only == nil || s.Only(c)
}

func (s Selection) takesNotes(past *dossier.History) bool {
	if s.Assignee != "" && !strings.EqualFold(s.Assignee, cmp.Or(past.Assignee, dossier.Nobody)) {
		return false
	}
	return s.Note == nil || slices.ContainsFunc(past.Notes, func(note dossier.Note) bool { return s.Note.MatchString(note.Text) })
}

func (s Selection) takesDate(t time.Time) bool {
	return !t.Before(s.Since) && (s.Until.IsZero() || !t.After(s.Until))
}

// takesVerdict applies the filters on the class and the code.
func (s Selection) takesVerdict(c *Case) bool {
	return among(s.Classes, c.Verdict.Class) && among(s.Codes, c.Verdict.Code)
}

func (c *Case) answersTo(name string) bool {
	names := []string{c.Name(), c.Reference, c.CorrelationID, c.ExternalID(), c.Past().ExternalID}
	if slices.Contains(names, name) || slices.Contains(c.Past().SeenIDs, name) {
		return true
	}
	return slices.ContainsFunc(c.Failed, func(m *dossier.Message) bool { return name == m.Row() || name == m.CorrelationID })
}
