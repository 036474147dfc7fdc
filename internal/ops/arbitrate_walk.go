package ops

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
)

// Walk is a list of dossiers on which a person decides one by one, each decision with its own reason.
type Walk struct {
	engine *change.Engine
	view   *preview.View
	caller Caller
	cases  []*preview.Case
	gaps   Gaps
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
	gaps := Gaps{Hidden: view.Hidden}
	if r.ID == "" {
		gaps.Hidden += len(preview.Filter(cases, func(c *preview.Case) bool { return c.Unreachable() && !c.NeedsPerson() }))
		cases = preview.Filter(cases, (*preview.Case).NeedsPerson)
	}
	if r.Limit != nil {
		cases = r.oldest(cases, *r.Limit)
	}
	slices.SortStableFunc(cases, func(a, b *preview.Case) int {
		return classify.Rank(a.Verdict.Code) - classify.Rank(b.Verdict.Code)
	})
	return &Walk{engine: engine, view: view, caller: r.Caller, cases: cases, gaps: gaps}, nil
}

// Cases lists the walk's dossiers a code at a time, and the oldest of each code first.
func (w *Walk) Cases() []*preview.Case { return slices.Clone(w.cases) }

// Gaps counts the dossiers that are left out of the walk because their look-up failed.
func (w *Walk) Gaps() Gaps { return w.gaps }

// Look judges a dossier afresh, since a walk can last long, and reads what else helps a person to decide.
func (w *Walk) Look(ctx context.Context, c *preview.Case) (*preview.Case, preview.Background, error) {
	fresh, err := w.view.Refresh(ctx, []*preview.Case{c}, func(*preview.Case) bool { return true })
	// An interrupted look-up would pass for a provider that is down.
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, preview.Background{}, err
	}
	background, err := w.view.Background(ctx, fresh[0])
	return fresh[0], background, err
}

// Prepare checks a decision on one of the walk's dossiers. The reason is the decision's own.
func (w *Walk) Prepare(ctx context.Context, c *preview.Case, decision dossier.Decision) (*Prepared, error) {
	caller := w.caller
	caller.Reason = decision.Reason
	if err := caller.Check(Arbitrate); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(w.cases, func(listed *preview.Case) bool { return listed.ID == c.ID }) {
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
