package preview

import (
	"context"
	"time"
)

// recall unpacks an entry with the answer that the view's Recall has for it.
func (d *docket) recall(i int) *Case {
	c := d.unpack(&d.entries[i])
	c.At = d.started
	if d.entries[i].has(askable) {
		d.view.Recall(c)
	}
	return c
}

// Unsettled lists, unjudged and at no cost to a provider, the dossiers of a flow and of the flows tied to it
// that may be open or may yet be worked on.
func (v *View) Unsettled(ctx context.Context, flow *Flow) ([]*Case, error) {
	flows := v.related([]*Flow{flow})
	if err := v.readQueues(ctx, flows, everything); err != nil {
		return nil, err
	}
	var unsettled []*Case
	for _, flow := range flows {
		err := v.assembleOpen(ctx, flow, Selection{}, func(c *Case) {
			c.At = time.Now()
			if mayBeOpen(c) || len(c.Live) > 0 || (c.Intention != nil && !c.State().Final() && !c.Ruling().Closes()) {
				unsettled = append(unsettled, c)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return unsettled, nil
}
