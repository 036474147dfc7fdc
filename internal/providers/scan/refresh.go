package scan

import (
	"context"
	"errors"
	"net/http"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

var errVanished = errors.New("the provider showed it earlier, and no longer knows it")

// noteWhatToRead notes a question's objects that may have changed, and the ids that it names and that are unknown.
func (l *look) noteWhatToRead(q providers.Question, e *entry) {
	for _, o := range e.objects {
		if isChangeable(o.rest.Value()) {
			l.markStale(o.unpack(q.Reference))
		}
	}
	for id := range q.IDs {
		named, seen := l.namedByID[id]
		switch {
		case e.find(id) >= 0:
		case !seen:
			l.want(id, q.Reference)
		case isChangeable(named):
			l.markStale(named)
		}
	}
}

func (l *look) markStale(effect dossier.Effect) {
	l.stale[effect.ID] = sighting{reference: effect.Reference, created: effect.CreatedAt.Unix()}
}

// want notes an id. If two references claim it, it is not among the objects of at least one of them.
func (l *look) want(id, reference string) {
	if other, claimed := l.wanted[id]; claimed && other != reference {
		reference = ""
	}
	l.wanted[id] = reference
}

// refresh reads the stale and the wanted objects that no list has shown.
func (l *look) refresh(ctx context.Context) error {
	getter, canGet := l.source.(Getter)
	if err := l.relist(ctx, canGet); err != nil {
		return err
	}
	if canGet {
		for id := range l.stale {
			l.queueGet(getter, id)
		}
		for id := range l.wanted {
			l.queueGet(getter, id)
		}
	}
	if err := l.pool.run(ctx); err != nil {
		return err
	}
	for id := range l.stale {
		if l.faults[id] == nil {
			l.faults[id] = errVanished
		}
	}
	clear(l.stale)
	if canGet {
		clear(l.wanted) // the provider does not know them
	}
	return nil
}

// relist reads stale objects by listing. If they can be read by id, it goes on only while that takes fewer requests.
func (l *look) relist(ctx context.Context, canGet bool) error {
	before := len(l.stale)
	if canGet && before < 3 {
		return nil
	}
	span := Span{From: Open, To: 0}
	for _, last := range l.stale {
		span = hull(span, Span{From: last.created, To: last.created})
	}
	var at cursors
	for pages := 0; !at.done && len(l.stale) > 0; pages++ {
		if canGet && pages > before-len(l.stale) {
			return nil
		}
		page, err := l.source.List(ctx, span, at.next)
		if err != nil {
			return err
		}
		if err := l.recordPage(page); err != nil {
			return err
		}
		if err := at.advance(page.Next); err != nil {
			return err
		}
	}
	return nil
}

// queueGet reads one object. A request that the provider turns down fails that object alone.
func (l *look) queueGet(getter Getter, id string) {
	l.pool.add(1, func(ctx context.Context) func() error {
		effect, known, err := getter.Get(ctx, id)
		return func() error {
			reply, answered := errors.AsType[*fetch.StatusError](err)
			switch {
			case answered && reply.Status < http.StatusInternalServerError && reply.Status != http.StatusTooManyRequests:
				l.faults[id] = err
				return nil
			case err != nil || !known:
				return err
			case effect.ID != id:
				return errors.New("the provider answered with another object than the one asked for")
			}
			return l.record(effect)
		}
	})
}
