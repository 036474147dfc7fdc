package preview

import (
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/clock"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/intentions"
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
	// UnrelatedFlows names flows of the journal whose keys have nothing to do with these flows'.
	UnrelatedFlows []string
	Clock          clock.Clock
}

// Flow returns the flow that has this name, or had it, or nil.
func (s *Sources) Flow(name string) *Flow {
	for _, flow := range s.Flows {
		if flow.Name == name || slices.Contains(flow.Was, name) {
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

// ProviderName is the name of the flow's provider in the configuration.
func (f *Flow) ProviderName() string { return f.Flow.Provider }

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
	// Description is what the queue says of itself.
	Description queues.Description
}

// bindings lists the queues of every flow.
func (s *Sources) bindings() []*Binding {
	var all []*Binding
	for _, flow := range s.Flows {
		all = append(all, flow.Bindings...)
	}
	return all
}

// related adds the flows that "after" ties to these, either way, and puts earlier flows first.
func (s *Sources) related(flows []*Flow) []*Flow {
	tied := slices.Clone(flows)
	for i := 0; i < len(tied); i++ {
		for _, other := range s.Flows {
			linked := slices.Contains(tied[i].After, other.Name) || slices.Contains(other.After, tied[i].Name)
			if linked && !slices.Contains(tied, other) {
				tied = append(tied, other)
			}
		}
	}
	var sorted []*Flow
	var add func(*Flow)
	add = func(flow *Flow) {
		if !slices.Contains(sorted, flow) {
			for _, name := range flow.After {
				add(s.Flow(name))
			}
			sorted = append(sorted, flow)
		}
	}
	for _, flow := range tied {
		add(flow)
	}
	return sorted
}
