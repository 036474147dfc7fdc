// Package doctor checks a configuration against the databases, queues and providers that it names. It writes nothing.
package doctor

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/setup/sample"
	"github.com/reprise/reprise/internal/wire"
)

// Patience bounds one check.
const Patience = 2 * time.Minute

type doctor struct {
	app    *wire.App
	report func(Finding)
	// down holds the URLs of the databases that did not answer.
	down    map[string]bool
	samples map[queues.Reader]*sample.Queue
	// probes holds what each provider that answered can cover.
	probes map[providers.Provider]*probe
}

// Run reports each finding as it is made. Its only error is the context's.
func Run(ctx context.Context, app *wire.App, report func(Finding)) error {
	d := &doctor{app: app, report: report, down: map[string]bool{},
		samples: map[queues.Reader]*sample.Queue{}, probes: map[providers.Provider]*probe{}}
	d.connections(ctx)
	for _, flow := range app.Sources.Flows {
		if _, asked := d.probes[flow.Provider]; flow.Provider != nil && !asked {
			d.provider(ctx, flow)
			if d.probes[flow.Provider] != nil && !d.down[app.Config.Database] && canSample(flow.Provider) {
				d.run(ctx, "provider "+flow.ProviderName(), "recent-objects", func(ctx context.Context, c *check) error {
					d.providerSample(ctx, c, flow)
					return nil
				})
			}
		}
	}
	for _, flow := range app.Sources.Flows {
		// The flows on the kit's outbox are reprise's own, and the kit's check stands for them.
		if !flow.Relay {
			(&flowDoctor{doctor: d, Flow: flow, db: app.Sources.DB}).run(ctx)
		}
	}
	return ctx.Err()
}

// run reports a check's findings, and its error as one more. It returns false after an error.
func (d *doctor) run(ctx context.Context, subject, name string, work func(context.Context, *check) error) bool {
	bounded, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	c := &check{}
	err := work(bounded, c)
	if ctx.Err() != nil {
		return false
	}
	if err != nil && bounded.Err() != nil {
		c.add(Warning, "the check did not end within %s", duration(Patience)).
			fix("create the advised indexes, or run doctor when the server is less busy")
	} else if err != nil {
		c.addError(Failure, err)
	}
	for _, finding := range c.findings {
		finding.Subject = subject
		finding.Check = name
		d.report(*finding)
	}
	return err == nil
}

func (d *doctor) skip(ctx context.Context, subject, name, why string) {
	d.run(ctx, subject, name, func(_ context.Context, c *check) error {
		c.add(Skipped, "%s", why)
		return nil
	})
}
