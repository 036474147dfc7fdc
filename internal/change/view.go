package change

import (
	"context"
	"sync"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

// sharedView lets two waves use one preview.View, a call at a time. One wave can then read while
// the server works on the other's writes. It also remembers the latest look at each dossier.
type sharedView struct {
	lock sync.Mutex
	view *preview.View
	// latest holds nil for a dossier that the run has closed.
	latest map[dossier.ID]*preview.Case
}

func newSharedView(view *preview.View) *sharedView {
	return &sharedView{view: view, latest: map[dossier.ID]*preview.Case{}}
}

// askFunc says whether a look also puts an attempt's dossier to its provider. If not, it keeps its answer.
type askFunc func(*attempt) bool

func askProvider(*attempt) bool { return true }

func rowsOnly(*attempt) bool { return false }

// refresh reads the attempts' dossiers again, and judges them.
func (s *sharedView) refresh(ctx context.Context, attempts wave, ask askFunc) error {
	if len(attempts) == 0 {
		return nil
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	cases := make([]*preview.Case, len(attempts))
	asked := map[*preview.Case]bool{}
	for i, a := range attempts {
		cases[i] = a.before
		if latest := s.latest[a.ID]; latest != nil {
			cases[i] = latest
		}
		asked[cases[i]] = ask(a)
	}
	fresh, err := s.view.Refresh(ctx, cases, func(c *preview.Case) bool { return asked[c] })
	if err != nil {
		return err
	}
	for i, a := range attempts {
		a.now = fresh[i]
		a.stale = false
		s.latest[a.ID] = fresh[i]
	}
	return nil
}

// dropClosed frees the last look at the settled attempts whose dossiers are closed. That look came before the
// settling, after which a try that did not succeed keeps its dossier open, whatever the rows say.
func (s *sharedView) dropClosed(attempts wave) {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, a := range attempts {
		if latest := s.latest[a.ID]; latest != nil && !latest.Open && a.Outcome == dossier.OutcomeSucceeded {
			s.latest[a.ID] = nil
		}
	}
}

// latestLook reports false for a dossier that the run has not looked at again. The case is nil once it is closed.
func (s *sharedView) latestLook(id dossier.ID) (*preview.Case, bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	latest, looked := s.latest[id]
	return latest, looked
}

// originals reads the bytes of the messages that pick chooses. One that is gone is left out.
func (s *sharedView) originals(ctx context.Context, attempts wave, pick func(*preview.Case) []*dossier.Message) (map[*dossier.Message]queues.Original, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.view.Originals(ctx, attempts.cases(), pick)
}

// inFlight reports, from the queues alone, which dossiers have a live message.
func (s *sharedView) inFlight(ctx context.Context, attempts wave) (map[dossier.ID]bool, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.view.InFlight(ctx, attempts.cases())
}

// forgetSent makes the next look read the sent messages again. In some queues a message can run and
// fail again under the same id.
func (s *sharedView) forgetSent(attempts wave) {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, a := range attempts {
		if message := a.Intent.Sent; message != nil {
			s.view.Forget(a.before, message.Queue, message.ID)
		}
	}
}
