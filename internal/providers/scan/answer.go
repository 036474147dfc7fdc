package scan

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// isPaid reports whether an object of the dossier's took money: one of its own time, or one that it names by id.
func (l *look) isPaid(q providers.Question) bool {
	e := l.entry(q.Reference)
	for _, o := range e.objects {
		if o.rest.Value().WentThrough() && l.isOwn(q, o) {
			return true
		}
	}
	for id := range q.IDs {
		if named := l.namedByID[id]; named.WentThrough() && named.Placement != dossier.LeftOut {
			return true
		}
	}
	return false
}

// isOwn reports whether an object with the dossier's reference is read for it even when it is paid.
func (l *look) isOwn(q providers.Question, o object) bool {
	named := o.id == q.ExternalID || slices.Contains(q.SeenIDs, o.id)
	return (named || o.created >= l.ownFrom(q)) && !q.Disowns(o.id)
}

// draft is an answer under way.
type draft struct {
	dossier.Answer
	faults map[string]error
}

func (d *draft) fail(format string, args ...any) {
	if d.Coverage.Failure == "" {
		d.Coverage = failed(d.Coverage.At, fmt.Sprintf(format, args...))
	}
}

func (d *draft) add(effect dossier.Effect) {
	switch {
	case d.faults[effect.ID] != nil:
		d.fail("%.80q could not be read: %v", effect.ID, d.faults[effect.ID])
	case effect.Evidence == dossier.Unreachable:
		d.fail("%.80q was not understood: %s", effect.ID, effect.Status)
	default:
		d.Effects = append(d.Effects, effect)
	}
}

// answer builds the answer to one of the look's questions.
func (l *look) answer(q providers.Question) dossier.Answer {
	d := draft{Answer: dossier.Answer{Coverage: l.coverage}, faults: l.faults}
	e := l.entry(q.Reference)
	paid := l.isPaid(q)
	for _, o := range e.objects {
		// Whether the time before a paid dossier's own was read depends on the other questions.
		if l.isOwn(q, o) || (!paid && !q.Disowns(o.id)) {
			d.add(o.unpack(q.Reference))
		}
	}
	if e.crowded {
		d.fail("more than %d objects carry this reference; it does not name one effect", maxEffects)
	}
	if err := l.failedSearches[q.Reference]; err != nil {
		d.fail("the search for its reference failed: %v", err)
	}
	l.addNamedByID(&d, q)
	if paid || !d.Reached() {
		return d.Answer
	}
	l.addLookAlikes(&d, q)
	if len(e.objects) == 0 && d.Reached() && l.tags.areDoubted(l.alwaysListed(q)) {
		d.Coverage = &dossier.Coverage{At: l.at, Gap: l.provider.doubtAboutTags()}
	}
	return d.Answer
}

// addNamedByID adds the objects that the question names, and that are not among those of its reference.
func (l *look) addNamedByID(d *draft, q providers.Question) {
	e := l.entry(q.Reference)
	for id := range q.IDs {
		named, seen := l.namedByID[id]
		switch {
		case e.find(id) >= 0:
		case l.faults[id] != nil:
			d.add(dossier.Effect{ID: id})
		case seen && named.Placement != dossier.LeftOut:
			named.ByKey = q.Key != "" && l.keyOf[id] == q.Key
			d.add(named)
		default:
			d.UnknownID = l.coverage.Failure == ""
		}
	}
}

// addLookAlikes names the look-alikes. One that was made with the dossier's key is its effect instead.
func (l *look) addLookAlikes(d *draft, q providers.Question) {
	if l.lookAlikes.IsEmpty() {
		return
	}
	query := l.query(q)
	setAside := func(id string) { query.Disowned = append(slices.Clip(query.Disowned), id) }
	for _, effect := range d.Effects {
		setAside(effect.ID)
	}
	for _, id := range l.madeWith[q.Key] {
		if found := l.lookAlikes.LookAlike(query, id); found != nil {
			effect := *found
			effect.ByKey = true
			d.add(effect)
			setAside(id)
		}
	}
	l.lookAlikes.Answer(query, &d.Answer)
}
