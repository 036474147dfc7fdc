package classify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
)

// This file weighs the objects that one reference has at the provider.

// Effects lists the dossier's own objects that are not refused. Beside one that holds money, those that wait for a
// customer or for the application are left out too: they are no second payment.
func Effects(d *dossier.Dossier) []dossier.Effect {
	own := slices.Clone(d.OwnEffects())
	if slices.ContainsFunc(own, dossier.Effect.HoldsMoney) {
		return slices.DeleteFunc(own, func(e dossier.Effect) bool { return !e.HoldsMoney() })
	}
	return slices.DeleteFunc(own, func(e dossier.Effect) bool { return e.Evidence == dossier.Refused })
}

// Duplicated reports whether several objects hold more than was due, or an amount that cannot be told.
func Duplicated(d *dossier.Dossier) bool { return duplicated(d, Effects(d)) }

func duplicated(d *dossier.Dossier, effects []dossier.Effect) bool {
	if len(effects) < 2 || !effects[0].HoldsMoney() || mayBeSiblings(d, effects) {
		return false
	}
	sum := held(effects)
	return !sum.Known || !d.Amount.Known || sum.OtherCurrency(d.Amount) || sum.Minor > d.Amount.Minor
}

// held adds up the effects' amounts.
func held(effects []dossier.Effect) dossier.Money {
	amounts := make([]dossier.Money, len(effects))
	for i, effect := range effects {
		amounts[i] = effect.Amount
	}
	return dossier.Sum(amounts)
}

// mayBeSiblings reports whether, in a flow of many effects per reference, one of these may be a sibling's that has
// not stored its id.
func mayBeSiblings(d *dossier.Dossier, effects []dossier.Effect) bool {
	return d.OneOfMany() && rivalFor(d, effects) != ""
}

// rivalFor names a sibling that stores no id, if some effect is not the one that this dossier stores either.
func rivalFor(d *dossier.Dossier, effects []dossier.Effect) string {
	if !slices.ContainsFunc(effects, func(e dossier.Effect) bool { return !d.Stores(e) }) {
		return ""
	}
	for sibling := range d.OtherKeys {
		if sibling.ExternalID == "" {
			return sibling.Name()
		}
	}
	return ""
}

func idsOf(effects []dossier.Effect) string {
	ids := make([]string, len(effects))
	for i, effect := range effects {
		ids[i] = effect.ID
	}
	return strings.Join(ids, ", ")
}

func duplicateEffect(f *facts) string {
	if !duplicated(f.Dossier, f.effects) {
		return ""
	}
	return fmt.Sprintf("The provider holds %d effects for this reference: %s.", len(f.effects), idsOf(f.effects))
}

// overtaken is true of a dossier that has nothing left to do, although it has not succeeded itself.
func overtaken(f *facts) string {
	if !f.policy.Local {
		return succeededUnderNewKey(f)
	}
	if f.done() || partlyHandled(f) != "" {
		return "" // later rows say more
	}
	return superseded(f)
}

// succeededUnderNewKey recognises a replay that the application carried out under a key and a row of its own making.
func succeededUnderNewKey(f *facts) string {
	sibling, made := f.MadeByReplay()
	if !made || f.OneOfMany() || f.evidence != dossier.Produced || len(f.effects) != 1 || f.State() == dossier.Succeeded {
		return ""
	}
	effect := f.effects[0]
	lastSend := f.past.Sends[len(f.past.Sends)-1]
	// A message that failed again may have work left, and the new row may then be the customer's own retry.
	failedAgain := slices.ContainsFunc(f.Failed, func(m *dossier.Message) bool { return m.FailedAt.After(lastSend.From) })
	if failedAgain || !sibling.Accounts(effect) || effect.Amount.Differs(f.Amount) {
		return ""
	}
	return "Its replay succeeded under the new key " + sibling.Name() + ", with effect " + effect.ID + "."
}

func sharedReference(f *facts) string {
	if f.policy.Local || f.overruled() {
		return ""
	}
	if key := f.sharedWith(); key != "" {
		return "Key " + key + " has the same reference, so an effect could be either's."
	}
	for _, effect := range f.effects {
		if predates(effect, f.Dossier, predateSlack) && !f.vouchedFor(effect) {
			return "Effect " + effect.ID + " is older than the first try, so something else asked for it."
		}
	}
	return ""
}

// sharedWith names a key whose effect could be taken for this dossier's, or the other way round.
func (f *facts) sharedWith() string {
	switch {
	case f.State() == dossier.FailedFinal && len(f.effects) == 0:
		return "" // it has given up, and the other key is the next try: a second card, say
	case f.paysForAll():
		return ""
	case !f.OneOfMany():
		return f.SharedWith
	}
	if sibling, made := f.MadeByReplay(); made && len(f.effects) == 0 {
		return sibling.Name() // the next instalment, or this one under a new key
	}
	return rivalFor(f.Dossier, f.effects)
}

// paysForAll reports whether one object is the effect of several dossiers, whose amounts add up to it: this one, the
// other keys of its reference, and those of any other reference that the object names.
func (f *facts) paysForAll() bool {
	if len(f.effects) != 1 || (f.Siblings == nil && f.effects[0].Joint == nil) {
		return false
	}
	effect := f.effects[0]
	shares := []dossier.Money{f.Amount}
	if effect.Joint != nil {
		shares = append(shares, effect.Joint.Due)
	}
	for sibling := range f.OtherKeys {
		if sibling.ExternalID != "" && sibling.ExternalID != effect.ID {
			return false
		}
		shares = append(shares, sibling.Amount)
	}
	due := dossier.Sum(shares)
	return len(shares) > 1 && due.Known && effect.Amount.Known && !effect.Amount.Differs(due)
}

func amountMismatch(f *facts) string {
	if len(f.effects) == 0 || f.overruled() || f.paysForAll() {
		return ""
	}
	for _, effect := range f.effects {
		if effect.Joint != nil {
			return fmt.Sprintf("Effect %s also names %s, and their amounts are not known to add up to it.",
				effect.ID, strings.Join(effect.Joint.References, ", "))
		}
	}
	first := f.effects[0]
	if len(f.effects) == 1 || !first.HoldsMoney() {
		if !first.Amount.Differs(f.Amount) {
			return ""
		}
		return fmt.Sprintf("Effect %s is for %s, not the expected %s.", first.ID, first.Amount, f.Amount)
	}
	sum := held(f.effects)
	if !sum.Differs(f.Amount) {
		return ""
	}
	return fmt.Sprintf("Effects %s add up to %s, short of the expected %s.", idsOf(f.effects), sum, f.Amount)
}

// confirmation says how the provider's objects make up the effect.
func (f *facts) confirmation() string {
	why := "The provider confirms the effect."
	switch {
	case f.overruled():
		why = f.said.produced.Author + " checked that effect " + f.said.produced.ExternalID + " counts as this dossier's."
	case len(f.effects) > 1:
		why = fmt.Sprintf("The provider confirms the effect, in %d parts that add up: %s.", len(f.effects), idsOf(f.effects))
	case f.paysForAll():
		why = "The provider confirms the effect, which pays for several dossiers whose amounts add up to it."
	}
	unused := slices.DeleteFunc(slices.Clone(f.OwnEffects()), func(e dossier.Effect) bool {
		return !e.Unfunded || e.Evidence == dossier.Refused
	})
	if len(unused) > 0 {
		why += " Cancel " + idsOf(unused) + " at the provider: nothing was paid there, and something still could be."
	}
	return why
}
