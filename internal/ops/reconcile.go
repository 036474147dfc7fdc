package ops

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/replicas"
)

// ReconcileRequest asks to bring the local records of a selection in line with the provider.
type ReconcileRequest struct {
	Caller
	Selection preview.Selection
}

// PrepareReconcile lists the changes that need no person and send nothing.
func (o *Ops) PrepareReconcile(ctx context.Context, r ReconcileRequest) (*Prepared, error) {
	if _, err := o.flows(r.Selection.Flows); err != nil {
		return nil, err
	}
	engine, err := o.begin(ctx, Reconcile, r.Caller)
	if err != nil {
		return nil, err
	}
	if err := o.warnOfBacklog(ctx, r.Caller, r.Selection.Flows); err != nil {
		return nil, err
	}
	view := o.viewFor(r.Caller)
	selection, broken := view.UsableFlows(ctx, r.Selection)
	cases, result, err := view.List(ctx, selection)
	if err != nil {
		return nil, err
	}
	work := reconcile.ChooseAmong(cases, selection.Keys)
	warnOfDroppedWork(r.Caller, work)
	prepared := prepareReconcile(newPermit(engine, Reconcile, r.Caller), view, cases, work)
	prepared.gaps = Gaps{BrokenFlows: broken, Hidden: view.Hidden}
	if !narrowsFlows(selection) {
		prepared.completed = func(ctx context.Context) { o.notePasses(ctx, r.Caller, result.Flows) }
	}
	return prepared, nil
}

func prepareReconcile(permit *permit, view *preview.View, cases *preview.CaseList, work reconcile.Work) *Prepared {
	prepared := prepareLocal(permit, view.With(preview.InWaves()), nil, work)
	prepared.selected = cases.All()
	return prepared
}

// warnOfDroppedWork names the flows whose messages would be removed with nothing recorded.
func warnOfDroppedWork(caller Caller, work reconcile.Work) {
	warned := map[*preview.Flow]bool{}
	for ch := range work.All() {
		flow := ch.Case.Flow
		if ch.Intent.Close && flow.DropsWork() && !warned[flow] {
			warned[flow] = true
			caller.warn("Flow " + flow.Name + ` has no "finish" and no intentions, so its messages are removed with nothing recorded, ` +
				`and what follows the effect never runs. Add "finish", or "finish: none" if nothing follows.`)
		}
	}
}

// narrowsFlows reports whether a selection takes less than all the open dossiers of its flows.
func narrowsFlows(s preview.Selection) bool {
	return len(s.Scopes) > 0 || len(s.Keys) > 0 || len(s.Classes) > 0 || len(s.Codes) > 0 ||
		s.Error != nil || !s.Since.IsZero() || !s.Until.IsZero() || s.ID != "" || s.Only != nil ||
		s.Assignee != "" || s.Note != nil
}

// notePasses lets a reconciliation of whole flows, as from cron, stand in for their schedule in the alerts.
func (o *Ops) notePasses(ctx context.Context, caller Caller, flows []*preview.Flow) {
	shared := replicas.NewStore(audit.NewJournal(o.Journal()))
	for _, flow := range flows {
		if flow.ReconcileEvery == 0 {
			continue
		}
		if err := shared.CompletePass(ctx, flow.Name); err != nil {
			caller.warn("The pass could not be noted for the alerts: " + oneLine(err))
		}
	}
}

// ReconcilePass is one unattended reconciliation, which recovers only the flows that the selection names.
// When there is nothing to change, it reports no result and adds nothing to the journal.
// Its error includes the reason why a run ended early.
func (o *Ops) ReconcilePass(ctx context.Context, r ReconcileRequest, progress func(change.Result)) (change.Report, error) {
	if _, err := o.flows(r.Selection.Flows); err != nil {
		return change.Report{}, err
	}
	engine, err := o.begin(ctx, Reconcile, r.Caller, r.Selection.Flows...)
	if err != nil {
		return change.Report{}, err
	}
	if err := o.collectFirst(ctx, r.Caller, r.Selection.Flows); err != nil {
		return change.Report{}, err
	}
	view := o.viewFor(r.Caller)
	cases, _, err := view.List(ctx, r.Selection)
	if err != nil {
		return change.Report{}, err
	}
	work := reconcile.ChooseAmong(cases, nil)
	halt, err := o.Journal().Halted(ctx)
	if err != nil {
		return change.Report{}, err
	}
	if halt != nil {
		// The engine would refuse each call, and every pass would add that to the journal.
		work = work.WithoutCalls()
	}
	if work.Len() == 0 {
		return change.Untouched(slices.Collect(cases.All())), nil
	}
	report, err := prepareReconcile(newPermit(engine, Reconcile, r.Caller), view, cases, work).Run(ctx, progress)
	if err != nil {
		return report, err
	}
	return report, report.Stop
}
