package scan

import (
	"context"
	"iter"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/lookalike"
)

// keepIfAlike offers the index an object that is no dossier's effect. One with no reference counts only around
// a try, so the many in between are not kept.
func (l *look) keepIfAlike(effect dossier.Effect) error {
	created := effect.CreatedAt.Unix()
	sinceSessionBegan := created >= l.sessionStart()-appearsWithin-seconds(marginBefore)
	aroundATry := l.provider.LookAlikes.ByHand || sinceSessionBegan || within(l.windows, created)
	if effect.Reference == "" && !aroundATry && !l.lookAlikes.Holds(effect.ID) {
		return nil
	}
	if err := l.lookAlikes.Add(lookalike.Object{Effect: effect}); err != nil {
		return err
	}
	if isChangeable(effect) && l.lookAlikes.Holds(effect.ID) {
		l.justRead[effect.ID] = true
	}
	return nil
}

func (l *look) sessionStart() int64 {
	if l.began == 0 {
		return l.now()
	}
	return l.began
}

// alwaysListed gives the spans that are listed for an unpaid dossier, whatever else is asked.
func (l *look) alwaysListed(q providers.Question) (window, newest Span) {
	if l.canSearch(q.Reference) {
		return l.window(q), Span{From: l.sessionStart() - searchLag, To: Open}
	}
	return l.window(q), Span{From: l.ownFrom(q), To: Open}
}

// query puts a question on the provider's clock.
func (l *look) query(q providers.Question) *lookalike.Query {
	window, newest := l.alwaysListed(q)
	canSearch := l.canSearch(q.Reference)
	query := &lookalike.Query{Question: q}
	query.FirstTry = time.Unix(l.early(firstKnownTry(q)), 0)
	query.LastTry = time.Unix(l.late(q.LastTry), 0)
	query.Listed = func(effect *dossier.Effect) bool {
		created := effect.CreatedAt.Unix()
		foundByOwnSearch := canSearch && strings.EqualFold(effect.Reference, query.Reference)
		return window.holds(created) || newest.holds(created) || foundByOwnSearch
	}
	return query
}

// unpaid yields the queries of the dossiers that are not paid, and for which wanted is true.
func (l *look) unpaid(wanted func(providers.Question) bool) iter.Seq[*lookalike.Query] {
	return func(yield func(*lookalike.Query) bool) {
		for q := range l.each {
			if wanted(q) && !l.isPaid(q) && !yield(l.query(q)) {
				return
			}
		}
	}
}

// weighLookAlikes learns what can clear the look-alikes, or make one an effect.
func (l *look) weighLookAlikes(ctx context.Context) error {
	if err := l.offerDisowned(); err != nil {
		return err
	}
	all := l.unpaid(func(providers.Question) bool { return true })
	if err := l.lookAlikes.Account(ctx, l.questions.Owners, l.name, all); err != nil {
		return err
	}
	for _, suspect := range l.lookAlikes.Suspects(all) {
		if isChangeable(*suspect) && !l.justRead[suspect.ID] {
			l.markStale(*suspect)
		}
	}
	if err := l.refresh(ctx); err != nil {
		return err
	}
	l.readKeys(ctx)
	return nil
}

// offerDisowned gives the index the objects that are not the effect of the dossier whose reference they carry.
// They may be another's, as they would be had that dossier not been asked about.
func (l *look) offerDisowned() error {
	for _, q := range l.disowning {
		for _, o := range l.entry(q.Reference).objects {
			if !q.Disowns(o.id) {
				continue
			}
			if err := l.keepIfAlike(o.unpack(q.Reference)); err != nil {
				return err
			}
		}
	}
	return nil
}
