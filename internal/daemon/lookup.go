package daemon

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview"
)

const maxPrompts = 10_000

// lookUpJob answers the webhooks that a flow has received since the last one. The stored rows say what
// is owed, so a burst costs one look-up and a crash loses none.
type lookUpJob struct {
	Flow string `json:"flow"`
}

func (lookUpJob) Kind() string { return "look_up" }

func (j lookUpJob) lock() string { return "look-up " + j.Flow }

// addLookUps reconciles the dossiers that webhooks name. What a webhook says of them is never read.
func addLookUps(d *Daemon) error {
	// A flow is reconciled whole when one of its sources cannot say which dossier an event is about.
	whole := map[string]bool{}
	for _, source := range d.config.Webhooks {
		if source.Flow != "" {
			namesNone := source.Fields["key"]+source.Fields["reference"]+source.Fields["external_id"] == ""
			whole[source.Flow] = whole[source.Flow] || namesNone
		}
	}
	if len(whole) == 0 {
		return nil
	}
	work(d, min(len(whole), 4), func(ctx context.Context, job lookUpJob) error {
		return d.exclusively(ctx, job.lock(), func(ctx context.Context, _ *lease) error {
			start := time.Now()
			err := d.lookUp(ctx, job.Flow, whole[job.Flow])
			// Resting with the lock held bounds what a stream of webhooks costs, across replicas.
			rest := min(4*time.Since(start), time.Minute)
			if whole[job.Flow] {
				rest = time.Minute
			} else if err != nil {
				rest = max(rest, 10*time.Second)
			}
			select {
			case <-time.After(rest):
			case <-d.stop:
			}
			return err
		})
	})
	for flow := range whole {
		job := lookUpJob{flow}
		d.every(time.Second, func(ctx context.Context) ([]river.JobArgs, error) {
			if prompts, err := kit.Prompts(ctx, d.app, flow, 1); err != nil || len(prompts) == 0 {
				return nil, err
			}
			if held, err := d.isHeld(ctx, job.lock()); err != nil || held {
				return nil, err
			}
			return []river.JobArgs{job}, nil
		})
	}
	return nil
}

func (d *Daemon) lookUp(ctx context.Context, flow string, whole bool) error {
	prompts, err := kit.Prompts(ctx, d.app, flow, maxPrompts)
	if err != nil || len(prompts) == 0 {
		return err
	}
	decisions := map[string]string{}
	named := map[string][]string{}
	for _, p := range prompts {
		decisions[p.ID] = "no open dossier"
		names := namesOf(p.Key, p.Reference, p.ExternalID)
		if len(names) == 0 && whole {
			decisions[p.ID] = "the whole flow was reconciled"
		}
		for _, name := range names {
			named[name] = append(named[name], p.ID)
		}
	}
	promptsFor := func(c *preview.Case) (ids []string) {
		for _, name := range namesOf(c.Key, c.Reference, c.ExternalID()) {
			ids = append(ids, named[name]...)
		}
		return ids
	}

	var results []change.Result
	report, err := d.reconcile(ctx, d.sources.Flow(flow), "prompted by a webhook",
		func(c *preview.Case) bool { return whole || len(promptsFor(c)) > 0 }, func(r change.Result) { results = append(results, r) })
	if err != nil {
		return err
	}
	decide := func(c *preview.Case, what string) {
		d.log.Info("looked up", append(about(c.ID.Flow, c.Name(), c.Reference, c.CorrelationID), "code", c.Verdict.Code, "decision", what)...)
		for _, id := range promptsFor(c) {
			decisions[id] = fmt.Sprintf("%s: %s", c.Verdict.Code, what)
		}
	}
	changed := map[dossier.ID]bool{}
	for _, r := range results {
		changed[r.Before.ID] = r.Outcome == dossier.OutcomeSucceeded
		if changed[r.Before.ID] {
			decide(r.Before, fmt.Sprintf("reconciled in run %s", report.Run))
		}
	}
	for _, c := range report.Remaining {
		if !changed[c.ID] {
			decide(c, "left as it is")
		}
	}
	return kit.Decide(ctx, d.app, decisions)
}

// namesOf marks each name with its kind, so that a key never matches a reference.
func namesOf(key, reference, externalID string) []string {
	names := []string{"key " + key, "reference " + reference, "id " + externalID}
	return slices.DeleteFunc(names, func(name string) bool { return strings.Index(name, " ") == len(name)-1 })
}
