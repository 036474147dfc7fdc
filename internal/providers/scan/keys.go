package scan

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// All in seconds.
const (
	// An object's key is looked for from keyBefore its date to keyAfter it.
	keyBefore = 2
	keyAfter  = 10
	// keyShowsWithin is how long the key of a new object is looked for again, if it was not found.
	keyShowsWithin = 300
)

// readKeys finds out with which idempotency keys the doubtful objects were made. A key that is found turns a
// look-alike into an effect. One that is not proves nothing, so a failure here fails nobody: the doubt just stays.
func (l *look) readKeys(ctx context.Context) {
	reader, canRead := l.source.(KeyReader)
	if !canRead {
		return
	}
	wanted := map[string]int64{}
	var spans []Span
	for _, effect := range l.doubtful() {
		if _, known := l.keyOf[effect.ID]; !known && effect.HoldsMoney() {
			created := effect.CreatedAt.Unix()
			wanted[effect.ID] = created
			spans = append(spans, Span{From: created - keyBefore, To: created + keyAfter})
		}
	}
	for _, span := range merge(spans) {
		l.queueKeys(reader, span, &cursors{}, wanted)
	}
	if l.pool.run(ctx) != nil {
		return
	}
	for id, created := range wanted {
		if created < l.now()-keyShowsWithin {
			l.keyOf[id] = ""
		}
	}
}

// doubtful lists, for the dossiers that give the provider a key, their look-alikes and the objects that they name
// by id but that carry another reference.
func (l *look) doubtful() []*dossier.Effect {
	hasKey := func(q providers.Question) bool { return q.Key != "" }
	objects := l.lookAlikes.Suspects(l.unpaid(hasKey))
	if len(l.namedByID) == 0 {
		return objects
	}
	for q := range l.each {
		for id := range q.IDs {
			if named := l.namedByID[id]; hasKey(q) && named.Reference != "" && named.Reference != q.Reference {
				objects = append(objects, &named)
			}
		}
	}
	return objects
}

// queueKeys reads a page of keys, and takes the objects whose key it learns out of wanted.
func (l *look) queueKeys(reader KeyReader, span Span, at *cursors, wanted map[string]int64) {
	l.pool.add(1, func(ctx context.Context) func() error {
		page, err := reader.Keys(ctx, span, at.next)
		return func() error {
			if err != nil {
				return err
			}
			for id, key := range page.Keys {
				if _, isWanted := wanted[id]; isWanted && key != "" {
					l.learnKey(strings.Clone(id), strings.Clone(key))
					delete(wanted, id)
				}
			}
			err := at.advance(page.Next)
			if err == nil && !at.done {
				l.queueKeys(reader, span, at, wanted)
			}
			return err
		}
	})
}

func (a *account) learnKey(id, key string) {
	a.keyOf[id] = key
	a.madeWith[key] = append(a.madeWith[key], id)
	slices.Sort(a.madeWith[key])
}
