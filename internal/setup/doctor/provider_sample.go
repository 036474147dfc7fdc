package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/preview/sweep"
	"github.com/reprise/reprise/internal/providers"
)

// The bounds of a sample of a provider's objects.
const (
	sampledDays       = 7
	maxSampledObjects = 300
)

var errSampleFull = errors.New("the sample is full")

// providerSample looks from the provider's side: what share of its recent objects carries a reference, and what
// share the application's records account for. flow is the first that asks the provider.
func (d *doctor) providerSample(ctx context.Context, c *check, flow *preview.Flow) {
	objects, err := recentObjects(ctx, flow)
	if err != nil {
		c.addSentence(Warning, "its recent objects could not be listed: "+err.Error(), "check that the key may list them")
		return
	}
	if len(objects) == 0 {
		c.add(Skipped, "it shows no object that holds money in the last %d days", sampledDays)
		return
	}
	tagged := 0
	for _, object := range objects {
		if carriesReference(object) {
			tagged++
		}
	}
	summary := fmt.Sprintf("of %s, %s carry a reference", count(len(objects), "recent object"), share(tagged, len(objects)))
	at := d.probes[flow.Provider].at.At("reference")
	// A flow with no intentions cannot account for its payments, and one of captures is about only some of them.
	if sweep.Check(d.app.Sources, flow) != nil || actsOnExisting(flow.Provider) {
		if tagged == 0 {
			c.add(Warning, "%s", summary).fix(`check "reference"`).at(at)
		}
		c.otherwise("%s", summary)
		return
	}
	owners, err := d.app.Sources.View().Owners(flow.Provider)(ctx, "", objects)
	if err != nil {
		c.add(Skipped, "%s; the records that account for them cannot be read: %v", summary, err)
		return
	}
	summary += fmt.Sprintf(", and %s are accounted for", share(len(owners), len(objects)))
	orphans := 0
	for _, object := range objects {
		if _, owned := owners[object.ID]; !owned && carriesReference(object) {
			orphans++
		}
	}
	// A few payments that staff make by hand are usual.
	manyUnknown := 10*(len(objects)-len(owners)) > len(objects)
	switch {
	case orphans > 0:
		c.add(Warning, "%s", summary).
			fix(`"reprise sweep" lists the %s that no intention has; if they are another application's, set "only" or "except"`,
				count(orphans, "reference")).at(at)
	case manyUnknown:
		c.add(Warning, "%s", summary).
			fix(`each of the others can be a look-alike; check "reference", map "customer", or set "only" or "except"`).at(at)
	default:
		c.add(OK, "%s", summary)
	}
}

// canSample is false of refunds that are found by their parent, which need no reference.
func canSample(provider providers.Provider) bool {
	_, lists := provider.Session().(providers.Lister)
	return lists && !provider.Info().ByParent
}

// recentObjects leaves out those that hold no money, that are someone else's, or whose row may not be written yet.
func recentObjects(ctx context.Context, flow *preview.Flow) ([]*dossier.Effect, error) {
	now := time.Now()
	period := dossier.Period{From: now.AddDate(0, 0, -sampledDays), To: now.Add(-flow.Policy.StaleAfter)}
	var objects []*dossier.Effect
	listed := 0
	err := flow.Provider.Session().(providers.Lister).List(ctx, "", period, func(page []dossier.Effect) error {
		for _, object := range page {
			if object.HoldsMoney() && object.Placement != dossier.LeftOut {
				objects = append(objects, &object)
			}
		}
		listed += len(page)
		if listed >= maxSampledObjects {
			return errSampleFull
		}
		return nil
	})
	if errors.Is(err, errSampleFull) {
		return objects, nil
	}
	return objects, err
}

func carriesReference(object *dossier.Effect) bool {
	return object.Reference != "" && object.Placement == dossier.Kept
}

// share rounds down, so that 100% means all.
func share(part, whole int) string { return fmt.Sprintf("%d (%d%%)", part, 100*part/whole) }
