package fetch

import (
	"time"

	"github.com/reprise/reprise/internal/providers"
)

// Tracker reports the progress of one look-up.
type Tracker struct {
	link    *Link
	started time.Time
	before  int
}

// Track starts following a look-up.
func (l *Link) Track() *Tracker { return &Tracker{link: l, started: time.Now(), before: l.Requests()} }

// Left says about how many requests are still to come.
func (t *Tracker) Left(requests int) { t.report(providers.Progress{Left: requests}) }

// Done says that the look-up has ended.
func (t *Tracker) Done() { t.report(providers.Progress{Done: true}) }

func (t *Tracker) report(progress providers.Progress) {
	if tell := t.link.client.hooks.Progress; tell != nil {
		progress.Elapsed = time.Since(t.started)
		progress.Made = t.link.Requests() - t.before
		tell(progress)
	}
}
