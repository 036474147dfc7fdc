// Package providertest is the conformance suite that every provider adapter passes.
package providertest

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// Payment is an object at the provider.
type Payment struct {
	// Reference is "" for one that carries none.
	Reference string
	// Minor is its amount, if that is not Amount.
	Minor int64
	// Site says which shop took it, in a shared account.
	Site     string
	Evidence dossier.Evidence
	Created  time.Time
}

// Amount is what every dossier expects.
var Amount = dossier.Money{Minor: 4990, Currency: "EUR", Known: true}

// Cents is the payment's amount, in minor units.
func (p Payment) Cents() int64 { return cmp.Or(p.Minor, Amount.Minor) }

// World is an adapter, set up to prove absence over the last 30 days, and what stands behind it.
type World struct {
	Provider providers.Provider
	// Lacks lists what the provider never shows, as a list of bought labels has no refusal.
	Lacks []dossier.Evidence
	// Add creates a payment and returns its id.
	Add func(Payment) string
	// Succeed turns a pending payment into a success.
	Succeed func(id string)
	// Break makes every look-up fail, until mend is called.
	Break func() (mend func())
}

// Block parses a provider's block, written as a format.
func Block(t testing.TB, format string, args ...any) config.Block {
	t.Helper()
	block, err := config.ParseBlock(fmt.Appendf(nil, format, args...))
	if err != nil {
		t.Fatal(err)
	}
	return block
}

// Tried asks about a dossier that was tried once, so long ago.
func Tried(reference string, ago time.Duration) providers.Question {
	at := time.Now().Add(-ago)
	return providers.Question{Reference: reference, Amount: Amount, FirstTry: at, LastTry: at, QuietPeriod: 5 * time.Minute}
}

// Judge classifies a dossier that would be replayable if only its effect were proven absent.
func Judge(q providers.Question, answer dossier.Answer, info providers.Info, errors ...string) dossier.Verdict {
	policy := &classify.Policy{HasIntentions: true, QuietPeriod: q.QuietPeriod, ConvergeWithin: 24 * time.Hour, Replays: true, ViaQueue: true, MaxReplays: 3}
	policy.ProviderIndeterminate = info.Indeterminate
	d := &dossier.Dossier{
		ID: dossier.ID{Flow: "payments", Key: "key"}, Params: dossier.Params{Reference: q.Reference},
		Intention: &dossier.Intention{State: dossier.Unknown, ExternalID: q.ExternalID},
		Failed:    []*dossier.Message{{Errors: errors}},
		Answer:    answer, FirstTry: q.FirstTry, LastTry: q.LastTry,
	}
	return classify.Classify(d, classify.Neighbours{}, policy, time.Now())
}

// Expect asks one question, and fails the test unless the verdict has this code.
func Expect(t testing.TB, session providers.Session, q providers.Question, want dossier.Code) dossier.Answer {
	t.Helper()
	answer := providers.Ask(t.Context(), session, q)[0]
	if verdict := Judge(q, answer, providers.Info{}); verdict.Code != want {
		t.Errorf("%q is %s (%s), want %s", q.Reference, verdict.Code, verdict.Why, want)
	}
	return answer
}
