package daemon

import (
	"context"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/replicas"
)

// retryPassAfter bounds the pause after a pass that failed.
const retryPassAfter = time.Minute

// reconcileJob is one scheduled pass over a flow.
type reconcileJob struct {
	Flow string `json:"flow"`
}

func (reconcileJob) Kind() string { return "reconcile" }

func passLock(flow string) string { return "reconcile " + flow }

// addSchedule reconciles each flow that has "reconcile_every". A pass is due until its end is recorded,
// so one that dies with its replica starts again on another.
func addSchedule(d *Daemon) error {
	flows := slices.DeleteFunc(slices.Clone(d.sources.Flows), func(f *preview.Flow) bool { return f.ReconcileEvery == 0 })
	if len(flows) == 0 {
		return nil
	}
	// A worker for each flow, and one to drop the jobs that other replicas added at the same moment.
	work(d, len(flows)+1, func(ctx context.Context, job reconcileJob) error {
		flow := d.sources.Flow(job.Flow)
		if !slices.Contains(flows, flow) {
			return nil // another replica's configuration, as during a deployment
		}
		// A backlog at a slow provider can outlast jobTimeout, and would then start again from nothing, for ever.
		ctx = context.WithoutCancel(ctx)
		return d.exclusively(ctx, passLock(flow.Name), func(ctx context.Context, _ *lease) error {
			return d.scheduledPass(ctx, flow)
		})
	})
	for _, flow := range flows {
		interval := min(max(time.Duration(flow.ReconcileEvery)/4, 50*time.Millisecond), 5*time.Second)
		d.every(interval, func(ctx context.Context) ([]river.JobArgs, error) {
			if due, _, err := d.passDue(ctx, flow); err != nil || !due {
				return nil, err
			}
			if held, err := d.isHeld(ctx, passLock(flow.Name)); err != nil || held {
				return nil, err
			}
			return []river.JobArgs{reconcileJob{flow.Name}}, nil
		})
	}
	return nil
}

func (d *Daemon) passDue(ctx context.Context, flow *preview.Flow) (bool, replicas.Pass, error) {
	last, err := d.shared.LastPass(ctx, flow.Name)
	pause := time.Duration(flow.ReconcileEvery)
	if last.Error != "" {
		pause = min(pause, retryPassAfter)
	}
	return last.SinceEnded == nil || *last.SinceEnded >= pause, last, err
}

func (d *Daemon) scheduledPass(ctx context.Context, flow *preview.Flow) error {
	due, last, err := d.passDue(ctx, flow)
	if err != nil || !due {
		return err
	}
	_, failure := d.reconcile(ctx, flow, "scheduled", nil, d.logChange)
	switch {
	case d.stopping():
		return nil
	case failure != nil && dossier.CleanError(failure.Error()) != last.Error:
		d.log.Error("reconciliation failed, and is tried again until it works", "flow", flow.Name, "error", failure)
	case failure == nil && last.Error != "":
		d.log.Info("reconciliation works again", "flow", flow.Name)
	}
	return d.shared.EndPass(ctx, flow.Name, failure)
}

// reconcile settles what dead runs left, then reconciles the dossiers that choose accepts, or else those that are due.
// A graceful stop is its brake: the wave under way is settled, and no other starts.
func (d *Daemon) reconcile(
	ctx context.Context, flow *preview.Flow, reason string, choose func(*preview.Case) bool, progress func(change.Result),
) (change.Report, error) {
	ctx, brake := context.WithCancel(ctx)
	defer brake()
	go func() {
		select {
		case <-d.stop:
			brake()
		case <-ctx.Done():
		}
	}()
	if err := d.ops.CheckJournal(ctx); err != nil {
		return change.Report{}, err
	}
	round, err := d.beginRound(ctx, flow)
	if err != nil {
		return change.Report{}, err
	}
	if choose == nil {
		choose = round.due
	}
	caller := ops.Caller{Author: d.author, Reason: reason, Recovered: func(recovered []change.Result) {
		d.log.Warn("settled the attempts of a run that died", "flow", flow.Name, "attempts", len(recovered))
	}}
	request := ops.ReconcileRequest{Caller: caller, Selection: round.selection(choose)}
	report, err := d.ops.ReconcilePass(ctx, request, func(r change.Result) {
		round.changed(r)
		progress(r)
	})
	if err != nil {
		return report, err
	}
	if report.Run != 0 {
		d.log.Info("pass finished", "flow", flow.Name, "run", report.Run.String(), "reason", reason,
			"succeeded", report.Outcomes[dossier.OutcomeSucceeded], "failed", report.Outcomes[dossier.OutcomeFailed])
	}
	return report, round.end(ctx)
}

func (d *Daemon) logChange(r change.Result) {
	c := r.Before
	attrs := append(about(c.ID.Flow, c.Name(), c.Reference, c.CorrelationID), "code", c.Verdict.Code, "action", r.Action, "outcome", r.Outcome)
	if r.Outcome == dossier.OutcomeSucceeded {
		d.log.Info("reconciled", attrs...)
	} else {
		// The detail may be the database's error, which can quote a row. The journal has it.
		d.log.Warn("not reconciled; see: reprise show KEY", attrs...)
	}
}

// look keeps the look-ups of a flow that has no schedule fresh, for its indicators. It changes no dossier.
func (d *Daemon) look(ctx context.Context, flow *preview.Flow) error {
	if err := d.ops.CheckJournal(ctx); err != nil {
		return err
	}
	return d.exclusively(ctx, passLock(flow.Name), func(ctx context.Context, _ *lease) error {
		round, err := d.beginRound(ctx, flow)
		if err != nil {
			return err
		}
		if _, err := d.sources.View().Judge(ctx, round.selection(round.due)); err != nil {
			return err
		}
		return round.end(ctx)
	})
}
