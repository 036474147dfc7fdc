// Package preview joins a flow's sources into dossiers and judges them. It holds nothing that can write.
package preview

import (
	"context"
	"errors"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/clock"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// Sources is everything that can be looked at. It is safe for concurrent use.
type Sources struct {
	// Database names the application's database, without credentials.
	Database string
	DB       sqldb.Querier
	Journal  *audit.Reader
	Flows    []*Flow
	// UsesKit says that the configuration relies on schema reprise_kit.
	UsesKit bool
	Clock   clock.Clock
}

// Flow returns the flow with this name, or nil.
func (s *Sources) Flow(name string) *Flow {
	for _, flow := range s.Flows {
		if flow.Name == name {
			return flow
		}
	}
	return nil
}

// Flow is a configured flow with its readers.
type Flow struct {
	*config.Flow
	Policy   classify.Policy
	Records  *intentions.Reader // nil without intentions
	Provider providers.Provider // nil in a local flow
	Bindings []*Binding
}

// Binding returns the flow's queue that messages call name, or nil.
func (f *Flow) Binding(name string) *Binding {
	for _, binding := range f.Bindings {
		if binding.Name == name {
			return binding
		}
	}
	return nil
}

// Binding ties a queue to a flow. Flows that share a queue share its Reader, which is then scanned once.
type Binding struct {
	config.Queue
	Name   string // unique within the flow
	Flow   *Flow
	Reader queues.Reader
	DB     sqldb.Querier
}

// Case is a dossier with its verdict.
type Case struct {
	dossier.Dossier
	Verdict dossier.Verdict
	// Flow shadows the name of the flow, which is ID.Flow.
	Flow *Flow
	// At is when the look-up started.
	At   time.Time
	Open bool
	// read is the read of intentions that last filled the case.
	read int32
	// order is nil for a dossier that has no aggregate.
	order *order
}

// View is one command's sight of the sources. It remembers the queues' rows and what providers
// have covered, so that looking again costs only what is new. One goroutine uses it at a time.
type View struct {
	*Sources
	// Own is the run whose open attempts do not count as another's.
	Own audit.RunID
	// Warn, if set, lets the view go on without the journal when its role may not read it.
	// Only commands that change nothing set it.
	Warn func(string)
	// Recall, if set, stands in for the providers in Judge: it gives a case an earlier answer, or leaves it with none.
	// Only what changes nothing sets it.
	Recall func(*Case)

	// Hidden counts the dossiers whose look-up failed, and that a class or a code then left out of a selection.
	Hidden int

	phrases  *phrases
	shelves  map[queues.Reader]*shelf
	sessions map[providers.Provider]providers.Session
	// ordered keeps the last judgement of dossiers that have an aggregate, for their neighbours' sake.
	ordered map[dossier.ID]*Case
	blind   bool // the journal cannot be read
	once    bool // there will be no second look, so rows need not be kept
	kitSeen bool // the kit's version has been checked
}

// View starts with no knowledge.
func (s *Sources) View() *View {
	return &View{Sources: s, phrases: newPhrases(), shelves: map[queues.Reader]*shelf{},
		sessions: map[providers.Provider]providers.Session{}, ordered: map[dossier.ID]*Case{}}
}

// checkKit refuses a kit from a later release, whose rows could be misread. A missing one is
// reported by the read that needs it.
func (v *View) checkKit(ctx context.Context) error {
	if !v.UsesKit || v.kitSeen {
		return nil
	}
	if err := kit.Check(ctx, v.DB); errors.Is(err, kit.ErrTooNew) {
		return err
	}
	v.kitSeen = true
	return nil
}

// Requests counts what the view has spent at a flow's provider.
func (v *View) Requests(flow *Flow) int {
	if session := v.sessions[flow.Provider]; session != nil {
		return session.Requests()
	}
	return 0
}

// ProviderName is the name of the flow's provider in the configuration.
func (f *Flow) ProviderName() string { return f.Flow.Provider }
