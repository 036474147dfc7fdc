package providertest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// RunListing tries a provider that sees all of a period's objects, and so those that lack the exact reference.
func RunListing(t *testing.T, start func(*testing.T) World) {
	runEach(t, start, map[string]func(*testing.T, World){
		"no reference":         testNoReference,
		"nearly the reference": testNearReference,
		"accounted for":        testAccountedFor,
		"disowned":             testDisowned,
		"a busy mixed account": testBusyMixedAccount,
	})
}

// RunShared tries a provider whose "only" keeps the payments whose Site is OurSite.
func RunShared(t *testing.T, start func(*testing.T) World) {
	runEach(t, start, map[string]func(*testing.T, World){"two shops": testTwoShops})
}

// OurSite is the Site of the payments that are the application's, in an account that it shares.
const OurSite = "https://shop.example"

const threeDays = 72 * time.Hour

// expectLookAlikes checks that a dossier is held back by exactly these objects.
func expectLookAlikes(t *testing.T, w World, q providers.Question, ids ...string) {
	t.Helper()
	var got []string
	for _, found := range Expect(t, w.Provider.Session(), q, dossier.LookAlikeFound).LookAlikes {
		got = append(got, found.ID)
	}
	if !reflect.DeepEqual(got, ids) {
		t.Errorf("the look-alikes of %q are %v, want %v", q.Reference, got, ids)
	}
}

// Some plugins write the order to a payment only after it has succeeded, so the one whose reply was lost has none.
func testNoReference(t *testing.T, w World) {
	w.add("fine", dossier.Produced, 48*time.Hour)
	lost := Tried("lost", threeDays)
	id := w.Add(Payment{Evidence: dossier.Produced, Created: lost.FirstTry})
	w.Add(Payment{Evidence: dossier.Refused, Created: lost.FirstTry})
	w.Add(Payment{Evidence: dossier.Produced, Created: lost.FirstTry, Minor: 1250})
	expectLookAlikes(t, w, lost, id)
	Expect(t, w.Provider.Session(), Tried("a week ago", 7*24*time.Hour), dossier.EffectAbsent)

	lost.ExternalID = id
	Expect(t, w.Provider.Session(), lost, dossier.EffectConfirmed)
}

func testNearReference(t *testing.T, w World) {
	for reference, tag := range map[string]string{"WEB-1042": "1042", "2057": "Order 2057", "PAY-00005": "pay 5"} {
		q := Tried(reference, threeDays)
		expectLookAlikes(t, w, q, w.Add(Payment{Reference: tag, Evidence: dossier.Produced, Created: q.FirstTry}))
	}
	w.Add(Payment{Reference: "77", Evidence: dossier.Produced, Created: time.Now().Add(-threeDays), Minor: 1250})
	Expect(t, w.Provider.Session(), Tried("WEB-77", threeDays), dossier.EffectAbsent)
}

func testAccountedFor(t *testing.T, w World) {
	w.add("fine", dossier.Produced, 48*time.Hour)
	q := Tried("A", threeDays)
	id := w.Add(Payment{Evidence: dossier.Produced, Created: q.FirstTry})
	session := w.Provider.Session()
	for _, c := range []struct {
		owners map[string]providers.Owner
		err    error
		want   dossier.Code
	}{
		{want: dossier.LookAlikeFound},
		{err: context.DeadlineExceeded, want: dossier.ProviderUnreachable},
		{owners: map[string]providers.Owner{id: {}}, want: dossier.EffectAbsent},
	} {
		answers := session.LookUp(t.Context(), providers.Questions{
			Count: 1,
			At:    func(int) providers.Question { return q },
			Owners: func(context.Context, string, []*dossier.Effect) (map[string]providers.Owner, error) {
				return c.owners, c.err
			},
		})
		if got := Judge(q, answers(0), w.Provider.Info()); got.Code != c.want {
			t.Errorf("with %v and %v it is %s (%s), want %s", c.owners, c.err, got.Code, got.Why, c.want)
		}
	}
}

// Once its effect is disowned, a dossier is looked at as if it never had one.
func testDisowned(t *testing.T, w World) {
	q := Tried("A", threeDays)
	exact := w.Add(Payment{Reference: "A", Evidence: dossier.Produced, Created: q.FirstTry})
	untagged := w.Add(Payment{Evidence: dossier.Produced, Created: q.FirstTry})
	Expect(t, w.Provider.Session(), q, dossier.EffectConfirmed)
	q.Disowned = []string{exact}
	expectLookAlikes(t, w, q, untagged)
	q.Disowned = []string{exact, untagged}
	Expect(t, w.Provider.Session(), q, dossier.EffectAbsent)
}

// Among other people's payments, a fifth of them untagged, safe work finishes. And each dossier gets the verdict
// that it would get alone.
func testBusyMixedAccount(t *testing.T, w World) {
	random := rand.New(rand.NewPCG(1, 1))
	price := func() int64 { return 500 + random.Int64N(10_000) }
	for i := range 1000 {
		ago := threeDays - time.Hour + time.Duration(random.Int64N(int64(2*time.Hour)))
		payment := Payment{Evidence: dossier.Produced, Created: time.Now().Add(-ago), Minor: price()}
		if i%5 != 0 {
			payment.Reference = fmt.Sprint("CMD-", 10_000+i)
		}
		w.Add(payment)
	}
	var questions []providers.Question
	for i := range 200 {
		q := Tried(fmt.Sprint("CMD-", 1000+i), threeDays+time.Duration(i)*5*time.Second)
		q.Amount.Minor = price()
		questions = append(questions, q)
	}
	// These are in the crowd's list, and beyond the time that is the dossier's own.
	older := Tried("older", 5*24*time.Hour)
	paid := Payment{Reference: "Order CMD-1000", Evidence: dossier.Produced, Created: older.FirstTry}
	paid.Minor = questions[0].Amount.Minor
	w.Add(paid)
	paid.Reference = "CMD-1001"
	w.Add(paid)
	paid.Created = questions[1].FirstTry
	w.Add(paid)
	questions = append(questions, older)

	absent := 0
	for i, answer := range providers.Ask(t.Context(), w.Provider.Session(), questions...) {
		code := Judge(questions[i], answer, w.Provider.Info()).Code
		if code == dossier.EffectAbsent {
			absent++
		}
		if i < 3 || code != dossier.EffectAbsent {
			Expect(t, w.Provider.Session(), questions[i], code)
		}
	}
	if absent < 190 {
		t.Errorf("%d of 200 dossiers are absent, want at least 190", absent)
	}
}

// Two sites share an account and their order numbers.
func testTwoShops(t *testing.T, w World) {
	const otherSite = "https://other.example"
	pay := func(reference, site string, minor int64) (providers.Question, string) {
		q := Tried(reference, threeDays)
		return q, w.Add(Payment{Reference: reference, Evidence: dossier.Produced, Created: q.FirstTry, Site: site, Minor: minor})
	}
	ours, _ := pay("ours", OurSite, 0)
	samePrice, theirs := pay("same price", otherSite, 0)
	otherPrice, _ := pay("other price", otherSite, 1250)
	unmarked, id := pay("unmarked", "", 0)
	Expect(t, w.Provider.Session(), ours, dossier.EffectConfirmed)
	Expect(t, w.Provider.Session(), samePrice, dossier.EffectAbsent)
	Expect(t, w.Provider.Session(), otherPrice, dossier.EffectAbsent)
	expectLookAlikes(t, w, unmarked, id)

	// A stored id settles an object that lacks the mark, and never one that is the other shop's.
	unmarked.ExternalID = id
	Expect(t, w.Provider.Session(), unmarked, dossier.EffectConfirmed)
	samePrice.ExternalID = theirs
	Expect(t, w.Provider.Session(), samePrice, dossier.StateConflict)
}
