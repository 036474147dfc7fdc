package ops

import (
	"context"
	"io"

	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/replay"
	"github.com/reprise/reprise/internal/sqldb"
)

// listedDrops is how many of the dossiers that left a plan are named one by one.
const listedDrops = 20

// NewPlan is a plan, with what it will take to send it.
type NewPlan struct {
	*replay.Plan
	// Limit is how many of its dossiers max_limit lets one replay send.
	Limit int
	// NeedsApproval says why it needs approval, or is "".
	NeedsApproval string
}

// MakePlan makes a plan of at most limit of the replayable dossiers among cases. It changes nothing.
func (o *Ops) MakePlan(ctx context.Context, author string, cases []*preview.Case, limit int) (*NewPlan, error) {
	sources := o.app.Sources
	identity, err := sqldb.Identity(ctx, sources.DB)
	if err != nil {
		return nil, err
	}
	batch := replay.Choose(cases, replay.Bounds{Limit: limit}).Cases
	plan := &replay.Plan{Database: sources.Database, Identity: identity, Author: author, CreatedAt: o.Now().UTC()}
	plan.Seal(batch)
	why, err := o.needsApproval(ctx, batch)
	if err != nil {
		return nil, err
	}
	return &NewPlan{Plan: plan, Limit: replay.LowerLimit(batch, len(batch)), NeedsApproval: why}, nil
}

// judgePlan reads a plan, refusing one that was edited or made on another database, and holds it against the
// facts as they are now. It tells the caller which dossiers it dropped, and why.
func (o *Ops) judgePlan(
	ctx context.Context, view *preview.View, caller Caller, text io.Reader, selection preview.Selection,
) (candidates, error) {
	plan, err := replay.ReadPlan(text)
	if err != nil {
		return candidates{}, err
	}
	identity, err := sqldb.Identity(ctx, o.app.Sources.DB)
	if err != nil {
		return candidates{}, err
	}
	if err := plan.CheckDatabase(identity, o.app.Sources.Database); err != nil {
		return candidates{}, err
	}
	result, err := view.Judge(ctx, plan.Selection(selection))
	if err != nil {
		return candidates{}, err
	}
	kept, dropped := plan.Shrink(result.Cases)
	for _, d := range dropped[:min(len(dropped), listedDrops)] {
		caller.warn("Dropped " + d.Name() + " from the plan: " + d.Why + ".")
	}
	if len(dropped) > listedDrops {
		caller.warn("Dropped " + number(len(dropped)-listedDrops) + " more.")
	}
	return candidates{selected: result.Cases, allowed: kept, plan: plan}, nil
}
