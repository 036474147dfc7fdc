package ops

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/replay"
)

// DefaultLimit is the size of a batch, or of a decision on a selection, when the request gives none.
const DefaultLimit = 10

// DefaultPace is a cautious pace: the first failure stops the run.
func DefaultPace() replay.Options {
	return replay.Options{MaxWave: 50, MaxFailures: 1, Wait: 2 * time.Minute}
}

// ReplayRequest asks to send a bounded batch of replayable dossiers.
type ReplayRequest struct {
	Caller
	Selection preview.Selection
	// Limit is the most dossiers to send, and is refused above a flow's max_limit. Nil means the whole plan,
	// or else DefaultLimit, lowered to max_limit.
	Limit *int
	// MaxAmount, if not empty, holds a ceiling for each currency that may be sent.
	MaxAmount []dossier.Money
	Pace      replay.Options
	// Plan, if set, is the text of a plan. Only what it still allows is sent.
	Plan io.Reader
}

// CheckBounds refuses limits that make no sense. PrepareReplay makes this check; a front end may make it sooner.
func (r ReplayRequest) CheckBounds() error {
	rateInRange := r.Pace.Rate >= 0.001 && r.Pace.Rate <= 1e6 // false of NaN
	switch {
	case (r.Limit != nil && *r.Limit < 1) || r.Pace.MaxFailures < 1:
		return Refusal("--limit and --max-failures must be 1 or more")
	case r.Pace.MaxWave < 1 || r.Pace.MaxWave > replay.MaxWave:
		return refusef("--max-wave must be from 1 to %d", replay.MaxWave)
	case r.Pace.Rate != 0 && !rateInRange:
		return Refusal("--rate must be from 0.001 to 1000000 sends a second")
	case r.Pace.Wait <= 0 || r.Pace.Wait > 24*time.Hour:
		return Refusal("--wait must be more than 0 and at most 24h")
	}
	seen := map[string]bool{}
	for _, ceiling := range r.MaxAmount {
		if ceiling.Minor < 0 || seen[ceiling.Currency] {
			return refusef("--max-amount takes one amount per currency, and none below zero; look at %s", ceiling.Currency)
		}
		seen[ceiling.Currency] = true
	}
	return nil
}

// HaltedError refuses a replay while sending is halted. It wraps audit.ErrHalted.
type HaltedError struct {
	Halt *audit.Halt
}

func (e *HaltedError) Error() string { return audit.ErrHalted.Error() + " by " + e.Halt.Author }

func (e *HaltedError) Unwrap() error { return audit.ErrHalted }

// PrepareReplay freezes the batch that the halt, the bounds, the plan and the approvals allow.
func (o *Ops) PrepareReplay(ctx context.Context, r ReplayRequest) (*Prepared, error) {
	if err := r.CheckBounds(); err != nil {
		return nil, err
	}
	if _, err := o.flows(r.Selection.Flows); err != nil {
		return nil, err
	}
	engine, err := o.begin(ctx, Replay, r.Caller)
	if err != nil {
		return nil, err
	}
	if !r.DryRun {
		if err := o.checkNotHalted(ctx); err != nil {
			return nil, err
		}
	}
	if err := o.collectFirst(ctx, r.Caller, r.Selection.Flows); err != nil {
		return nil, err
	}
	view := o.viewFor(r.Caller)
	pool, err := o.candidates(ctx, view, r)
	if err != nil {
		return nil, err
	}
	batch, err := chooseBatch(pool, r)
	if err != nil {
		return nil, err
	}
	limits := r.limits(pool.plan, batch)
	if r.DryRun {
		err = o.warnOfApproval(ctx, r.Caller, batch)
	} else {
		limits.ApprovedBy, err = replay.Approvers(ctx, o.Journal(), pool.plan)
	}
	if err != nil {
		return nil, err
	}
	checkApproval := func(ctx context.Context, own audit.RunID) error {
		if r.DryRun || len(limits.ApprovedBy) > 0 {
			return nil
		}
		return replay.CheckUnapproved(ctx, o.Journal(), pool.plan, batch, own)
	}
	if err := checkApproval(ctx, 0); err != nil {
		return nil, err
	}
	permit := newPermit(engine, Replay, r.Caller)
	permit.actor.Limits = limits
	return &Prepared{
		permit:   permit,
		view:     view.With(preview.InWaves()),
		selected: slices.Values(pool.selected),
		work:     reconcile.Work{Changes: replay.Changes(batch)},
		gaps:     Gaps{Hidden: view.Hidden},
		apply: func(ctx context.Context, run *change.Run) error {
			// The journal now shows this batch to others, so of two that start together, one at least sees the other.
			if err := checkApproval(ctx, run.ID); err != nil {
				return err
			}
			return replay.Send(ctx, run, batch, r.Pace)
		},
	}, nil
}

// limits describes the request for the journal. plan may be nil.
func (r ReplayRequest) limits(plan *replay.Plan, batch []*preview.Case) *audit.Limits {
	limits := &audit.Limits{
		MaxWave:     r.Pace.MaxWave,
		MaxFailures: r.Pace.MaxFailures,
		Rate:        r.Pace.Rate,
		Flows:       replay.FlowLimits(batch),
	}
	for _, ceiling := range r.MaxAmount {
		limits.MaxAmount = append(limits.MaxAmount, ceiling.String())
	}
	if plan != nil {
		limits.Plan = plan.Digest
	}
	return limits
}

func (o *Ops) checkNotHalted(ctx context.Context) error {
	halt, err := o.Journal().Halted(ctx)
	if err != nil {
		return err
	}
	if halt != nil {
		return &HaltedError{Halt: halt}
	}
	return nil
}

// candidates is what a batch is chosen from.
type candidates struct {
	// selected is every open dossier of the selection. allowed is the part that the plan, if there is one, still allows.
	selected, allowed []*preview.Case
	plan              *replay.Plan
}

func (o *Ops) candidates(ctx context.Context, view *preview.View, r ReplayRequest) (candidates, error) {
	if r.Plan != nil {
		return o.judgePlan(ctx, view, r.Caller, r.Plan, r.Selection)
	}
	result, err := view.Judge(ctx, r.Selection)
	if err != nil {
		return candidates{}, err
	}
	return candidates{selected: result.Cases, allowed: result.Cases}, nil
}

// chooseBatch applies the bounds, and tells the caller what they left out.
func chooseBatch(pool candidates, r ReplayRequest) ([]*preview.Case, error) {
	var limit int
	switch {
	case r.Limit != nil:
		limit = *r.Limit
	case pool.plan != nil:
		limit = len(pool.allowed)
	default:
		limit = replay.LowerLimit(pool.allowed, DefaultLimit)
	}
	if err := replay.CheckLimit(pool.allowed, limit); err != nil {
		return nil, err
	}
	batch := replay.Choose(pool.allowed, replay.Bounds{Limit: limit, MaxAmount: r.MaxAmount})
	for _, why := range slices.Sorted(maps.Keys(batch.Held)) {
		r.warn("Left out " + count(batch.Held[why], "replayable dossier") + ": " + why + ".")
	}
	for _, c := range pool.allowed {
		if holder := c.Past().HeldBy; holder != "" {
			r.warn("Left out " + c.Name() + ": it is held by " + holder + ".")
		}
	}
	return batch.Cases, nil
}

// warnOfApproval tells a dry run that its batch would need approval.
func (o *Ops) warnOfApproval(ctx context.Context, caller Caller, batch []*preview.Case) error {
	why, err := o.needsApproval(ctx, batch)
	if why != "" {
		caller.warn("To be sent, " + why + ".")
	}
	return err
}

// needsApproval is for an operation that only looks. If its role may not read the journal, the batch is weighed alone.
func (o *Ops) needsApproval(ctx context.Context, batch []*preview.Case) (string, error) {
	why, err := replay.NeedsApproval(ctx, o.Journal(), batch, 0)
	if errors.Is(err, audit.ErrNoAccess) {
		return why, nil
	}
	return why, err
}
