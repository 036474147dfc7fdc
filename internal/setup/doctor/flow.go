package doctor

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/purge"
	"github.com/reprise/reprise/internal/setup/sample"
	"github.com/reprise/reprise/internal/sqldb"
)

// flowDoctor carries what one of a flow's checks leaves for the next.
type flowDoctor struct {
	*doctor
	*preview.Flow
	db sqldb.Querier
	// records is nil when the flow has no intentions, or they cannot be read.
	records *records
	// messages holds each readable queue's sample of this flow's messages.
	messages map[*preview.Binding][]*sample.Message
}

func (f *flowDoctor) run(ctx context.Context) {
	subject := "flow " + f.Name
	run := func(name string, work func(context.Context, *check) error) bool {
		return f.doctor.run(ctx, subject, name, work)
	}
	switch {
	case f.Intentions == nil:
	case f.down[f.app.Config.Database]:
		f.skip(ctx, subject, "columns", "the intentions are not checked: their database does not answer")
	case !run("columns", f.columns):
		f.skip(ctx, subject, "states", "states, uniqueness and indexes are checked once the intentions can be read")
	default:
		run("states", f.states)
		run("unique-key", f.unique)
		run("indexes", f.indexes)
		run("statements", f.statements)
	}
	f.messages = map[*preview.Binding][]*sample.Message{}
	for _, b := range f.Bindings {
		if f.down[f.urlOf(b)] {
			f.skip(ctx, subject, "messages", b.Name+" is not checked: its database does not answer")
		} else if run("messages", func(ctx context.Context, c *check) error { return f.sample(ctx, c, b) }) {
			run("fields", func(ctx context.Context, c *check) error { return f.fields(ctx, c, b) })
			run("live-queue", func(_ context.Context, c *check) error {
				checkLiveQueue(c, b, f.messages[b])
				return nil
			})
			if b.Description.FindUnread != nil {
				run("workers", func(ctx context.Context, c *check) error { return checkWorkers(ctx, c, b) })
			}
			if len(b.Description.Backlogs) > 0 {
				run("dead-letters", func(ctx context.Context, c *check) error { return f.deadLetters(ctx, c, b) })
			}
			if b.Description.CheckWrites != nil {
				run("privileges", func(ctx context.Context, c *check) error { return brokerRights(ctx, c, b) })
			}
		}
	}
	if !f.Local() {
		run("known-success", f.knownSuccess)
		run("period", f.period)
	}
	if f.Ordering.Applied != "" && f.records != nil && !f.Intentions.Kit {
		run("ordering", f.ordering)
	}
	run("time-zone", f.timeZone)
	run("tables", f.tables)
	run("triggers", f.triggers)
	run("retention", func(context.Context, *check) error {
		_, err := purge.Expired(f.app.Config, []*preview.Flow{f.Flow}, time.Now())
		return err
	})
	run("privileges", f.privileges)
	run("replay", f.replay)
	run("finish", f.finish)
}
