package status

import (
	"cmp"
	"context"
	"fmt"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/replicas"
)

// Rows digests what the databases show of a dossier. When it changes, the dossier's last look-up is out of date.
func Rows(c *preview.Case) string {
	past := c.Past()
	decided := int64(0)
	if latest := past.Latest(); latest != nil {
		decided = latest.At.UnixMicro()
	}
	text := fmt.Sprintf("%s %s %d %d %q %t", c.Facts().Local, c.State(), len(c.Live), decided, past.HeldBy, c.Invalid == "")
	return audit.Hash([]byte(text))[:32]
}

// recall hands out the answers that "serve" has stored.
type recall struct {
	shared replicas.Reader
	flows  map[string]map[dossier.ID]*replicas.LookUp
	err    error
}

func newRecall(journal *audit.Reader) *recall {
	return &recall{shared: replicas.NewReader(journal), flows: map[string]map[dossier.ID]*replicas.LookUp{}}
}

func (r *recall) give(ctx context.Context, c *preview.Case) {
	stored, read := r.flows[c.ID.Flow]
	if !read {
		var err error
		stored, err = r.shared.LookUps(ctx, c.ID.Flow)
		r.flows[c.ID.Flow] = stored
		r.err = cmp.Or(r.err, unlessNoJournal(err))
	}
	switch last := stored[c.ID]; {
	case last == nil:
	case last.Rows == Rows(c):
		c.Answer = last.Answer
		c.At = last.At
	case len(last.Answer.Effects) > 0 || !last.Answer.Reached():
		// New rows void an absence. They make no effect go away, and bring no provider back.
		c.Answer = last.Answer
	}
}
