package ops

import (
	"github.com/reprise/reprise/internal/preview"
)

// lookingView returns a view for an operation that changes nothing. If there is someone to warn, it goes on
// when the role may not read the journal.
func (o *Ops) lookingView(warn func(string)) *preview.View {
	if warn == nil {
		return o.app.Sources.View()
	}
	return o.app.Sources.View(preview.JournalOptional(warn))
}

// viewFor returns the view that a changing operation judges through. Only a dry run may do without the journal.
func (o *Ops) viewFor(caller Caller) *preview.View {
	if caller.DryRun {
		return o.lookingView(caller.Warn)
	}
	return o.app.Sources.View()
}
