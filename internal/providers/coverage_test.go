package providers_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	. "github.com/reprise/reprise/internal/testkit/providertest"
)

// The tests in this file are about what is read for a dossier, alone or among others.

// crowd asks about so many dossiers, tried a second apart.
func crowd(count int, ago time.Duration) []providers.Question {
	questions := make([]providers.Question, count)
	for i := range questions {
		questions[i] = Tried(fmt.Sprint("CMD-", i), ago-time.Duration(i)*time.Second)
	}
	return questions
}

func codes(t *testing.T, p providers.Provider, questions []providers.Question) map[dossier.Code][]string {
	t.Helper()
	byCode := map[dossier.Code][]string{}
	for i, answer := range providers.Ask(t.Context(), p.Session(), questions...) {
		code := Judge(questions[i], answer, p.Info()).Code
		byCode[code] = append(byCode[code], questions[i].Reference)
	}
	return byCode
}

func TestPaidBeforeTheFirstTry(t *testing.T) {
	for name, c := range map[string]struct {
		tried, paid time.Duration
		others      int
	}{
		"the list reaches the account's start": {3 * day, 3*day + 20*time.Minute, 0},
		"the search finds it":                  {3 * day, 3*day + 20*time.Minute, 3000},
		"the search does not show it yet":      {20 * time.Minute, 50 * time.Minute, 3000},
	} {
		s := simulate(t, simulator.Options{})
		s.SetSearchLag(time.Hour)
		busy(s, c.others, 10*day)
		pay(s, "CMD-5", c.paid)
		for _, a := range []adapter{stripeAdapter, stripeAdapter.with("payment_intent", "charge")} {
			questions := crowd(200, c.tried)
			for _, asked := range [][]providers.Question{questions[5:6], questions[:60], questions} {
				got := codes(t, a.open(t, s.URL), asked)
				if fmt.Sprint(got[dossier.SharedReference]) != "[CMD-5]" || len(got[dossier.EffectAbsent]) != len(asked)-1 {
					t.Errorf("%s, among %d: %v", name, len(asked), got)
				}
			}
		}
	}
}

func TestAQuietAccountIsListedRatherThanSearched(t *testing.T) {
	s := simulate(t, simulator.Options{})
	requests := spend(t, s, stripeAdapter.open(t, s.URL).Session(), crowd(5000, 3*day), always(dossier.EffectAbsent))
	if requests > 6 {
		t.Errorf("%d requests, of which %d searches", requests, s.Requests().Searches)
	}
}

func TestAFailedSearchIsNoAbsence(t *testing.T) {
	s := simulate(t, simulator.Options{})
	busy(s, 3000, 10*day)
	pay(s, "CMD-5", 3*day+20*time.Minute)
	p := stripeAdapter.open(t, s.URL)
	questions := crowd(20, 3*day)
	for _, fault := range []simulator.ReadFault{{Status: 503}, {Status: 403}, {HTML: true}} {
		fault.Path = "/search"
		s.SetReads(fault)
		if got := codes(t, p, questions); len(got[dossier.ProviderUnreachable]) != len(questions) {
			t.Errorf("%+v: %v", fault, got)
		}
	}

	// The session tries again, and is not left without its search.
	session := p.Session()
	Expect(t, session, questions[5], dossier.ProviderUnreachable)
	s.SetReads(simulator.ReadFault{})
	Expect(t, session, questions[5], dossier.SharedReference)
}

func TestOnlyASearchThatIsNotOfferedIsDoneWithout(t *testing.T) {
	s := simulate(t, simulator.Options{})
	busy(s, 3000, 10*day)
	pay(s, "CMD-5", 3*day+20*time.Minute)
	pay(s, "CMD-6", day)
	questions := crowd(10, 3*day)

	objectsToOne := front(t, s, func(w http.ResponseWriter, r *http.Request) bool {
		return strings.Contains(r.URL.Query().Get("query"), "CMD-3") && answering("/search", 400, "{}")(w, r)
	})
	got := codes(t, stripeAdapter.open(t, objectsToOne), questions)
	if fmt.Sprint(got[dossier.ProviderUnreachable], got[dossier.SharedReference]) != "[CMD-3] [CMD-5]" {
		t.Errorf("with one reference turned down: %v", got)
	}

	s.SetReads(simulator.ReadFault{Path: "/search", Status: 400})
	got = codes(t, stripeAdapter.open(t, s.URL), questions)
	if fmt.Sprint(got[dossier.EffectConfirmed]) != "[CMD-6]" || len(got[dossier.EffectAbsent]) != 9 {
		t.Errorf("with no search: %v", got)
	}
}

func TestAMessageWithNoIntention(t *testing.T) {
	s := simulate(t, simulator.Options{})
	busy(s, 30_000, 30*day)
	pay(s, "paid", 20*day)
	guessed := func(reference string) providers.Question {
		q := Tried(reference, day)
		q.FirstShown = q.LastTry
		q.FirstTry = q.LastTry.Add(-30 * day)
		return q
	}
	questions := []providers.Question{guessed("paid"), guessed("never")}
	want := func(i int) dossier.Code { return []dossier.Code{dossier.EffectConfirmed, dossier.EffectAbsent}[i] }
	if requests := spend(t, s, stripeAdapter.open(t, s.URL).Session(), questions, want); requests > 6 {
		t.Errorf("%d requests, where 300 would list all of the lookback", requests)
	}
	// With no search, only a list can cover it.
	spend(t, s, mollieAdapter.open(t, s.URL).Session(), questions, want)
}

func TestOnlyThatKeepsNothingProvesNothing(t *testing.T) {
	s := simulate(t, simulator.Options{})
	s.Seed(simulator.Object{Reference: "A", Amount: 4990, Created: time.Now().Add(-day), Metadata: map[string]string{"site": "shop"}})
	for _, a := range []adapter{stripeAdapter, mollieAdapter} {
		misspelt := a.with("rate:", "only: {metadata.site: shpo}, rate:").open(t, s.URL)
		expectWhy(t, misspelt, Tried("A", day), dossier.Unverifiable, `"only"`)
		expectWhy(t, misspelt, Tried("B", time.Hour), dossier.Unverifiable, `"only"`)
	}
}

// untagged seeds a payment that does not show its reference, and returns the question about it.
func untagged(s *simulator.Simulator, o simulator.Object) (providers.Question, string) {
	q := Tried("A", 3*day)
	o.Amount = Amount.Minor
	o.Created = q.FirstTry
	o.Untagged = o.Tag == ""
	return q, s.Seed(o)
}

func TestAnotherCustomersPaymentIsNoLookAlike(t *testing.T) {
	s := simulate(t, simulator.Options{})
	q, _ := untagged(s, simulator.Object{Customer: "cus_b"})
	for _, a := range []adapter{stripeAdapter, stripeAdapter.with("payment_intent", "charge"), mollieAdapter} {
		for customer, want := range map[string]dossier.Code{
			"cus_a": dossier.EffectAbsent, "cus_b": dossier.LookAlikeFound, "42": dossier.LookAlikeFound,
		} {
			q.Customer = customer
			Expect(t, a.open(t, s.URL).Session(), q, want)
		}
	}
}

func TestARefundMadeByHand(t *testing.T) {
	s := simulate(t, simulator.Options{})
	s.Seed(simulator.Object{Kind: simulator.Refund, Reference: "earlier", Amount: 1, Created: time.Now().Add(-9 * day)})
	payment := pay(s, "order", 10*day)
	s.Refund(payment, Amount.Minor)
	q := Tried("A", 3*day)
	for parent, want := range map[string]dossier.Code{
		"": dossier.LookAlikeFound, payment: dossier.LookAlikeFound, "ch_" + payment[3:]: dossier.LookAlikeFound,
		"pi_other": dossier.EffectAbsent, "ch_other": dossier.EffectAbsent,
	} {
		q.Parent = parent
		Expect(t, stripeAdapter.with("payment_intent", "refund").open(t, s.URL).Session(), q, want)
	}
}

func TestTheKeyOfACreationEvent(t *testing.T) {
	for _, tag := range []string{"", "Order A"} {
		s := simulate(t, simulator.Options{})
		q, id := untagged(s, simulator.Object{Key: "key-1", Tag: tag})
		p := stripeAdapter.open(t, s.URL)
		Expect(t, p.Session(), q, dossier.LookAlikeFound)
		if events := s.Requests().Events; events != 0 {
			t.Errorf("%d lists of events, for a flow that sends no key", events)
		}
		q.Key = "key-2"
		Expect(t, p.Session(), q, dossier.LookAlikeFound)

		q.Key = "key-1"
		if got := Expect(t, p.Session(), q, dossier.EffectConfirmed); got.Effects[0].ID != id || len(got.LookAlikes) != 0 {
			t.Errorf("got %+v, want %s alone", got, id)
		}
		stored := q
		stored.ExternalID = id
		Expect(t, p.Session(), stored, dossier.EffectConfirmed)

		s.SetReads(simulator.ReadFault{Path: "/events", Status: 403})
		Expect(t, p.Session(), q, dossier.LookAlikeFound)
	}
}

func TestAnUntaggedRefusalThatIsPaidLater(t *testing.T) {
	s := simulate(t, simulator.Options{})
	q, id := untagged(s, simulator.Object{Status: simulator.Declined})
	session := stripeAdapter.open(t, s.URL).Session()
	Expect(t, session, q, dossier.EffectAbsent)
	s.SetStatus(id, simulator.Paid)
	Expect(t, session, q, dossier.LookAlikeFound)
}

func TestTheDatabasesClockIsBehind(t *testing.T) {
	const behind = 40 * time.Minute
	s := simulate(t, simulator.Options{})
	s.SetSearchLag(30 * day)
	pay(s, "A", day)
	q := Tried("A", day+behind)
	answers := stripeAdapter.open(t, s.URL).Session().LookUp(t.Context(), providers.Questions{
		Count: 1, At: func(int) providers.Question { return q }, DatabaseSkew: -behind,
	})
	if got := Judge(q, answers(0), providers.Info{}); got.Code != dossier.EffectConfirmed {
		t.Errorf("it is %s (%s)", got.Code, got.Why)
	}
}

// The 30 seconds within which an answer may be acted on must not start later than the provider read it.
func TestAnAnswerIsDatedByItsOldestRequest(t *testing.T) {
	s := simulate(t, simulator.Options{})
	for _, a := range []adapter{stripeAdapter, mollieAdapter} {
		session := a.open(t, s.URL).Session()
		q := Tried("A", 3*day)
		Expect(t, session, q, dossier.EffectAbsent)
		received := make(chan time.Time, 10)
		s.Watch(func(*http.Request) { received <- time.Now() })
		asked := time.Now()
		at := Expect(t, session, q, dossier.EffectAbsent).Coverage.At
		s.Watch(nil)
		if len(received) != 1 || at.Before(asked) || at.After(<-received) {
			t.Errorf("%s: the answer is dated %s after it was asked for", a.name, at.Sub(asked))
		}
	}
}
