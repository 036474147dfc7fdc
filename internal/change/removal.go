package change

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/queues"
)

type removal struct {
	broker queues.Remover
	failed queues.Original
}

// removeAfterCommit has a broker drop a failed message once the transaction has committed. As between two
// databases, stopping in between leaves a message too many, never one too few.
func (t *Tx) removeAfterCommit(writer queues.Writer, failed queues.Original) {
	if broker, isBroker := writer.(queues.Remover); isBroker {
		*t.removals = append(*t.removals, removal{broker: broker, failed: failed})
	}
}

// removeFromBrokers follows a commit. A message that has changed since its check stays, and holds up no other.
func removeFromBrokers(ctx context.Context, removals []removal) error {
	var changed error
	for _, r := range removals {
		err := r.broker.Remove(ctx, r.failed)
		switch {
		case errors.Is(err, queues.ErrChanged):
			changed = err
		case err != nil:
			return err
		}
	}
	return changed
}
