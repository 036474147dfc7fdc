package classify

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// part is a produced object for some of the 40.00 EUR that are due.
func part(id string, minor int64) edit {
	return func(s *scene) {
		effect(id, dossier.Produced)(s)
		lastObject(func(e *dossier.Effect) { e.Amount = euros(minor) })(s)
	}
}

func lastObject(change func(*dossier.Effect)) edit {
	return func(s *scene) { change(&s.Answer.Effects[len(s.Answer.Effects)-1]) }
}

func madeAgo(age time.Duration) edit {
	return lastObject(func(e *dossier.Effect) { e.CreatedAt = now.Add(-age) })
}

func unusedIntent(id string) edit {
	return func(s *scene) {
		effect(id, dossier.Pending)(s)
		lastObject(func(e *dossier.Effect) { e.Unfunded = true })(s)
	}
}

// otherKey adds a key with the same reference and amount, which was tried two hours ago.
func otherKey(state dossier.State, externalID string) edit {
	return func(s *scene) {
		if s.Siblings == nil {
			s.Siblings = &dossier.Siblings{}
		}
		tried := now.Add(-2 * time.Hour)
		s.SharedWith = "pay-2"
		s.Siblings.Keys = append(s.Siblings.Keys, dossier.Sibling{
			ID: dossier.ID{Flow: "payments", Key: "pay-2"}, State: state, ExternalID: externalID, Amount: euros(4000),
			Tries: dossier.Period{From: tried, To: tried.Add(5 * time.Minute)},
		})
	}
}

func alsoFor(due dossier.Money) edit {
	return lastObject(func(e *dossier.Effect) { e.Joint = &dossier.Joint{References: []string{"CMD-2"}, Due: due} })
}

func manyPerReference(s *scene) { s.Siblings.Many = true }

func TestSeveralObjectsUnderOneReference(t *testing.T) {
	giftCard := part("gift", 1000)
	card := part("card", 3000)
	is := func(evidence dossier.Evidence) edit {
		return lastObject(func(e *dossier.Effect) { e.Evidence = evidence })
	}
	checkCodes(t, []verdictCase{
		{"paid, beside an unused intent", []edit{unusedIntent("pi_0"), paid}, dossier.EffectConfirmed},
		{"two unused intents", []edit{unusedIntent("pi_0"), unusedIntent("pi_1")}, dossier.ProviderPending},
		{"parts that add up", []edit{giftCard, card}, dossier.EffectConfirmed},
		{"a part is still processing", []edit{giftCard, card, is(dossier.Pending)}, dossier.ProviderPending},
		{"a part was refunded", []edit{giftCard, card, is(dossier.Reversed)}, dossier.EffectReversed},
		{"a part is not understood", []edit{giftCard, card, is("odd")}, dossier.ProviderUnreachable},
		{"a part is from before the first try", []edit{giftCard, card, madeAgo(40 * time.Hour)}, dossier.SharedReference},
		{"a part is another key's", []edit{giftCard, card, otherKey(dossier.Succeeded, "card")}, dossier.SharedReference},
		{"parts that fall short", []edit{giftCard, part("card", 2999)}, dossier.AmountMismatch},
		{"parts that hold too much", []edit{giftCard, part("card", 3001)}, dossier.DuplicateEffect},
		{"parts in two currencies", []edit{giftCard, card, lastObject(func(e *dossier.Effect) { e.Amount.Currency = "USD" })}, dossier.DuplicateEffect},
		{"a part of unknown amount", []edit{giftCard, card, lastObject(func(e *dossier.Effect) { e.Amount = dossier.Money{} })}, dossier.DuplicateEffect},
		{"nothing says what was due", []edit{giftCard, card, func(s *scene) { s.Amount = dossier.Money{} }}, dossier.DuplicateEffect},
	})
	if why := stage(unusedIntent("pi_0"), paid).verdict().Why; !strings.Contains(why, "Cancel pi_0") {
		t.Errorf("the unused intent is not named: %s", why)
	}
}

func TestSeveralKeysUnderOneReference(t *testing.T) {
	deposit := otherKey(dossier.Succeeded, "pi_1")
	undated := otherKey(dossier.Succeeded, "")
	second := effect("pi_2", dossier.Produced)
	final := state(dossier.FailedFinal)
	replaced := decided(dossier.RulingReplace)
	checkCodes(t, []verdictCase{
		{"a second key for a paid order", []edit{paid, deposit}, dossier.SharedReference},
		{"the balance was not paid", []edit{paid, deposit, manyPerReference}, dossier.EffectAbsent},
		{"the balance was paid", []edit{paid, second, deposit, manyPerReference}, dossier.EffectConfirmed},
		{"the balance was paid twice", []edit{paid, second, effect("pi_3", dossier.Produced), deposit, manyPerReference}, dossier.DuplicateEffect},
		{"two instalments, neither paid", []edit{otherKey(dossier.Unknown, ""), manyPerReference}, dossier.EffectAbsent},
		{"two instalments, one paid", []edit{paid, otherKey(dossier.Unknown, ""), manyPerReference}, dossier.SharedReference},
		{"two instalments, both paid", []edit{paid, second, undated, manyPerReference}, dossier.SharedReference},

		{"a second card", []edit{final, refused, paid, deposit}, dossier.ProviderRefused},
		{"a second card, and the first went through", []edit{final, paid, second, deposit}, dossier.SharedReference},
		{"the new key has paid", []edit{noMessage, replaced, paid, deposit}, dossier.ClosedByDecision},
		{"it has paid, and stores no id", []edit{noMessage, replaced, paid, madeAgo(2 * time.Hour), undated}, dossier.ClosedByDecision},
		{"the old key's charge came outside its tries", []edit{noMessage, replaced, paid, undated}, dossier.SharedReference},
		{"both charges came during its tries", []edit{
			noMessage, replaced, paid, madeAgo(2 * time.Hour), second, madeAgo(2 * time.Hour), undated,
		}, dossier.DuplicateEffect},

		{"one label for two orders", []edit{part("pi_1", 5000), alsoFor(euros(1000))}, dossier.EffectConfirmed},
		{"one label, for the amount of one", []edit{paid, alsoFor(euros(4000))}, dossier.AmountMismatch},
		{"one label, and the other's amount is not known", []edit{paid, alsoFor(dossier.Money{})}, dossier.AmountMismatch},
		{"one object for both", []edit{part("pi_1", 8000), otherKey(dossier.Unknown, "")}, dossier.EffectConfirmed},
		{"one object that falls short of both", []edit{part("pi_1", 7999), otherKey(dossier.Unknown, "")}, dossier.SharedReference},
	})
}

func TestARowThatAppearsDuringAReplay(t *testing.T) {
	sent := func(age time.Duration) edit {
		return func(s *scene) {
			s.History.Sends = []dossier.Period{{From: now.Add(-age), To: now.Add(time.Second - age)}}
		}
	}
	during := sent(2 * time.Hour)
	newRow := otherKey(dossier.Succeeded, "pi_1")
	checkCodes(t, []verdictCase{
		{"is the replay's success", []edit{during, paid, newRow}, dossier.Superseded},
		{"not if it came later", []edit{sent(3 * time.Hour), paid, newRow}, dossier.SharedReference},
		{"not while our message waits", []edit{during, paid, newRow, func(s *scene) { s.Live = s.Failed }}, dossier.InFlight},
		{"not if our message failed again", []edit{during, paid, newRow, failsAgain}, dossier.SharedReference},
		{"not if it has not succeeded", []edit{during, paid, otherKey(dossier.Unknown, "pi_1")}, dossier.SharedReference},
		{"not for another amount", []edit{during, part("pi_1", 100), newRow}, dossier.SharedReference},
		{"not where it may be the next instalment", []edit{during, paid, newRow, manyPerReference}, dossier.SharedReference},
	})
}
