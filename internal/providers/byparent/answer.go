package byparent

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/lookalike"
)

// answer says what the payment's refunds show of one dossier.
func (p *payment) answer(q providers.Question) dossier.Answer {
	coverage := &dossier.Coverage{At: p.at}
	answer := dossier.Answer{Coverage: coverage}
	switch {
	case errors.Is(p.err, ErrUnknownParent):
		coverage.Gap = fmt.Sprintf(`the provider knows no payment %.80q; "parent" must hold the provider's own id`, p.id)
		return answer
	case p.err != nil:
		coverage.Failure = p.err.Error()
		return answer
	case p.id == "":
		coverage.Gap = `no record gives its "parent", the payment whose refunds must be read`
		return answer
	}
	coverage.Period.To = p.at
	own, doubtful := p.sort(q)
	for _, refund := range slices.Concat(own, doubtful) {
		if refund.Evidence == dossier.Unreachable {
			coverage.Failure = fmt.Sprintf("%.80q was not understood: %s", refund.ID, refund.Status)
			return answer
		}
	}
	answer.Effects = own
	for id := range q.IDs {
		if !slices.ContainsFunc(own, func(refund dossier.Effect) bool { return refund.ID == id }) {
			answer.UnknownID = true
		}
	}
	for _, refund := range doubtful[:min(len(doubtful), dossier.MaxLookAlikes)] {
		answer.LookAlikes = append(answer.LookAlikes, dossier.LookAlike{Effect: &refund, Resemblance: dossier.SameParent})
	}
	answer.MoreLookAlikes = len(doubtful) > dossier.MaxLookAlikes
	return answer
}

// sort picks the dossier's own refunds, and those since its first try that nobody accounts for.
func (p *payment) sort(q providers.Question) (own, doubtful []dossier.Effect) {
	ids := slices.Collect(q.IDs)
	var paired []dossier.Effect
	hasPair := p.served[q.Name]
	for _, refund := range p.refunds {
		owner := p.owners[refund.ID]
		pairedWithIt := owner.name == q.Name && (owner.basis == byPairing || owner.basis == guessed)
		switch {
		case q.Disowns(refund.ID):
		case slices.Contains(ids, refund.ID):
			own = append(own, refund)
		case q.Key != "" && p.keys[refund.ID] == q.Key:
			refund.ByKey = true
			own = append(own, refund)
		case pairedWithIt && p.duringTries(refund, q):
			paired = append(paired, refund)
		case owner.basis == byPairing && !hasPair && p.duringTries(refund, q) && !refund.Amount.Differs(q.Amount):
			// The pairing did not know of this try: the dossier has no row, or its row does not date it.
			doubtful = append(doubtful, refund)
		case owner.name != q.Name && p.isLeftOver(refund) && !refund.Amount.Differs(q.Amount):
			doubtful = append(doubtful, refund)
		case owner.basis > guessed && !pairedWithIt:
			// It is another intention's.
		case !refund.HoldsMoney():
			if p.duringTries(refund, q) && !refund.Amount.Differs(q.Amount) {
				// A refusal that may be a sibling's must not close this dossier for good.
				refund.Final = refund.Final && !p.couldBeAnothers(refund, q)
				own = append(own, refund)
			}
		case !refund.CreatedAt.Before(q.FirstTry.Add(-lookalike.Margin - p.slack)):
			doubtful = append(doubtful, refund)
		}
	}
	doubtful = p.lessEarlierSuccesses(doubtful, q)
	found := slices.Concat(own, paired)
	made := slices.DeleteFunc(slices.Clone(found), func(refund dossier.Effect) bool { return !refund.HoldsMoney() })
	sameAmount := func(refund dossier.Effect) bool { return !refund.Amount.Differs(q.Amount) }
	switch {
	case len(made) == 0:
		return found, doubtful
	case slices.ContainsFunc(own, dossier.Effect.HoldsMoney):
		return own, nil
	case slices.ContainsFunc(doubtful, sameAmount):
		// One more of its amount may be the same thing refunded twice, which a person must see.
		return nil, slices.Concat(made, doubtful)
	}
	return found, nil
}

// isLeftOver reports whether a refund went through although its intention was given up. The key that replaces that
// intention may be asking for this very refund.
func (p *payment) isLeftOver(refund dossier.Effect) bool {
	return refund.HoldsMoney() && p.owners[refund.ID].gaveUp
}

func (p *payment) duringTries(refund dossier.Effect, q providers.Question) bool {
	return p.couldBe(refund, providers.Sibling{FirstTry: q.FirstTry, LastTry: q.LastTry, QuietPeriod: q.QuietPeriod})
}

func (p *payment) couldBeAnothers(refund dossier.Effect, q providers.Question) bool {
	return slices.ContainsFunc(p.claims, func(claim providers.Sibling) bool {
		return claim.Name != q.Name && p.couldBe(refund, claim)
	})
}

// lessEarlierSuccesses lets each successful row that has no refund yet account for one of its amount, made during
// its own tries and outside the dossier's.
func (p *payment) lessEarlierSuccesses(doubtful []dossier.Effect, q providers.Question) []dossier.Effect {
	var g group
	for _, refund := range doubtful {
		if !p.duringTries(refund, q) {
			g.refunds = append(g.refunds, refund)
		}
	}
	for _, claim := range p.claims {
		canAccount := claim.State == dossier.Succeeded && claim.Amount.Known && !claim.LastTry.IsZero()
		if canAccount && claim.Name != q.Name && !p.served[claim.Name] {
			g.claims = append(g.claims, claim)
		}
	}
	pairs := p.pair(g)
	return slices.DeleteFunc(doubtful, func(refund dossier.Effect) bool {
		_, accounted := pairs[refund.ID]
		return accounted
	})
}
