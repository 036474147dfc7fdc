package join

import (
	"context"
	"fmt"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
)

// distrustUnmappedItems finds the messages that are read as one item, and carry other keys of the flow.
// In a flow with no intentions, nothing says that a value is not a key.
func (j *Join) distrustUnmappedItems(ctx context.Context, messages []*Message) error {
	candidates := Names{}
	for _, m := range messages {
		for _, key := range m.OtherKeys {
			candidates.Add(key)
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	known := Names{}
	if j.source != nil {
		note := func(in *dossier.Intention) { known.Add(Fold(in.Key)) }
		if err := j.source.By(ctx, "key", candidates.List(), intentions.All, note); err != nil {
			return err
		}
	}
	for _, m := range messages {
		for _, key := range m.OtherKeys {
			if j.source == nil || known[Fold(key)] {
				m.Distrust(fmt.Sprintf(`its message also carries the key %s; write "key: %s" in the queue's fields`, key, m.ItemsPath))
			}
		}
	}
	return nil
}
