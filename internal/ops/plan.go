package ops

import (
	"context"
	"io"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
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

// PreparedApproval is a plan that was checked, and can be countersigned.
type PreparedApproval struct {
	permit *permit
	plan   *replay.Plan
}

// ApprovalSummary is what an approval covers: the whole plan, even what is not replayable just now.
type ApprovalSummary struct {
	Digest    string
	Author    string
	CreatedAt time.Time
	Total     dossier.Totals
}

// PrepareApproval checks the text of a plan against the facts as they are now.
func (o *Ops) PrepareApproval(ctx context.Context, caller Caller, plan io.Reader) (*PreparedApproval, error) {
	engine, err := o.begin(ctx, Approve, caller)
	if err != nil {
		return nil, err
	}
	pool, err := o.judgePlan(ctx, o.viewFor(caller), caller, plan, preview.Selection{})
	if err != nil {
		return nil, err
	}
	if len(pool.allowed) == 0 {
		return nil, Refusal(`nothing in this plan is replayable any more; make a new one with "reprise preview --out plan.json"`)
	}
	return &PreparedApproval{permit: newPermit(engine, Approve, caller), plan: pool.plan}, nil
}

// Summary says what Run would approve.
func (p *PreparedApproval) Summary() ApprovalSummary {
	return ApprovalSummary{Digest: p.plan.Digest, Author: p.plan.Author, CreatedAt: p.plan.CreatedAt, Total: p.plan.Total()}
}

// Run records the approval, in the name of the database role. shown is the stakes in the words that the approver saw.
func (p *PreparedApproval) Run(ctx context.Context, shown string) (audit.RunID, error) {
	if err := p.permit.use(); err != nil {
		return 0, err
	}
	return p.permit.engine.Note(ctx, p.permit.actor, func(run *audit.Run) error {
		return run.Approve(ctx, p.plan.Digest, shown)
	})
}
