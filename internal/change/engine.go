package change

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// Engine is everything that can write. It is safe for concurrent use.
type Engine struct {
	Sources *preview.Sources
	Journal *audit.Journal
	DB      sqldb.DB
	// Dir is where the application's commands run.
	Dir     string
	Records map[*preview.Flow]*intentions.Writer
	Queues  map[*preview.Binding]Queue
}

// Queue is a queue's writer with its database.
type Queue struct {
	DB     sqldb.DB
	Writer queues.Writer
}

// Check refuses a journal that is not migrated, and a standby.
func (e *Engine) Check(ctx context.Context) error {
	if err := e.Journal.Writable(ctx); err != nil {
		return err
	}
	return takesWrites(ctx, e.DB)
}

// CheckQueues refuses changes in a flow that has a queue on a standby. Its messages could not be closed after a send,
// and a live one might not be visible yet.
func (e *Engine) CheckQueues(ctx context.Context, changes iter.Seq[Change]) error {
	checked := map[sqldb.DB]bool{e.DB: true}
	for change := range changes {
		for _, binding := range change.Case.Flow.Bindings {
			db := e.Queues[binding].DB
			if db == nil || checked[db] {
				continue
			}
			checked[db] = true
			if err := takesWrites(ctx, db); err != nil {
				return fmt.Errorf("queue %s: %w", binding.Name, err)
			}
		}
	}
	return nil
}

func takesWrites(ctx context.Context, db sqldb.DB) error {
	tx, err := db.Begin(ctx)
	if err != nil {
		return err
	}
	tx.Rollback(ctx)
	return nil
}

func (e *Engine) now() time.Time {
	return e.Sources.Clock.Now()
}

// binding finds the queue that a message names. The journal can name one that has left the configuration.
func binding(flow *preview.Flow, name string) (*preview.Binding, error) {
	found := flow.Binding(name)
	if found == nil {
		return nil, fmt.Errorf("flow %s no longer has the queue %s; put it back in the configuration", flow.Name, name)
	}
	return found, nil
}
