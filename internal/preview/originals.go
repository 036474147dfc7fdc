package preview

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
)

// Originals reads the bytes of the messages that pick chooses from each case; one that is gone is
// left out. The view takes in what it read, so that the next look shows any change.
func (v *View) Originals(
	ctx context.Context, cases []*Case, pick func(*Case) []*dossier.Message,
) (map[*dossier.Message]queues.Original, error) {
	wanted := map[queues.Reader]map[string][]*dossier.Message{}
	ids := map[queues.Reader][]string{}
	for _, c := range cases {
		for _, m := range pick(c) {
			reader := c.Flow.Binding(m.Queue).Reader
			if wanted[reader] == nil {
				wanted[reader] = map[string][]*dossier.Message{}
			}
			if wanted[reader][m.ID] == nil {
				ids[reader] = append(ids[reader], m.ID)
			}
			// A message of several items is in several cases.
			wanted[reader][m.ID] = append(wanted[reader][m.ID], m)
		}
	}
	originals := map[*dossier.Message]queues.Original{}
	for reader, messages := range wanted {
		for chunk := range slices.Chunk(ids[reader], loadSize) {
			err := reader.Load(ctx, chunk, func(row *queues.Row, original queues.Original) error {
				err := v.queues.byReader[reader].put(row)
				for _, m := range messages[row.ID] {
					if (m.Place == dossier.InFailureQueue) == (row.Place == dossier.InFailureQueue) {
						originals[m] = original
					}
				}
				return err
			})
			if err != nil {
				return nil, fmt.Errorf("reading queue %s: %w", reader.Name(), err)
			}
		}
	}
	return originals, nil
}

// Forget makes the next look at a case read one of its rows again. In some queues a message can run and fail
// again under the same id, between two listings.
func (v *View) Forget(c *Case, queue, id string) {
	binding := c.Flow.Binding(queue)
	if binding == nil {
		return
	}
	if cache := v.queues.byReader[binding.Reader]; cache != nil {
		// One that came from the archive is not in the index yet.
		cache.index().add(id, c.Name())
		cache.remove(id)
	}
}
