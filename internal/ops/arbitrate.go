package ops

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/change"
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
	// Decision gives the ruling, and the external id or the successor that it needs. Its other fields are ignored.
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
	decision := dossier.Decision{Ruling: asked.Ruling, ExternalID: asked.ExternalID, By: asked.By}
	if why := reconcile.Unfit(decision, cases); why != "" {
		return reconcile.Work{}, Refusal(why)
	}
	return reconcile.Arbitrate(ctx, view, cases, decision)
}

// Walk is a list of dossiers on which a person decides one by one, each decision with its own reason.
type Walk struct {
	engine *change.Engine
	view   *preview.View
	caller Caller
	cases  []*preview.Case
}

// StartWalk lists the dossiers of the request that need a person. The request's decision is not read.
func (o *Ops) StartWalk(ctx context.Context, r ArbitrateRequest) (*Walk, error) {
	r.Decision = dossier.Decision{}
	if err := r.checkLimit(); err != nil {
		return nil, err
	}
	if _, err := o.flows(r.Selection.Flows); err != nil {
		return nil, err
	}
	if err := r.CheckGiven(Arbitrate); err != nil {
		return nil, err
	}
	if r.DryRun {
		return nil, Refusal("a dry run needs --decision")
	}
	engine, err := o.readyEngine(ctx, r.Caller)
	if err != nil {
		return nil, err
	}
	view := o.viewFor(r.Caller)
	cases, err := r.find(ctx, view)
	if err != nil {
		return nil, err
	}
	if r.ID == "" {
		cases = preview.Filter(cases, (*preview.Case).NeedsPerson)
	}
	if r.Limit != nil {
		cases = r.oldest(cases, *r.Limit)
	}
	return &Walk{engine: engine, view: view, caller: r.Caller, cases: cases}, nil
}

// Cases lists the walk's dossiers, oldest first.
func (w *Walk) Cases() []*preview.Case { return slices.Clone(w.cases) }

// Prepare checks a decision on one of the walk's dossiers. The reason is the decision's own.
func (w *Walk) Prepare(ctx context.Context, c *preview.Case, decision dossier.Decision) (*Prepared, error) {
	caller := w.caller
	caller.Reason = decision.Reason
	if err := caller.Check(Arbitrate); err != nil {
		return nil, err
	}
	if !slices.Contains(w.cases, c) {
		return nil, Refusal("that dossier is not part of this walk")
	}
	if why := reconcile.Malformed(decision); why != "" {
		return nil, Refusal(why)
	}
	cases := []*preview.Case{c}
	work, err := decide(ctx, w.view, cases, decision)
	if err != nil {
		return nil, err
	}
	return prepareLocal(newPermit(w.engine, Arbitrate, caller), w.view, cases, work), nil
}
