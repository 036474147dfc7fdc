package doctor

import (
	"cmp"
	"context"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/providers"
)

// probeReference belongs to no payment. Asking for it takes a provider through all that proves an absence.
const probeReference = "reprise-doctor-probe"

// probe is a provider's answer about that reference.
type probe struct {
	dossier.Coverage
	at config.Block
}

func (d *doctor) provider(ctx context.Context, flow *preview.Flow) {
	subject := "provider " + flow.ProviderName()
	at := d.app.Config.Source.At("providers", flow.ProviderName())
	session := flow.Provider.Session()
	title := flow.Provider.Info().Title
	d.probes[flow.Provider] = nil
	d.run(ctx, subject, "account", func(ctx context.Context, c *check) error {
		now := time.Now()
		answer := providers.Ask(ctx, session, providers.Question{Reference: probeReference,
			FirstTry: now.Add(-time.Minute), LastTry: now.Add(-time.Minute)})[0]
		if !answer.Reached() {
			c.unreachable(answer).at(at)
			return nil
		}
		p := &probe{*answer.Coverage, at}
		d.probes[flow.Provider] = p
		switch {
		case len(answer.Effects) > 0:
			kind, _ := d.app.Adapters.Provider(at.At("type").Text())
			c.add(Failure, "%s finds payments for a reference that does not exist, so it ignores the filter", title).
				fix("%s", cmp.Or(kind.IgnoredFilter.Fix, "check how the provider's block selects one reference")).
				at(kind.IgnoredFilter.In(at))
		case actsOnExisting(flow.Provider) || flow.Provider.Info().ByParent:
			// These prove an absence from an object that exists, and the probe has none.
			c.add(OK, "%s answers", title)
		case p.Period.To.IsZero():
			c.addSentence(Warning, title+" answers, but proves no absence: "+p.Gap,
				"until it does, what it does not find needs a person").at(at)
		case p.Fixed:
			c.add(OK, "%s can be read", title)
		default:
			c.add(OK, "%s answers, and can prove that a payment is absent", title)
		}
		return nil
	})
	for _, warning := range flow.Provider.Info().Warnings {
		d.run(ctx, subject, "settings", func(_ context.Context, c *check) error {
			c.add(Warning, "%s", warning.Message).fix("%s", warning.Fix).at(warning.In(at))
			return nil
		})
	}
	if clock, ok := session.(providers.Clock); ok && d.probes[flow.Provider] != nil {
		d.run(ctx, subject, "clock", func(_ context.Context, c *check) error {
			c.clock("the provider", clock.Skew())
			return nil
		})
	}
}

func (c *check) unreachable(answer dossier.Answer) *Finding {
	why := "the provider gave no answer"
	if answer.Coverage != nil {
		why = answer.Coverage.Failure
	}
	return c.addSentence(Failure, why, "check the provider's settings and credentials, the network, "+
		"and the provider's status page")
}

// period compares a statement with the tries that it must cover.
func (f *flowDoctor) period(_ context.Context, c *check) error {
	p := f.probes[f.Provider]
	if p == nil || !p.Fixed || p.Period.To.IsZero() {
		return nil
	}
	first, last := f.tries()
	const layout = "2006-01-02 15:04Z"
	covered := p.Period.From.UTC().Format(layout) + " to " + p.Period.To.UTC().Format(layout)
	last = last.Add(f.Policy.QuietPeriod)
	switch {
	case !p.Period.From.Before(p.Period.To):
		c.add(Failure, `the statement was written before the period under "covers" starts`).
			fix("export it again, or correct the period").at(p.at.At("covers"))
	case !first.IsZero() && (first.Before(p.Period.From) || last.After(p.Period.To)):
		c.add(Warning, "the statement covers %s, and proves no absence for the tries outside that", covered).
			fix(`export %s to %s, and say so under "covers"`, first.UTC().Format(layout), last.UTC().Format(layout)).
			at(p.at.At("covers"))
	default:
		c.add(OK, "the statement covers %s, which holds every open try", covered)
	}
	return nil
}

// tries bounds the tries of the unfinished intentions and of the sampled messages.
func (f *flowDoctor) tries() (first, last time.Time) {
	if f.records != nil {
		first = f.records.first
		last = f.records.last
	}
	for _, messages := range f.messages {
		for _, m := range messages {
			if m.FailedAt.IsZero() {
				continue
			}
			earliest := m.FailedAt
			if f.Intentions == nil {
				earliest = earliest.Add(-time.Duration(f.Lookback))
			}
			if first.IsZero() || earliest.Before(first) {
				first = earliest
			}
			if m.FailedAt.After(last) {
				last = m.FailedAt
			}
		}
	}
	return first, last
}
