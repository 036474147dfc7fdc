package byparent

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers/fetch"
	"github.com/reprise/reprise/internal/providers/scan"
)

const (
	// A refund's key is looked for from keyBefore its date to keyAfter it, on so many pages at most.
	keyBefore   = 2 * time.Second
	keyAfter    = 10 * time.Second
	maxKeyPages = 20
	// keyShowsWithin is how long the key of a new refund is looked for again, if it was not found.
	keyShowsWithin = 5 * time.Minute
)

// readKeys asks with which keys the unexplained refunds were made, and attributes them again. A key that is not
// found proves nothing, so a failure here fails nobody: the doubt just stays.
func (s *Session) readKeys(ctx context.Context, reader scan.KeyReader, payments map[string]*payment) {
	var wanted []dossier.Effect
	var doubtful []*payment
	for _, p := range payments {
		before := len(wanted)
		for _, refund := range p.refunds {
			if _, known := s.keyOf[refund.ID]; p.hasKeys && !known && p.owners[refund.ID].basis == unexplained {
				wanted = append(wanted, refund)
			}
		}
		if len(wanted) > before {
			doubtful = append(doubtful, p)
		}
	}
	keys := make([]string, len(wanted))
	failures := make([]error, len(wanted))
	var group errgroup.Group
	group.SetLimit(fetch.Parallel)
	for i, refund := range wanted {
		group.Go(func() error {
			keys[i], failures[i] = findKey(ctx, reader, refund)
			return nil
		})
	}
	_ = group.Wait() // each refund keeps its own error
	for i, refund := range wanted {
		hadTimeToShow := s.link.Now().Sub(refund.CreatedAt) > keyShowsWithin
		if keys[i] != "" || (failures[i] == nil && hadTimeToShow) {
			s.keyOf[refund.ID] = keys[i]
		}
	}
	for _, p := range doubtful {
		p.attribute(s.keyOf)
	}
}

func findKey(ctx context.Context, reader scan.KeyReader, refund dossier.Effect) (string, error) {
	span := scan.Span{From: refund.CreatedAt.Add(-keyBefore).Unix(), To: refund.CreatedAt.Add(keyAfter).Unix()}
	cursor := ""
	for range maxKeyPages {
		page, err := reader.Keys(ctx, span, cursor)
		if key, found := page.Keys[refund.ID]; err != nil || found || page.Next == "" {
			return key, err
		}
		cursor = page.Next
	}
	return "", nil
}
