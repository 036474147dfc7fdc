package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

var outageAt = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func euros(minor int64) dossier.Money {
	return dossier.Money{Minor: minor, Currency: "EUR", Known: true}
}

// closedWith is a closed dossier of 10.00 EUR, whose objects at the provider date from the outage.
func closedWith(effects ...dossier.Effect) story {
	c := &preview.Case{Flow: &preview.Flow{}, Verdict: dossier.Verdict{Class: dossier.Converged, Code: dossier.EffectConfirmed}}
	c.Amount = euros(1000)
	c.History = &dossier.History{}
	for i, effect := range effects {
		effect.ID = fmt.Sprint("pi_", i)
		effect.CreatedAt = outageAt
		c.Answer.Effects = append(c.Answer.Effects, effect)
	}
	return story{Case: c}
}

func TestWhatBecameOfTheMoney(t *testing.T) {
	paid := dossier.Effect{Evidence: dossier.Produced, Amount: euros(1000)}
	reversed := dossier.Effect{Evidence: dossier.Reversed, Amount: euros(1000)}
	decided := func(ruling dossier.Ruling) func(*story) {
		return func(s *story) { s.History.Decisions = []*dossier.Decision{{Ruling: ruling}} }
	}
	for _, c := range []struct {
		name   string
		story  story
		change func(*story)
		want   string
	}{
		{"a replay that the provider recognised by its key made nothing new", closedWith(paid),
			func(s *story) { s.FirstSend = outageAt.Add(time.Hour) }, "already 10.00"},
		{"the application's own retry", closedWith(paid), func(s *story) { s.WasMissing = true }, "recovered 10.00"},
		{"a person found what the look-up missed", closedWith(paid), func(s *story) {
			s.WasMissing = true
			decided(dossier.RulingProduced)(s)
		}, "already 10.00"},
		{"abandoned although it was charged", closedWith(paid), decided(dossier.RulingAbandon), "already 10.00"},
		{"abandoned although it was refunded", closedWith(reversed), decided(dossier.RulingAbandon), "refunded 10.00"},
		{"abandoned while it is processing", closedWith(dossier.Effect{Evidence: dossier.Pending}), decided(dossier.RulingAbandon), "open 10.00"},
		{"abandoned while it waits for the customer", closedWith(dossier.Effect{Evidence: dossier.Pending, Unfunded: true}),
			decided(dossier.RulingAbandon), "lost 10.00"},
		{"a refund that the provider does not show", closedWith(paid), decided(dossier.RulingCompensated), "refunded 10.00"},
		{"such a refund of a second charge", closedWith(paid, paid), decided(dossier.RulingCompensated), "already 10.00, besides 10.00"},
		{"a dispute with no amount, after a partial refund", closedWith(reversed), func(s *story) {
			s.Reversals = []dossier.Reversal{{Kind: dossier.Refund, Of: "pi_0", Amount: euros(100)}, {Kind: dossier.Dispute, Of: "pi_0"}}
		}, "refunded 10.00"},
		{"less went through", closedWith(dossier.Effect{Evidence: dossier.Produced, Amount: euros(750)}), func(*story) {}, "already 7.50, lost 2.50"},
		{"a double charge that looks fine in the rows", closedWith(paid, paid),
			func(s *story) { s.Verdict.Code = dossier.DuplicateEffect }, "open 10.00"},
		{"replaced by a key that has no dossier yet", closedWith(), decided(dossier.RulingReplace), "open 10.00"},
		{"an amount that is not mapped", closedWith(paid), func(s *story) { s.Amount = dossier.Money{} }, "already "},
	} {
		c.change(&c.story)
		var got []string
		for _, share := range c.story.shares() {
			words := strings.Fields(fateNames()[share.fate])
			got = append(got, words[len(words)-1]+" "+share.amount.Decimal())
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTheFatesAddUpToWhatWasAtRisk(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var effects []dossier.Effect
		var reversals []dossier.Reversal
		for i := range rapid.IntRange(0, 3).Draw(t, "effects") {
			evidence := rapid.SampledFrom([]dossier.Evidence{dossier.Produced, dossier.Reversed, dossier.Refused}).Draw(t, "evidence")
			effects = append(effects, dossier.Effect{Evidence: evidence, Amount: euros(rapid.Int64Range(0, 2000).Draw(t, "amount"))})
			reversals = append(reversals, dossier.Reversal{Of: fmt.Sprint("pi_", i), Amount: euros(rapid.Int64Range(0, 2000).Draw(t, "refund"))})
		}
		s := closedWith(effects...)
		s.Reversals = reversals
		var sum int64
		for _, share := range s.shares() {
			if share.fate != beyond {
				sum += share.amount.Minor
			}
		}
		if sum != s.Amount.Minor {
			t.Fatalf("%+v adds up to %d", s.shares(), sum)
		}
	})
}
