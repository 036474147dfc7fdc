// Package replay sends bounded batches of replayable dossiers, in waves, under a threshold.
package replay

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// Bounds limit a batch.
type Bounds struct {
	Limit int
	// MaxAmount, if not empty, holds a ceiling for each currency that may be sent.
	MaxAmount []dossier.Money
}

// Refusal is a request that the configuration or the flags do not allow.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Batch is the list that a replay works on, frozen at its start.
type Batch struct {
	Cases []*preview.Case
	// Held says why replayable dossiers were left out, other than by the limit, with how many.
	Held map[string]int
}

// CheckLimit refuses a limit above the max_limit of a flow that has dossiers here.
func CheckLimit(cases []*preview.Case, limit int) error {
	for _, c := range cases {
		if settings := c.Flow.Replay; settings != nil && limit > int(settings.MaxLimit) {
			return Refusal(fmt.Sprintf("a batch of %d is above the max_limit of flow %s, which is %d; "+
				"lower --limit, and replay in several batches", limit, c.ID.Flow, settings.MaxLimit))
		}
	}
	return nil
}

// LowerLimit returns the largest limit, up to the one given, that CheckLimit accepts.
func LowerLimit(cases []*preview.Case, limit int) int {
	for _, c := range cases {
		if settings := c.Flow.Replay; settings != nil {
			limit = min(limit, int(settings.MaxLimit))
		}
	}
	return limit
}

// Choose picks replayable dossiers, the most urgent first and in order within an aggregate, up to the bounds.
func Choose(cases []*preview.Case, bounds Bounds) Batch {
	candidates := preview.Filter(cases, func(c *preview.Case) bool { return c.Is(dossier.Replayable) })
	slices.SortStableFunc(candidates, compareUrgency)
	ch := chooser{
		Batch:   Batch{Held: map[string]int{}},
		limit:   bounds.Limit,
		chosen:  map[*preview.Case]bool{},
		unseen:  map[*preview.Case]bool{},
		effects: map[effectName]bool{},
	}
	if len(bounds.MaxAmount) > 0 {
		ch.budget = map[string]int64{}
		for _, ceiling := range bounds.MaxAmount {
			ch.budget[ceiling.Currency] = ceiling.Minor
		}
	}
	for _, c := range candidates {
		ch.unseen[c] = true
	}
	for _, c := range candidates {
		ch.consider(c)
	}
	return ch.Batch
}

// compareUrgency puts first the authorisations that lapse first, and then the oldest dossiers.
func compareUrgency(a, b *preview.Case) int {
	ours := a.Answer.Deadline()
	theirs := b.Answer.Deadline()
	switch {
	case ours.Equal(theirs):
		return a.FirstTry.Compare(b.FirstTry)
	case ours.IsZero():
		return 1
	case theirs.IsZero():
		return -1
	}
	return ours.Compare(theirs)
}

// chooser fills a batch, one candidate at a time.
type chooser struct {
	Batch
	limit          int
	budget         map[string]int64 // what is left, or -1 once a dossier did not fit
	chosen, unseen map[*preview.Case]bool
	effects        map[effectName]bool
}

// effectName is what a provider knows an effect by.
type effectName struct{ provider, account, reference string }

// consider reports whether c is in the batch, having first considered what it waits on.
func (ch *chooser) consider(c *preview.Case) bool {
	if !ch.unseen[c] || len(ch.Cases) >= ch.limit {
		return ch.chosen[c]
	}
	if bundle := c.Bundle(); bundle != nil {
		return ch.considerBundle(bundle)
	}
	delete(ch.unseen, c)
	for _, earlier := range c.WaitsOn() {
		if !ch.consider(earlier) {
			if len(ch.Cases) < ch.limit {
				ch.Held["an earlier dossier of its aggregate is not in this batch"]++
			}
			return false
		}
	}
	if len(ch.Cases) >= ch.limit {
		return false
	}
	// Two flows over one table can both hold a payment.
	effect := effectOf(c)
	if !c.Flow.Local() && ch.effects[effect] {
		ch.Held["another dossier of this batch has its reference"]++
		return false
	}
	if why := ch.spend(c.Amount); why != "" {
		ch.Held[why]++
		return false
	}
	ch.chosen[c] = true
	ch.effects[effect] = true
	ch.Cases = append(ch.Cases, c)
	return true
}

// considerBundle takes all the dossiers of one message, side by side, or none of them.
func (ch *chooser) considerBundle(bundle []*preview.Case) bool {
	candidates := preview.Filter(bundle, func(c *preview.Case) bool { return ch.unseen[c] })
	for _, c := range candidates {
		delete(ch.unseen, c)
	}
	if why := ch.admit(bundle, candidates); why != "" {
		ch.Held[why] += len(candidates)
		return false
	}
	for _, c := range bundle {
		ch.chosen[c] = true
		ch.effects[effectOf(c)] = true
	}
	ch.Cases = append(ch.Cases, bundle...)
	return true
}

// admit spends a bundle's amounts, or says why it does not fit in the batch.
func (ch *chooser) admit(bundle, candidates []*preview.Case) string {
	if len(candidates) < len(bundle) {
		return "other items of its message are not selected"
	}
	for _, c := range bundle {
		for _, earlier := range c.WaitsOn() {
			if !ch.consider(earlier) {
				return "an earlier dossier of its aggregate is not in this batch, or is in the same message"
			}
		}
	}
	if len(ch.Cases)+len(bundle) > ch.limit {
		return "its message has more items than --limit leaves room for"
	}
	for _, c := range bundle {
		if !c.Flow.Local() && ch.effects[effectOf(c)] {
			return "another dossier of this batch has its reference"
		}
	}
	budget := maps.Clone(ch.budget)
	for _, c := range bundle {
		if why := ch.spend(c.Amount); why != "" {
			ch.budget = budget
			return why
		}
	}
	return ""
}

func effectOf(c *preview.Case) effectName {
	return effectName{c.Flow.ProviderName(), c.Account, c.Reference}
}

// spend stops a currency at the first dossier that does not fit, which keeps the order of urgency.
func (ch *chooser) spend(amount dossier.Money) string {
	if ch.budget == nil {
		return ""
	}
	left, bounded := ch.budget[amount.Currency]
	size := max(amount.Minor, -amount.Minor)
	switch {
	case !amount.Known || amount.Currency == "":
		return "its amount is not known, so --max-amount cannot bound it"
	case !bounded:
		return "no --max-amount is given for " + amount.Currency
	case size > left:
		ch.budget[amount.Currency] = -1
		return "it is past the --max-amount for " + amount.Currency
	}
	ch.budget[amount.Currency] -= size
	return ""
}
