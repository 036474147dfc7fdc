package purge

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview"
)

// freshFor is how long one reading of the open dossiers serves further batches.
const freshFor = 2 * time.Second

type nameKind uint8

const (
	keyName nameKind = iota
	referenceName
	externalName
	aggregateName
)

type name struct {
	kind nameKind
	text string
}

// needs holds the names that unsettled dossiers rely on. A finished row with the same reference or
// aggregate is part of their verdict: without it, shared-reference or superseded could turn replayable.
type needs struct {
	view    *preview.View
	erasure *Erasure
	names   map[name]bool
	// oldest is the first try of the flow's oldest unsettled dossier. Only the provider could say
	// whether a later webhook that has nothing but its id is that dossier's.
	oldest time.Time
	until  time.Time
}

// refresh reads the unsettled dossiers again, unless the last reading is still fresh.
func (n *needs) refresh(ctx context.Context) error {
	began := time.Now()
	if began.Before(n.until) {
		return ctx.Err()
	}
	cases, err := n.view.Unsettled(ctx, n.erasure.flow)
	if err != nil {
		return err
	}
	n.names = map[name]bool{}
	n.until = time.Now().Add(max(freshFor, time.Since(began)))
	n.oldest = n.view.Clock.Now()
	for _, c := range cases {
		// A decision can lapse, so retention waits. A person who names the dossier need not.
		if c.ID == n.erasure.ID && c.Ruling().Closes() && len(c.Live) == 0 {
			continue
		}
		n.names[name{aggregateName, c.Aggregate}] = true
		if c.Flow != n.erasure.flow {
			continue
		}
		n.names[name{keyName, c.Name()}] = true
		n.names[name{referenceName, c.Reference}] = true
		if !c.FirstTry.IsZero() && c.FirstTry.Before(n.oldest) {
			n.oldest = c.FirstTry
		}
		if c.Intention != nil {
			n.names[name{externalName, c.Intention.ExternalID}] = true
		}
	}
	return nil
}

func (n *needs) has(kind nameKind, text string) bool { return text != "" && n.names[name{kind, text}] }

// row reports whether a row of the kit must be spared.
func (n *needs) row(r kit.Row) bool {
	mayBeTheirs := !n.erasure.Before.IsZero() && !r.Received.Before(n.oldest)
	return r.Undelivered || mayBeTheirs || n.has(keyName, r.Key) || n.has(referenceName, r.Reference) ||
		n.has(externalName, r.ExternalID) || n.has(aggregateName, r.Aggregate)
}
