package providers_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// summary spells an answer: the evidence and amount of each effect, then whatever else it says.
func summary(answer dossier.Answer) string {
	var parts []string
	for _, effect := range answer.Effects {
		part := string(effect.Evidence) + " " + effect.Amount.Decimal()
		if effect.Final {
			part += " final"
		}
		parts = append(parts, part)
	}
	for range answer.LookAlikes {
		parts = append(parts, "look-alike")
	}
	switch {
	case !answer.Reached():
		parts = append(parts, "failure")
	case answer.Coverage.Gap != "":
		parts = append(parts, "gap")
	case answer.UnknownID:
		parts = append(parts, "unknown id")
	case len(parts) == 0:
		parts = append(parts, "absent")
	}
	return strings.Join(parts, ", ")
}

func withAction(action providers.Action) adapter {
	return stripeAdapter.with("object: payment_intent", "action: "+string(action))
}

func TestActionsOnAPaymentIntentThatExists(t *testing.T) {
	type objects = []simulator.Object
	var (
		paid        = simulator.Object{}
		authorised  = simulator.Object{Status: simulator.Authorized}
		unconfirmed = simulator.Object{Status: simulator.Unconfirmed}
		cancelled   = simulator.Object{Status: simulator.Canceled}
		processing  = simulator.Object{Status: simulator.Pending}
		declined    = simulator.Object{Status: simulator.Declined}
	)
	const storesFirst, storesNone = true, false
	for name, c := range map[string]struct {
		action  providers.Action
		objects objects
		stored  bool
		want    string
	}{
		"captured":                 {providers.Capture, objects{paid}, storesFirst, "produced 49.90"},
		"captured, by reference":   {providers.Capture, objects{paid}, storesNone, "produced 49.90"},
		"not captured":             {providers.Capture, objects{authorised}, storesFirst, "absent"},
		"not captured, by its tag": {providers.Capture, objects{authorised}, storesNone, "absent"},
		"not captured, untagged": {providers.Capture, objects{{Status: simulator.Authorized, Untagged: true}},
			storesFirst, "absent"},
		"captured in part": {providers.Capture, objects{{Captured: 3000}}, storesFirst, "produced 30.00"},
		"the rest was released": {providers.Capture, objects{{Amount: 6000, Captured: 4990, Refunded: 1010}},
			storesFirst, "produced 49.90"},
		"captured, then refunded": {providers.Capture, objects{{Refunded: 1010}}, storesFirst, "reversed 49.90"},
		"a larger authorisation": {providers.Capture, objects{{Status: simulator.Authorized, Amount: 6000}},
			storesFirst, "absent"},
		"a smaller authorisation": {providers.Capture, objects{{Status: simulator.Authorized, Amount: 100}},
			storesFirst, "gap"},
		"another currency": {providers.Capture, objects{{Status: simulator.Authorized, Currency: "usd"}},
			storesFirst, "gap"},
		"lapsed":                 {providers.Capture, objects{cancelled}, storesFirst, "refused 49.90 final"},
		"lapsed, and paid again": {providers.Capture, objects{cancelled, paid}, storesFirst, "gap"},
		"no object":              {providers.Capture, nil, storesNone, "gap"},
		"several, and no id":     {providers.Capture, objects{authorised, cancelled}, storesNone, "gap"},
		"a dead one beside it": {providers.Capture, objects{authorised, cancelled, unconfirmed}, storesFirst,
			"absent"},
		"paid another way": {providers.Capture, objects{authorised, paid}, storesFirst, "gap"},
		"authorised twice": {providers.Capture, objects{authorised, authorised}, storesFirst, "gap"},
		"captured twice": {providers.Capture, objects{paid, paid}, storesFirst,
			"produced 49.90, produced 49.90"},
		"another order's": {providers.Capture, objects{{Status: simulator.Authorized, Tag: "B"}}, storesFirst,
			"gap"},
		"never authorised":          {providers.Capture, objects{unconfirmed}, storesFirst, "pending 49.90"},
		"the capture is on its way": {providers.Capture, objects{processing}, storesFirst, "pending 49.90"},

		"confirmed and paid":       {providers.Confirm, objects{paid}, storesFirst, "produced 49.90"},
		"confirmed and authorised": {providers.Confirm, objects{authorised}, storesFirst, "produced 49.90"},
		"not confirmed":            {providers.Confirm, objects{unconfirmed}, storesFirst, "absent"},
		"not confirmed, but paid":  {providers.Confirm, objects{unconfirmed, paid}, storesFirst, "gap"},
		"to confirm, for more": {providers.Confirm, objects{{Status: simulator.Unconfirmed, Amount: 6000}},
			storesFirst, "gap"},
		"declined": {providers.Confirm, objects{declined}, storesFirst, "refused 49.90"},

		"cancelled":             {providers.Cancel, objects{cancelled}, storesFirst, "produced 49.90"},
		"not cancelled":         {providers.Cancel, objects{authorised, paid}, storesFirst, "absent"},
		"declined, still alive": {providers.Cancel, objects{declined}, storesFirst, "absent"},
		"too late to cancel":    {providers.Cancel, objects{paid}, storesFirst, "refused 49.90"},
		"cannot be told yet":    {providers.Cancel, objects{processing}, storesFirst, "pending 49.90"},
	} {
		s := simulate(t, simulator.Options{})
		tried := time.Now().Add(-day)
		q := providers.Question{Reference: "A", FirstTry: tried, LastTry: tried, Amount: euros(4990)}
		for i, o := range c.objects {
			o.Reference = "A"
			o.Amount = cmp.Or(o.Amount, 4990)
			o.Created = time.Now().Add(-5 * day)
			if id := s.Seed(o); i == 0 && c.stored {
				q.ExternalID = id
			}
		}
		answer := providers.Ask(t.Context(), withAction(c.action).open(t, s.URL).Session(), q)[0]
		if got := summary(answer); got != c.want {
			t.Errorf("%s, %s: %s, want %s (%+v)", c.action, name, got, c.want, answer.Coverage)
		}
	}
}

func euros(cents int64) dossier.Money {
	return dossier.Money{Minor: cents, Currency: "EUR", Known: true}
}

func TestACaptureHasADeadlineUntilItIsMade(t *testing.T) {
	s := simulate(t, simulator.Options{})
	expires := time.Now().Add(3 * time.Hour).Truncate(time.Second)
	// Older than any list that the question itself asks for, so that only a search finds it.
	id := s.Seed(simulator.Object{
		Reference: "A", Amount: 4990, Status: simulator.Authorized, Created: time.Now().Add(-60 * day), Expires: expires,
	})
	session := withAction(providers.Capture).open(t, s.URL).Session()
	q := providers.Question{Reference: "A", FirstTry: time.Now().Add(-day), LastTry: time.Now().Add(-day)}
	if answer := providers.Ask(t.Context(), session, q)[0]; summary(answer) != "absent" ||
		!answer.Deadline().Equal(expires) {
		t.Errorf("before the capture: %s, by %s", summary(answer), answer.Deadline())
	}
	s.SetStatus(id, simulator.Paid)
	if answer := providers.Ask(t.Context(), session, q)[0]; summary(answer) != "produced 49.90" ||
		!answer.Deadline().IsZero() {
		t.Errorf("after the capture: %s, by %s", summary(answer), answer.Deadline())
	}
	s.SetReads(simulator.ReadFault{Status: 403})
	if got := summary(providers.Ask(t.Context(), session, q)[0]); got != "failure" {
		t.Errorf("with the provider away: %s", got)
	}
}
