package daemon

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/preview/sweep"
)

// retrySweepAfter bounds the pause after a sweep that failed. A sweep costs many requests, so it is not short.
const retrySweepAfter = 15 * time.Minute

// sweepJob is one scheduled sweep of a flow.
type sweepJob struct {
	Flow string `json:"flow"`
}

func (sweepJob) Kind() string { return "sweep" }

func sweepLock(flow string) string { return "sweep " + flow }

// addSweeps sweeps each flow that has "sweep_every". As with a pass, one that dies with its replica stays due.
func addSweeps(d *Daemon) error {
	flows := slices.DeleteFunc(slices.Clone(d.sources.Flows), func(f *preview.Flow) bool { return f.SweepEvery == 0 })
	if len(flows) == 0 {
		return nil
	}
	work(d, len(flows)+1, func(ctx context.Context, job sweepJob) error {
		flow := d.sources.Flow(job.Flow)
		if !slices.Contains(flows, flow) {
			return nil // another replica's configuration, as during a deployment
		}
		return d.exclusively(ctx, sweepLock(flow.Name), func(ctx context.Context, _ *lease) error {
			return d.scheduledSweep(ctx, flow)
		})
	})
	for _, flow := range flows {
		if err := sweep.Check(d.sources, flow); err != nil {
			return flow.Source.At("sweep_every").Errorf("%v", err)
		}
		interval := min(max(time.Duration(flow.SweepEvery)/4, 50*time.Millisecond), 30*time.Second)
		d.every(interval, func(ctx context.Context) ([]river.JobArgs, error) {
			if due, err := d.sweepDue(ctx, flow); err != nil || !due {
				return nil, err
			}
			if held, err := d.isHeld(ctx, sweepLock(flow.Name)); err != nil || held {
				return nil, err
			}
			return []river.JobArgs{sweepJob{flow.Name}}, nil
		})
	}
	return nil
}

func (d *Daemon) sweepDue(ctx context.Context, flow *preview.Flow) (bool, error) {
	last, err := d.shared.LastSweep(ctx, flow.Name)
	pause := time.Duration(flow.SweepEvery)
	if last.Error != "" {
		pause = min(pause, retrySweepAfter)
	}
	return last.Since == nil || *last.Since >= pause, err
}

func (d *Daemon) scheduledSweep(ctx context.Context, flow *preview.Flow) error {
	if due, err := d.sweepDue(ctx, flow); err != nil || !due {
		return err
	}
	if err := d.ops.CheckJournal(ctx); err != nil {
		return err
	}
	findings := 0
	since := d.ops.Now().Add(-time.Duration(flow.SweepSince))
	swept, failure := d.ops.Sweep(ctx, ops.SweepRequest{Flows: []string{flow.Name}, Since: since})
	if failure == nil {
		findings = len(swept.Findings)
		if swept.Unsure > 0 {
			failure = fmt.Errorf("%d of its look-ups failed: %s", swept.Unsure, swept.LookUpFailure)
		}
	}
	switch {
	case d.stopping():
		return nil
	case failure != nil:
		d.log.Error("the sweep failed, and will be tried again", "flow", flow.Name, "error", failure)
	case findings > 0:
		d.log.Warn("the sweep found money that no row explains; see: reprise sweep", "flow", flow.Name, "dossiers", findings)
	}
	// The job's time may have run out, which is a failure to record like any other.
	return d.shared.EndSweep(context.WithoutCancel(ctx), flow.Name, findings, failure)
}
