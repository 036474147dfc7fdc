package ops

import (
	"context"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/purge"
)

// PurgeRequest asks to apply the retentions of the named flows, or of all.
type PurgeRequest struct {
	Caller
	Flows []string
	// Key, if set, asks instead to erase the payloads of that one closed dossier, whatever their age.
	Key string
	// Scopes narrows Key.
	Scopes []string
}

// PreparedPurge is a checked and counted list of erasures.
type PreparedPurge struct {
	permit   *permit
	view     *preview.View
	erasures []*purge.Erasure
}

// PreparePurge counts what would be erased and spared.
func (o *Ops) PreparePurge(ctx context.Context, r PurgeRequest) (*PreparedPurge, error) {
	if r.Key == "" && len(r.Scopes) > 0 {
		return nil, Refusal("--scope goes with --key; retentions apply to whole flows")
	}
	flows, err := o.flows(r.Flows)
	if err != nil {
		return nil, err
	}
	var erasures []*purge.Erasure
	if r.Key == "" {
		// A retention that is too short is refused before anything connects.
		erasures, err = purge.Expired(o.app.Config, flows, o.Now())
		if err != nil {
			return nil, err
		}
	}
	engine, err := o.begin(ctx, Purge, r.Caller)
	if err != nil {
		return nil, err
	}
	view := o.viewFor(r.Caller)
	if r.Key != "" {
		selection := preview.Selection{Flows: r.Flows, Scopes: r.Scopes, Keys: []string{r.Key}}
		erasures, err = purge.One(ctx, o.app.Config, view, selection)
		if err != nil {
			return nil, err
		}
	}
	leftovers, err := o.leftovers(ctx, flows)
	if err != nil {
		return nil, err
	}
	erasures = append(erasures, leftovers...)
	if err := purge.Count(ctx, view, erasures); err != nil {
		return nil, err
	}
	return &PreparedPurge{permit: newPermit(engine, Purge, r.Caller), view: view, erasures: erasures}, nil
}

// leftovers lists the rows that closed messages have left behind. Only the queues' writers know of them, so a dry run
// asks those too.
func (o *Ops) leftovers(ctx context.Context, flows []*preview.Flow) ([]*purge.Erasure, error) {
	if o.app.JournalPool() == nil {
		return nil, nil // with no journal, reprise has closed nothing
	}
	engine, err := o.app.Engine()
	if err != nil {
		return nil, err
	}
	return purge.Leftovers(ctx, engine, flows, o.Now())
}

// Summary says what Run would erase, or after it what it did. Editing it changes nothing.
func (p *PreparedPurge) Summary() []*purge.Erasure {
	copies := make([]*purge.Erasure, len(p.erasures))
	for i, erasure := range p.erasures {
		copies[i] = new(*erasure)
	}
	return copies
}

// Run erases, as one run of the journal. With nothing to erase it starts none, and returns 0.
// A run that is returned with an error was stopped part of the way.
func (p *PreparedPurge) Run(ctx context.Context) (audit.RunID, error) {
	if err := p.permit.use(); err != nil {
		return 0, err
	}
	if purge.Total(p.erasures) == 0 {
		return 0, nil
	}
	return purge.Apply(ctx, p.permit.engine, p.view, p.permit.actor, p.erasures)
}
