package byparent

import (
	"cmp"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// clockSlack allows for providers that date in whole seconds, and for clocks slightly apart.
const clockSlack = 5 * time.Second

// payment is what one look-up has learnt of one parent.
type payment struct {
	id string
	// at is when its refunds were asked for, and err why they are not known.
	at      time.Time
	err     error
	refunds []dossier.Effect
	// hasKeys says that its dossiers give the provider their idempotency keys.
	hasKeys bool
	// siblings are the intentions that name it, and stored holds the refunds that any record names by id.
	siblings []providers.Sibling
	stored   map[string]providers.Owner
	// slack widens every period of tries at both ends.
	slack time.Duration

	// owners says whose each refund is, and keys with which key it was made, both by its id.
	owners map[string]owner
	keys   map[string]string
	// claims lists the siblings that may have made a refund, and that neither an id nor a key ties to one.
	claims []providers.Sibling
	// served holds the names of the claims that were paired with a refund.
	served map[dossier.ID]bool
}

// owner is the intention that a refund answers. Its name is zero if only a record elsewhere stores the id.
type owner struct {
	name  dossier.ID
	basis basis
	// gaveUp means that the application or a person has ended the intention.
	gaveUp bool
}

// basis is the ground on which a refund belongs to an intention.
type basis uint8

const (
	unexplained basis = iota
	// guessed is byPairing with a row that does not date its later tries. Only its own dossier can tell.
	guessed
	byPairing
	byKey
	byStoredID
)

// attribute works out whose each refund is.
func (p *payment) attribute(keyOf map[string]string) {
	slices.SortFunc(p.refunds, func(a, b dossier.Effect) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	slices.SortFunc(p.siblings, func(a, b providers.Sibling) int {
		return cmp.Or(p.until(a).Compare(p.until(b)), a.Name.Compare(b.Name))
	})
	p.keys = keyOf
	p.owners = map[string]owner{}
	p.claims = nil
	p.served = map[dossier.ID]bool{}
	for _, refund := range p.refunds {
		if _, stored := p.stored[refund.ID]; stored {
			p.owners[refund.ID] = owner{basis: byStoredID}
		}
	}
	for _, sibling := range p.siblings {
		if !p.attributeNamed(sibling) && sibling.State != dossier.FailedFinal {
			p.claims = append(p.claims, sibling)
		}
	}
	free := slices.DeleteFunc(slices.Clone(p.refunds), func(refund dossier.Effect) bool {
		return p.owners[refund.ID].basis != unexplained || !refund.HoldsMoney()
	})
	claims := slices.Clone(p.claims)
	for len(free) > 0 {
		var g group
		g, free, claims = p.takeGroup(free, claims)
		p.attributePairs(g)
	}
	p.markGivenUp()
}

// markGivenUp notes which refunds belong to an intention that was given up.
func (p *payment) markGivenUp() {
	givenUp := map[dossier.ID]bool{}
	for _, sibling := range p.siblings {
		if sibling.GaveUp {
			givenUp[sibling.Name] = true
		}
	}
	for id, owner := range p.owners {
		owner.gaveUp = givenUp[owner.name] || p.stored[id].GaveUpOn != ""
		p.owners[id] = owner
	}
}

// attributeNamed gives a sibling the refunds that its stored id or its key names, and reports whether it has one.
func (p *payment) attributeNamed(sibling providers.Sibling) bool {
	named := sibling.ExternalID != ""
	for _, refund := range p.refunds {
		switch {
		case refund.ID == sibling.ExternalID:
			p.owners[refund.ID] = owner{name: sibling.Name, basis: byStoredID}
		case sibling.Key != "" && p.keys[refund.ID] == sibling.Key && p.owners[refund.ID].basis == unexplained:
			p.owners[refund.ID] = owner{name: sibling.Name, basis: byKey}
			named = named || refund.HoldsMoney()
		}
	}
	return named
}

// endOfTime stands for the last try of a row that does not date it.
var endOfTime = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

// until is the latest moment at which one of a sibling's tries could have landed.
func (p *payment) until(sibling providers.Sibling) time.Time {
	if sibling.LastTry.IsZero() {
		return endOfTime
	}
	return sibling.LastTry.Add(sibling.QuietPeriod + p.slack)
}

// couldBe reports whether a refund's amount and date allow it to be a sibling's.
func (p *payment) couldBe(refund dossier.Effect, sibling providers.Sibling) bool {
	return !refund.Amount.Differs(sibling.Amount) &&
		!refund.CreatedAt.Before(sibling.FirstTry.Add(-p.slack)) && !refund.CreatedAt.After(p.until(sibling))
}

// group is refunds and claims that could be confused with one another, and with nothing outside it.
type group struct {
	refunds []dossier.Effect
	claims  []providers.Sibling
}

// takeGroup takes out the first refund, with every claim and refund that is linked to it, directly or not.
func (p *payment) takeGroup(
	refunds []dossier.Effect, claims []providers.Sibling,
) (g group, refundsLeft []dossier.Effect, claimsLeft []providers.Sibling) {
	g.refunds = []dossier.Effect{refunds[0]}
	refunds = refunds[1:]
	for i := 0; i < len(g.refunds); i++ {
		known := len(g.claims)
		claims = move(claims, &g.claims, func(claim providers.Sibling) bool { return p.couldBe(g.refunds[i], claim) })
		for _, claim := range g.claims[known:] {
			refunds = move(refunds, &g.refunds, func(refund dossier.Effect) bool { return p.couldBe(refund, claim) })
		}
	}
	return g, refunds, claims
}

// move appends the wanted items to taken, and returns the others.
func move[T any](items []T, taken *[]T, wanted func(T) bool) []T {
	return slices.DeleteFunc(items, func(item T) bool {
		if !wanted(item) {
			return false
		}
		*taken = append(*taken, item)
		return true
	})
}

// attributePairs attributes a group's refunds if each claim can have exactly one. Refunds of one amount on one
// payment are interchangeable, so it does not matter which of two such claims gets which.
func (p *payment) attributePairs(g group) {
	uncertain := func(refund dossier.Effect) bool { return !refund.Amount.Known || refund.Placement != dossier.Kept }
	unpriced := func(claim providers.Sibling) bool { return !claim.Amount.Known }
	if len(g.refunds) != len(g.claims) || slices.ContainsFunc(g.refunds, uncertain) ||
		slices.ContainsFunc(g.claims, unpriced) {
		return
	}
	pairs := p.pair(g)
	if len(pairs) < len(g.refunds) {
		return
	}
	for _, refund := range g.refunds {
		claim := pairs[refund.ID]
		found := owner{name: claim.Name, basis: byPairing}
		if claim.LastTry.IsZero() && refund.CreatedAt.After(claim.FirstTry.Add(claim.QuietPeriod+p.slack)) {
			found.basis = guessed
		}
		p.owners[refund.ID] = found
		p.served[claim.Name] = true
	}
}

// pair gives as many claims as it can a refund each, and returns the claims by the refund's id.
// Serving first the claim whose tries end first, with the oldest refund that suits it, leaves out the fewest.
func (p *payment) pair(g group) map[string]providers.Sibling {
	slices.SortStableFunc(g.claims, func(a, b providers.Sibling) int { return p.until(a).Compare(p.until(b)) })
	slices.SortStableFunc(g.refunds, func(a, b dossier.Effect) int { return a.CreatedAt.Compare(b.CreatedAt) })
	pairs := map[string]providers.Sibling{}
	for _, claim := range g.claims {
		for _, refund := range g.refunds {
			if _, taken := pairs[refund.ID]; !taken && p.couldBe(refund, claim) {
				pairs[refund.ID] = claim
				break
			}
		}
	}
	return pairs
}
