package report

import (
	"slices"
	"time"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// This file decides what became of one dossier's money. What the provider holds counts before what a row or a person says.

// fate is what became of money that was at risk.
type fate int

const (
	chargedAlready fate = iota
	recovered
	refunded
	lost
	stillOpen
	// beyond is money that moved on top of what was due. It is no part of the money at risk.
	beyond
)

// share is the part of a dossier's money that had one fate. The shares of a dossier, beyond aside, add up to its amount.
type share struct {
	fate   fate
	how    string
	amount dossier.Money
}

// story is a dossier with its past.
type story struct {
	*preview.Case
	preview.Hindsight
	// takesOver means that the dossier stands for an earlier key of its order, which was given up.
	takesOver bool
}

// wrongAtProvider lists the verdicts that put money at risk although the application's rows look finished.
var wrongAtProvider = []dossier.Code{dossier.DuplicateEffect, dossier.AmountMismatch, dossier.StateConflict}

// wasAtRisk is false of the everyday payments, declines and refunds that --all also selects.
func wasAtRisk(c *preview.Case) bool {
	if c.IsOrphan() && c.Past().Last(dossier.RulingNotOurs) != nil {
		return false
	}
	return c.Open || c.History != nil || slices.Contains(wrongAtProvider, c.Verdict.Code)
}

func (s story) whole(f fate, how string) []share { return []share{{f, how, s.Amount}} }

func (s story) shares() []share {
	effects := slices.DeleteFunc(classify.Effects(&s.Dossier), func(e dossier.Effect) bool { return !e.HoldsMoney() })
	unsettled := func(e dossier.Effect) bool { return !e.WentThrough() }
	switch {
	case s.Open && s.Verdict.Code == dossier.EffectConfirmed:
		return s.whole(stillOpen, "went through, and reconcile has yet to record it")
	case s.Open || s.Unreachable() || s.Verdict.Waiting() || slices.Contains(wrongAtProvider, s.Verdict.Code):
		return s.whole(stillOpen, classify.Gist(s.Verdict.Code))
	case slices.ContainsFunc(effects, unsettled):
		return s.whole(stillOpen, "closed, but the provider is still processing it")
	case len(effects) > 0:
		return s.sharesOf(effects)
	}
	return s.sharesWithNoEffect()
}

// sharesWithNoEffect has only the rows and the decisions to go by.
func (s story) sharesWithNoEffect() []share {
	ruling := s.Ruling()
	done := s.State() == dossier.Succeeded || s.Verdict.Class == dossier.Converged
	switch {
	case ruling == dossier.RulingCompensated:
		return s.whole(refunded, "as a person said; no provider confirms it")
	case ruling == dossier.RulingReplace:
		return s.whole(stillOpen, "replaced by a key that this page does not cover")
	case s.Verdict.Evidence == dossier.Refused:
		return s.whole(lost, "declined or cancelled")
	case ruling == dossier.RulingAbandon && s.Verdict.Evidence == dossier.Absent:
		return s.whole(lost, "never happened, and a person gave it up")
	case ruling == dossier.RulingAbandon:
		return s.whole(lost, "a person gave it up, with no proof that it never happened")
	case done:
		return s.whole(s.fateOfSuccess(time.Time{}), "as the application or a person said; no provider confirms it")
	}
	return s.whole(lost, "the application gave it up")
}

// fateOfSuccess tells an effect that the outage only hid from one that came later. madeAt may be zero.
func (s story) fateOfSuccess(madeAt time.Time) fate {
	// A provider's dates are in whole seconds, and on its own clock.
	const slack = time.Minute
	bySend := !s.FirstSend.IsZero() && (madeAt.IsZero() || madeAt.After(s.FirstSend.Add(-slack)))
	// A person who finds an effect that the look-up missed shows that it was there all along.
	foundByHand := s.Past().Last(dossier.RulingProduced) != nil
	if bySend || s.takesOver || (s.WasMissing && !foundByHand) {
		return recovered
	}
	return chargedAlready
}

// sharesOf divides what was due into what the provider still holds, what went back, and what never came.
func (s story) sharesOf(effects []dossier.Effect) []share {
	due := s.Amount.Minor
	if !s.Amount.Known || due <= 0 {
		due = 1 // no sum shows it, but it still has a fate
	}
	var taken, returned int64
	how := "given back to the payer"
	for _, effect := range effects {
		amount := s.amountOf(effect, due)
		taken += amount
		if effect.Evidence == dossier.Reversed {
			back, words := s.reversalOf(effect, amount)
			returned += back
			how = words
		}
	}
	if returned == 0 && s.Ruling() == dossier.RulingCompensated {
		how = "as a person said; no provider confirms it"
		returned = taken
		if len(effects) > 1 && taken > due {
			returned = taken - due
		}
	}
	kept := min(taken-returned, due)
	givenBack := min(returned, due-kept)
	success := s.fateOfSuccess(effects[0].CreatedAt)

	var shares []share
	add := func(f fate, how string, minor int64) {
		if minor <= 0 {
			return
		}
		amount := s.Amount
		if amount.Minor > 0 {
			amount.Minor = minor
		}
		shares = append(shares, share{f, how, amount})
	}
	add(success, s.howItSucceeded(success), kept)
	add(refunded, how, givenBack)
	add(lost, "less went through than was due", due-kept-givenBack)
	add(beyond, "taken on top of what was due, and given back", returned-givenBack)
	add(beyond, "taken on top of what was due, and not given back", taken-returned-kept)
	return shares
}

func (s story) howItSucceeded(f fate) string {
	switch {
	case s.Ruling() == dossier.RulingAbandon:
		return "went through, although a person gave it up"
	case f == chargedAlready:
		return "went through in spite of the failure"
	case s.takesOver:
		return "went through under a new key"
	case !s.FirstSend.IsZero():
		return "went through after a replay"
	}
	return "went through later, with no replay"
}

// amountOf takes an effect to be for what was due, unless it gives an amount that can be compared with that.
func (s story) amountOf(effect dossier.Effect, due int64) int64 {
	if !s.Amount.Known || effect.Amount.Minor <= 0 || effect.Joint != nil || effect.Amount.OtherCurrency(s.Amount) {
		return due
	}
	return effect.Amount.Minor
}

// reversalOf says how much of an effect went back, and how.
func (s story) reversalOf(effect dossier.Effect, amount int64) (back int64, how string) {
	how = "given back to the payer"
	var parts []dossier.Money
	for _, reversal := range s.Reversals {
		if reversal.Of != effect.ID {
			continue
		}
		parts = append(parts, reversal.Amount)
		if reversal.Kind == dossier.Dispute {
			how = "disputed by the payer"
		}
	}
	sum := dossier.Sum(parts)
	switch {
	case len(parts) == 0:
		return amount, "refunded or disputed; counted whole, since the amount was not read"
	case !sum.Known || sum.OtherCurrency(s.Amount):
		return amount, how
	}
	return min(sum.Minor, amount), how
}
