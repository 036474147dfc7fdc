package doctor

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/preview"
)

// checkWorkers reports the live queues in which a hand-back would wait for ever. Silence proves no worker, so
// there is no finding when nothing shows.
func checkWorkers(ctx context.Context, c *check, b *preview.Binding) error {
	found, err := b.Description.FindUnread(ctx, time.Now())
	for _, unread := range found {
		level := Warning
		if unread.Certain {
			level = Failure
		}
		c.add(level, "%s", unread.Text).fix("%s", unread.Fix).at(unread.In(b.Source))
	}
	return err
}
