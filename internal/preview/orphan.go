package preview

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// An orphan is the dossier of an object at the provider that no row accounts for. Its key is the object's id, and its
// scope the connected account. It has no rows, so the object stands in for them: that is all that the provider is asked.

// Orphan returns the case of an object that was read at this time, for Refresh to judge.
func (f *Flow) Orphan(account string, object dossier.Effect, at time.Time) *Case {
	c := f.Stub(dossier.ID{Scope: account, Key: object.ID, Row: dossier.OrphanRow})
	c.Answer = dossier.Answer{Effects: []dossier.Effect{object}, Coverage: &dossier.Coverage{At: at}}
	c.At = at
	return c
}

// OrphanFlow is the flow under which a provider's orphans are listed: the first that asks it.
func (s *Sources) OrphanFlow(provider providers.Provider) *Flow {
	return s.Flows[slices.IndexFunc(s.Flows, func(f *Flow) bool { return f.Provider == provider })]
}

// Lister returns the view's way to list the objects of a flow's provider, or nil if it has none.
func (v *View) Lister(flow *Flow) providers.Lister {
	if flow.Provider == nil {
		return nil
	}
	lister, _ := v.session(flow.Provider).(providers.Lister)
	return lister
}

// readOrphan reads an object by its id. The case's look-up has failed unless that gave the object.
func (v *View) readOrphan(ctx context.Context, flow *Flow, id dossier.ID) *Case {
	at := v.Clock.Now()
	failure := "the provider does not show object " + id.Key
	if lister := v.Lister(flow); lister != nil {
		object, known, err := lister.Object(ctx, id.Scope, id.Key)
		if err != nil {
			failure = err.Error()
		} else if known && object.Placement != dossier.LeftOut {
			return flow.Orphan(id.Scope, object, at)
		}
	}
	c := flow.Stub(id)
	c.Answer.Coverage = &dossier.Coverage{At: at, Failure: failure}
	c.At = at
	return c
}

// describeByObject gives an orphan what rows would give another case.
func (c *Case) describeByObject() {
	if len(c.Answer.Effects) == 0 {
		return
	}
	object := c.Answer.Effects[0]
	c.Params = dossier.Params{
		Reference: cmp.Or(object.Reference, c.Key),
		Account:   c.Scope,
		Amount:    object.Amount,
		Customer:  object.Customer,
		Parent:    object.Parent,
	}
	if !dossier.Storable(c.Reference) {
		c.Invalid = "its reference is binary or too long"
		c.Reference = c.Key
	}
	c.FirstTry = cmp.Or(object.CreatedAt, c.At)
	c.LastTry = c.FirstTry
}

// findByObject reads the object that s.ID names at each selected provider. It returns the dossiers that have the
// object's reference, or else the orphan.
func (v *View) findByObject(ctx context.Context, s Selection) ([]*Case, error) {
	var asked []providers.Provider
	for _, flow := range v.Flows {
		if !among(s.Flows, flow.Name) || flow.Records == nil || slices.Contains(asked, flow.Provider) {
			continue
		}
		asked = append(asked, flow.Provider)
		id := dossier.ID{Key: s.ID}
		if len(s.Scopes) == 1 {
			id.Scope = s.Scopes[0]
		}
		orphan := v.readOrphan(ctx, flow, id)
		if !orphan.Answer.Reached() || !orphan.Answer.Effects[0].HoldsMoney() {
			continue
		}
		if reference := orphan.Answer.Effects[0].Reference; reference != "" && dossier.Storable(reference) {
			result, err := v.Judge(ctx, Selection{ID: reference})
			if err != nil {
				return nil, err
			}
			if owners := Filter(result.Cases, func(c *Case) bool { return c.Intention != nil && c.shows(s.ID) }); len(owners) > 0 {
				return Filter(owners, func(c *Case) bool { return among(s.Flows, c.Flow.Name) }), nil
			}
		}
		return v.Refresh(ctx, []*Case{orphan}, nil)
	}
	return nil, nil
}

// shows reports whether the provider's answer holds this object.
func (c *Case) shows(id string) bool {
	return slices.ContainsFunc(c.Answer.Effects, func(e dossier.Effect) bool { return e.ID == id })
}
