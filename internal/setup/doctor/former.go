package doctor

import (
	"context"
	"slices"
)

// formerFlows warns of history that no flow of the configuration takes in.
func (d *doctor) formerFlows(ctx context.Context, c *check) error {
	sources := d.app.Sources
	names, err := sources.Journal.FlowNames(ctx)
	for _, name := range names {
		if sources.Flow(name) == nil && !slices.Contains(sources.UnrelatedFlows, name) {
			c.add(Warning, "the journal has history under flow %q, which the configuration does not name", name).
				fix(`if it was renamed, list that name under the flow's "was"; if not, under "unrelated_flows"`)
		}
	}
	return err
}
