package preview

import "context"

// Unsettled lists, unjudged and at no cost to a provider, the dossiers of a flow and of the flows tied to it
// that may be open or may yet be worked on.
func (v *View) Unsettled(ctx context.Context, flow *Flow) ([]*Case, error) {
	flows := v.related([]*Flow{flow})
	if err := v.queues.update(ctx, flows, (*queueCache).listAll); err != nil {
		return nil, err
	}
	var unsettled []*Case
	for _, flow := range flows {
		err := firstLook{View: v}.assembleFlow(ctx, flow, func(c *Case) {
			c.At = v.Clock.Now()
			unfinished := c.Intention != nil && !c.State().Final() && !c.Ruling().Closes()
			if unfinished || c.mayBeOpen() || len(c.Live) > 0 {
				unsettled = append(unsettled, c)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return unsettled, nil
}
