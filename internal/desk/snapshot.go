package desk

import (
	"context"
	"html/template"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
)

// snapshot is one look at every open dossier. It never changes once it is made.
type snapshot struct {
	// At is when the rows were read, and OldestAnswer when the provider gave the oldest answer in it.
	At, OldestAnswer time.Time
	Total            dossier.Totals
	Figures          template.HTML
	Groups           []audit.Group
	Errors           []preview.ErrorCount
	Notices          []string
	Commands         []string
	rows             []row
}

// row is what a list shows of a dossier. It is small, since there may be a million.
type row struct {
	dossier.ID
	Reference string
	Amount    dossier.Money
	// Class is empty for a dossier that has not been put to its provider.
	Class   string
	Code    dossier.Code
	LastTry time.Time
}

func rowOf(c *preview.Case) row {
	return row{ID: c.ID, Reference: c.Reference, Amount: c.Amount, Class: report.ShownClassOf(c), Code: c.Verdict.Code, LastTry: c.LastTry}
}

func takeSnapshot(ctx context.Context, watch *ops.Watch, now time.Time, zone report.Zone) (*snapshot, error) {
	s := &snapshot{At: now, OldestAnswer: now}
	overview := report.NewOverview()
	visit := func(c *preview.Case) {
		overview.Add(c)
		s.Total.Add(c.Amount)
		s.rows = append(s.rows, rowOf(c))
		if c.At.Before(s.OldestAnswer) {
			s.OldestAnswer = c.At
		}
	}
	looked, err := watch.Each(ctx, visit, func(warning string) { s.Notices = append(s.Notices, warning) })
	if err != nil {
		return nil, err
	}
	if looked.Halt != nil {
		s.Notices = append(s.Notices, zone.HaltNotice(looked.Halt)+".")
	}
	for _, broken := range looked.BrokenFlows {
		s.Notices = append(s.Notices, "A flow is left out: "+broken.Error())
	}
	s.Notices = append(s.Notices, overview.Warnings(zone)...)
	s.Groups = overview.Groups()
	s.Errors = overview.CommonestErrors()
	s.Commands = report.NextCommands(overview.Sample, "")
	s.Figures, err = overview.Figures(zone)
	return s, err
}

const (
	// firstLookPatience is how long a visitor waits for a look, before a page says that it is under way.
	firstLookPatience = 5 * time.Second
	// retryAfter is the pause after a look that failed.
	retryAfter = 10 * time.Second
)

// snapshots shares one snapshot among all visitors. It looks again only when someone comes, and rests
// between looks, so that the number of open tabs changes nothing for the databases or the providers.
type snapshots struct {
	ctx   context.Context
	watch *ops.Watch
	now   func() time.Time
	zone  report.Zone

	lock      sync.Mutex
	latest    *snapshot
	failure   error
	restUntil time.Time
	// looking is closed when the look that is under way ends. It is nil between looks.
	looking chan struct{}
}

func newSnapshots(ctx context.Context, watch *ops.Watch, now func() time.Time, zone report.Zone) *snapshots {
	return &snapshots{ctx: ctx, watch: watch, now: now, zone: zone}
}

// current gives the latest snapshot, or nil before the first, with the failure of the latest look if it had one.
// The visitor who starts a look waits a little for it. The others get the previous one at once.
func (s *snapshots) current(ctx context.Context) (*snapshot, error) {
	s.lock.Lock()
	starts := s.looking == nil && !s.now().Before(s.restUntil)
	if starts {
		s.looking = make(chan struct{})
		go s.look()
	}
	looking := s.looking
	waits := looking != nil && (starts || s.latest == nil)
	s.lock.Unlock()
	if waits {
		select {
		case <-looking:
		case <-time.After(firstLookPatience):
		case <-ctx.Done():
		}
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.latest, s.failure
}

func (s *snapshots) look() {
	// Rows are cheap to read again, and the Watch has its own pace for providers.
	const leastRest, restPerWork = 15 * time.Second, 4
	started := s.now()
	taken, err := takeSnapshot(s.ctx, s.watch, started, s.zone)
	s.lock.Lock()
	defer s.lock.Unlock()
	s.failure = err
	rest := retryAfter
	if err == nil {
		s.latest = taken
		rest = max(leastRest, restPerWork*s.now().Sub(started))
	}
	s.restUntil = s.now().Add(rest)
	close(s.looking)
	s.looking = nil
}
