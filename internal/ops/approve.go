package ops

import (
	"context"
	"io"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/replay"
)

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
