package purge

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// Leftovers lists an erasure for each of the flows' queues in which closing messages has left emptied rows.
// No retention applies: the messages are in the archive, and nothing reads these rows.
func Leftovers(ctx context.Context, engine *change.Engine, flows []*preview.Flow, now time.Time) ([]*Erasure, error) {
	var erasures []*Erasure
	seen := map[queues.Reader]bool{}
	for _, flow := range flows {
		for _, binding := range flow.Bindings {
			queue := engine.Queues[binding]
			tidier, leavesRows := queue.Writer.(queues.Tidier)
			if !leavesRows || seen[binding.Reader] {
				continue
			}
			seen[binding.Reader] = true
			ids, err := tidier.Leftovers(ctx)
			if err != nil {
				return nil, fmt.Errorf("reading queue %s: %w", binding.Name, err)
			}
			if len(ids) > 0 {
				id := dossier.ID{Flow: flow.Name}
				erasures = append(erasures, &Erasure{ID: id, Kind: ClosedRows, Before: now, flow: flow, queue: queue})
			}
		}
	}
	return erasures, nil
}

func (s *batcher) closedRows(ctx context.Context, erasure *Erasure, _ *needs) error {
	tidier := erasure.queue.Writer.(queues.Tidier)
	ids, err := tidier.Leftovers(ctx)
	if err != nil || s.run == nil {
		erasure.Count = len(ids)
		return err
	}
	for batch := range slices.Chunk(ids, batchSize) {
		if err := s.run.AnnouncePurge(ctx, erasure.ID, erasure.describe(len(batch))); err != nil {
			return err
		}
		for _, id := range batch {
			deleted, err := deleteLeftover(ctx, erasure.queue.DB, tidier, id)
			if err != nil {
				return err
			}
			if deleted {
				erasure.Count++
			}
		}
	}
	return nil
}

// deleteLeftover gives each row a transaction of its own: holding one while it waits for the next could deadlock a worker.
func deleteLeftover(ctx context.Context, db sqldb.DB, tidier queues.Tidier, id string) (bool, error) {
	tx, err := db.Begin(ctx)
	if err != nil {
		return false, err
	}
	defer tx.Rollback(ctx)
	deleted, err := tidier.DeleteLeftover(ctx, tx, id)
	if err != nil {
		return false, err
	}
	return deleted, tx.Commit(ctx)
}
