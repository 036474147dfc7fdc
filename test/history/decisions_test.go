package history

import (
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
)

// decisions are made by a person who knows the truth of the moment, and not what is still to land.
// reprise may refuse any of them; the model follows only those that it takes.
var decisions = []*event{
	{
		name: "a person decides that %s is absent", weight: 6, possible: looksAbsent,
		happen: func(w *world, o *order, _ step) { w.decide(o, dossier.Decision{Ruling: dossier.RulingAbsent}) },
	},
	{
		name: "a person decides that %s was produced", weight: 4, worthwhile: isOpen,
		possible: func(_ *world, o *order) bool { return o.tried && o.paid() != nil },
		happen: func(w *world, o *order, _ step) {
			run := w.decide(o, dossier.Decision{Ruling: dossier.RulingProduced, ExternalID: w.idAtProvider(o.paid())})
			o.seen = o.seen || run != 0
		},
	},
	{
		name: "a person abandons %s", weight: 4,
		possible: func(_ *world, o *order) bool { return o.tried && o.closedBy == 0 && len(o.effects) == 0 },
		happen:   func(w *world, o *order, _ step) { w.closeBy(o, dossier.Decision{Ruling: dossier.RulingAbandon}) },
	},
	{
		name: "a person replaces %s with a new key", weight: 2,
		possible: func(w *world, o *order) bool {
			// A new key cannot be protected from what lands under the old one, later and with no reference.
			lostForGood := o.willLandVeryLate() && (w.shop.has(tagsAfterSuccess) || w.shop.has(misspeltTags) || w.shop.lane.hidesPayments)
			return o.tried && o.isWanted() && len(o.effects) == 0 && !lostForGood
		},
		happen: func(w *world, o *order, _ step) { w.replace(o) },
	},
	{
		name: "a person decides that %s is compensated", weight: 12,
		possible: func(_ *world, o *order) bool {
			return o.tried && o.closedBy == 0 && slices.ContainsFunc(o.effects, func(e *effect) bool { return e.refunded })
		},
		happen: func(w *world, o *order, _ step) {
			w.closeBy(o, dossier.Decision{Ruling: dossier.RulingCompensated, ExternalID: "re_1"})
		},
	},
	{
		name: "a person decides that the stranger's payment is not that of %s", weight: 12,
		possible: func(_ *world, o *order) bool { return o.tried && len(o.lookAlikes) > 0 },
		happen: func(w *world, o *order, _ step) {
			w.decide(o, dossier.Decision{Ruling: "not-ours", ExternalID: o.lookAlikes[0]})
		},
	},
	{
		name: "a person resumes %s", weight: 14,
		possible: func(_ *world, o *order) bool { return o.workLeft && o.paid() != nil },
		happen:   func(w *world, o *order, _ step) { w.decide(o, dossier.Decision{Ruling: dossier.RulingResume}) },
	},
	{
		name: "a person reopens %s", weight: 5,
		possible: func(_ *world, o *order) bool { return o.decided },
		happen: func(w *world, o *order, _ step) {
			if w.decide(o, dossier.Decision{Ruling: dossier.RulingReopen}) != 0 {
				o.closedBy = 0
				// Whoever rolls back a reopening means to close the order again, which the model does not follow.
				w.runs = nil
			}
		},
	},
	{
		name: "a person adds a note to %s", weight: 1, possible: hasDossier,
		happen: func(w *world, o *order, _ step) { w.decide(o, dossier.Decision{Ruling: dossier.RulingNote}) },
	},
}

// looksAbsent holds even while a try can land, unless that is hours away: the runbook has a person wait for those.
func looksAbsent(_ *world, o *order) bool {
	return o.tried && len(o.effects) == 0 && !o.willLandVeryLate()
}

// decide returns the run that recorded the decision, or 0 if it was refused.
func (w *world) decide(o *order, decision dossier.Decision) int32 {
	request := ops.ArbitrateRequest{
		Caller:    operator,
		Selection: preview.Selection{Flows: []string{w.names.flow()}, Keys: []string{o.key}},
		Decision:  decision,
	}
	run, changed := w.change(func(product *ops.Ops) (*ops.Prepared, error) { return product.PrepareArbitrate(w.ctx, request) })
	if !slices.Contains(changed, o) {
		return 0
	}
	allowsAnotherTry := decision.Ruling == dossier.RulingAbsent || decision.Ruling == dossier.RulingReplace
	if allowsAnotherTry && o.willLand() && !o.willLandVeryLate() {
		w.fail(neverAbsent, "reprise took the decision %s on %s, while its try could still land", decision.Ruling, o.key)
	}
	w.counts["decisions"]++
	w.remember(run)
	o.decided = o.decided || decision.Ruling != dossier.RulingNote
	return run
}

func (w *world) closeBy(o *order, decision dossier.Decision) {
	if run := w.decide(o, decision); run != 0 {
		o.closedBy = run
		o.effectsWhenClosed = len(o.effects)
		o.workLeft = false
		o.doubt = "a person closed it"
	}
}

func (w *world) replace(o *order) {
	successor := o.key + "-again"
	if w.decide(o, dossier.Decision{Ruling: dossier.RulingReplace, By: successor}) == 0 {
		return
	}
	// The application will make the new key, so nobody takes this back.
	w.runs = nil
	o.oldKeys = append(o.oldKeys, o.key)
	o.key = successor
	o.tried = false
	o.seen = false
	o.knownByFirstName = false
	o.purged = false
	o.workLeft = false
	o.decided = false
	o.doubt = "a person replaced it"
}
