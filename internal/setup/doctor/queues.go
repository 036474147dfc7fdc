package doctor

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

// brokerRights says whether the broker's user may change things. It writes nothing.
func brokerRights(ctx context.Context, c *check, b *preview.Binding) error {
	err := b.Description.CheckWrites(ctx)
	switch {
	case errors.Is(err, queues.ErrBrokerUnreadable):
		return err
	case err != nil:
		c.add(Warning, "this user may read the broker of %s, but not change what reconcile and replay change: %v", b.Name, err).
			fix("if it is meant to change things, let it").at(b.Source)
	}
	c.otherwise("this user may change the broker of %s", b.Name)
	return nil
}

// deadLetters says what waits in a broker, and whether it can be collected.
func (f *flowDoctor) deadLetters(ctx context.Context, c *check, b *preview.Binding) error {
	for _, queue := range b.Description.Backlogs {
		waiting, err := queue.Waiting(ctx)
		if err != nil {
			return err
		}
		cutShort, err := f.app.Sources.Journal.CollectionsCutShort(ctx, queue.Source(), 0)
		switch {
		case err != nil:
			return err
		case waiting > 0 && len(cutShort) >= change.MaxCutShort:
			c.add(Failure, "collecting %s has stopped, since %d collections in a row were cut short", queue.Name(), len(cutShort)).
				fix(`find the cause, then run: reprise collect --resume --reason "…"`).at(b.Source)
		case waiting > 0:
			c.add(Warning, "%s of %s not collected, and so not checked", count(waiting, "message"), queue.Name()).
				fix("run: reprise collect").at(b.Source)
		}
	}
	c.otherwise("nothing waits to be collected for %s", b.Name)
	return nil
}

// lostErrors warns of tries whose error is stored nowhere: one may have been a 500, after which
// the effect can still appear.
func (f *flowDoctor) lostErrors(c *check, b *preview.Binding) {
	if b.Description.LostErrors == "" || f.Local() || (f.records != nil && !f.records.lacks("error")) {
		return
	}
	lacking := 0
	for _, m := range f.messages[b] {
		if m.Failed() && m.LacksErrors {
			lacking++
		}
	}
	if lacking > 0 {
		c.add(Warning, "%s had more tries than stored errors, so a 500 from the provider could be hidden", count(lacking, "message")).
			fix(`map the intention's "error"; or, %s`, b.Description.LostErrors).at(b.Source)
	}
}
