package ops

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
)

// RollbackRequest asks to undo what a run changed locally.
type RollbackRequest struct {
	Caller
	Run audit.RunID
	// Keys, if not empty, narrows it to these dossiers.
	Keys []string
}

// PrepareRollback lists what can be restored. A dossier that cannot is a failed result in the summary.
func (o *Ops) PrepareRollback(ctx context.Context, r RollbackRequest) (*Prepared, error) {
	engine, err := o.begin(ctx, Rollback, r.Caller)
	if err != nil {
		return nil, err
	}
	view := o.viewFor(r.Caller)
	work, cases, err := reconcile.Rollback(ctx, view, r.Run, r.Keys)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(work.Cases(), func(c *preview.Case) bool { return c.Verdict.Evidence == dossier.Produced }) {
		r.warn("Only local records are restored. " +
			"A confirmed external effect stays, and needs a compensation, such as a refund, to be undone.")
	}
	return prepareLocal(newPermit(engine, Rollback, r.Caller), view, cases, work), nil
}
