package ops

import (
	"context"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
)

// MaxArbitrations is the most dossiers that one decision can cover.
const MaxArbitrations = 10_000

// ArbitrateRequest asks to record a person's decision, on one dossier or on a bounded selection.
type ArbitrateRequest struct {
	Caller
	// ID names one dossier, as in Show. Without it, the selection must narrow something.
	ID        string
	Selection preview.Selection
	// Limit is the most dossiers to decide on, oldest first. Nil means DefaultLimit, and in a Walk no limit.
	Limit *int
	// Decision gives the ruling, and its external id, successor or assignee. Its other fields are ignored.
	Decision dossier.Decision
}

func (r ArbitrateRequest) checkLimit() error {
	if r.Limit != nil && (*r.Limit < 1 || *r.Limit > MaxArbitrations) {
		return refusef("--limit must be from 1 to %d", MaxArbitrations)
	}
	return nil
}

// PrepareArbitrate lists the changes that record a decision. A dossier to which it cannot apply is a failed
// result in the summary.
func (o *Ops) PrepareArbitrate(ctx context.Context, r ArbitrateRequest) (*Prepared, error) {
	if err := r.checkLimit(); err != nil {
		return nil, err
	}
	if why := reconcile.Malformed(r.Decision); why != "" {
		return nil, Refusal(why)
	}
	if r.ID == "" && len(r.Selection.Flows) == 0 && !narrowsFlows(r.Selection) {
		return nil, Refusal("say what the decision is about: an ID, or a selection such as --code provider-refused")
	}
	if _, err := o.flows(r.Selection.Flows); err != nil {
		return nil, err
	}
	engine, err := o.begin(ctx, Arbitrate, r.Caller)
	if err != nil {
		return nil, err
	}
	view := o.viewFor(r.Caller)
	selected, err := r.find(ctx, view)
	if err != nil {
		return nil, err
	}
	if r.ID == "" && len(r.Selection.Keys) == 0 && r.Decision.Ruling == dossier.RulingReopen {
		// The selection takes in closed dossiers, most of which no decision has touched.
		selected = preview.Filter(selected, func(c *preview.Case) bool {
			return reconcile.Objection(c, dossier.RulingReopen) == ""
		})
	}
	limit := DefaultLimit
	if r.Limit != nil {
		limit = *r.Limit
	}
	work, err := decide(ctx, view, r.oldest(selected, limit), r.Decision)
	if err != nil {
		return nil, err
	}
	return prepareLocal(newPermit(engine, Arbitrate, r.Caller), view, selected, work), nil
}

// find judges the dossiers that the request names.
func (r ArbitrateRequest) find(ctx context.Context, view *preview.View) ([]*preview.Case, error) {
	if r.ID != "" {
		found, err := findOne(ctx, view, r.Selection, r.ID)
		if err != nil {
			return nil, err
		}
		return []*preview.Case{found}, nil
	}
	selection := r.Selection
	selection.All = r.Decision.Ruling == dossier.RulingReopen || len(selection.Keys) > 0
	result, err := view.Judge(ctx, selection)
	if err != nil {
		return nil, err
	}
	return result.Cases, nil
}

func (r ArbitrateRequest) oldest(cases []*preview.Case, limit int) []*preview.Case {
	if len(cases) <= limit {
		return cases
	}
	r.warn("The selection has " + count(len(cases), "dossier") + "; --limit takes the oldest " + number(limit) + ".")
	return cases[:limit]
}

// decide lists the changes that record a well-formed decision on the cases.
func decide(ctx context.Context, view *preview.View, cases []*preview.Case, asked dossier.Decision) (reconcile.Work, error) {
	// Who decided, when, and on which facts is for the journal to say.
	decision := dossier.Decision{Ruling: asked.Ruling, ExternalID: asked.ExternalID, By: asked.By, Assignee: asked.Assignee}
	if why := reconcile.Unfit(decision, cases); why != "" {
		return reconcile.Work{}, Refusal(why)
	}
	return reconcile.Arbitrate(ctx, view, cases, decision)
}
