package providers_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	. "github.com/reprise/reprise/internal/testkit/providertest"
)

// spend asks, checks each verdict, and returns the requests that the simulator received.
func spend(t *testing.T, s *simulator.Simulator, session providers.Session, questions []providers.Question, want func(int) dossier.Code) int {
	t.Helper()
	received := s.Requests().Reads
	counted := session.Requests()
	for i, answer := range providers.Ask(t.Context(), session, questions...) {
		if got := Judge(questions[i], answer, providers.Info{}); got.Code != want(i) {
			t.Fatalf("%s is %s (%s), want %s", questions[i].Reference, got.Code, got.Why, want(i))
		}
	}
	received = s.Requests().Reads - received
	counted = session.Requests() - counted
	if received != counted {
		t.Errorf("the session counted %d requests, and the provider %d", counted, received)
	}
	return received
}

func always(code dossier.Code) func(int) dossier.Code { return func(int) dossier.Code { return code } }

func TestRequestsForAnHoursOutage(t *testing.T) {
	const dossiers = 20_000
	for _, since := range []time.Duration{10 * time.Minute, 5 * day} {
		s := simulate(t, simulator.Options{})
		busy(s, 1400*int(3+since.Hours())/20, since+3*time.Hour)
		questions := make([]providers.Question, dossiers)
		for i := range questions {
			ago := since + time.Hour*time.Duration(i)/dossiers
			questions[i] = Tried(fmt.Sprint("CMD-", i), ago)
			questions[i].ExternalID = pay(s, questions[i].Reference, ago)
		}
		requests := spend(t, s, stripeAdapter.open(t, s.URL).Session(), questions, always(dossier.EffectConfirmed))
		t.Logf("%s after the outage: %d requests for %d dossiers", since, requests, dossiers)
		if requests > dossiers/50 {
			t.Errorf("%d requests, want at most 0.02 per dossier", requests)
		}
	}
}

func TestRequestsForScatteredDossiers(t *testing.T) {
	const dossiers = 50
	s := simulate(t, simulator.Options{})
	busy(s, 1_000_000, 30*day)
	questions := make([]providers.Question, dossiers)
	for i := range questions {
		ago := 30 * day * time.Duration(i+1) / (dossiers + 1)
		questions[i] = Tried(fmt.Sprint("CMD-", i), ago)
		questions[i].LastTry = questions[i].FirstTry.Add(5 * time.Minute)
		if i%2 == 0 {
			pay(s, questions[i].Reference, ago)
		}
	}
	requests := spend(t, s, stripeAdapter.open(t, s.URL).Session(), questions, func(i int) dossier.Code {
		return []dossier.Code{dossier.EffectConfirmed, dossier.EffectAbsent}[i%2]
	})
	t.Logf("%d requests for %d dossiers", requests, dossiers)
	if requests > 10*dossiers {
		t.Errorf("%d requests, want at most 10 per dossier", requests)
	}
}

func TestRequestsOfAReplay(t *testing.T) {
	for _, a := range []adapter{stripeAdapter, mollieAdapter} {
		s := simulate(t, simulator.Options{})
		busy(s, 3000, 3*time.Hour)
		var questions []providers.Question
		for i := range 40 {
			questions = append(questions, Tried(fmt.Sprint("CMD-", i), 2*time.Hour))
		}
		session := a.open(t, s.URL).Session()
		spend(t, s, session, questions, always(dossier.EffectAbsent))
		for i := 0; i < len(questions); i += 10 {
			wave := questions[i : i+10]
			before := spend(t, s, session, wave, always(dossier.EffectAbsent))
			for j := range wave {
				wave[j].LastTry = time.Now()
				wave[j].ExternalID = pay(s, wave[j].Reference, 0)
				if a.name == "mollie" {
					wave[j].ExternalID = simulator.MollieID(wave[j].ExternalID)
				}
			}
			if after := spend(t, s, session, wave, always(dossier.EffectConfirmed)); before != 1 || after != 1 {
				t.Errorf("%s: a wave cost %d requests before and %d after, want 1 and 1", a.name, before, after)
			}
		}
	}
}

func TestRefusalsAreReadAgainInBulk(t *testing.T) {
	s := simulate(t, simulator.Options{})
	var questions []providers.Question
	var last string
	for i := range 300 {
		q := Tried(fmt.Sprint("CMD-", i), 5*time.Hour)
		last = s.Seed(simulator.Object{Reference: q.Reference, Amount: 1, Created: q.FirstTry, Status: simulator.Declined})
		questions = append(questions, q)
	}
	session := stripeAdapter.open(t, s.URL).Session()
	spend(t, s, session, questions, always(dossier.ProviderRefused))
	s.SetStatus(last, simulator.Paid)
	requests := spend(t, s, session, questions, func(i int) dossier.Code {
		return map[bool]dossier.Code{true: dossier.EffectConfirmed, false: dossier.ProviderRefused}[i == 299]
	})
	if requests != 4 {
		t.Errorf("%d requests, want one for the time since and three pages", requests)
	}
}

func TestProviderClockIsBehind(t *testing.T) {
	const behind = 40 * time.Minute
	s := simulate(t, simulator.Options{})
	address := front(t, s, func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Date", time.Now().Add(-behind).UTC().Format(http.TimeFormat))
		return false
	})
	session := stripeAdapter.with("metadata.order", "description").open(t, address).Session()
	pay(s, "before", 3*time.Hour+behind)
	Expect(t, session, Tried("before", 3*time.Hour), dossier.SharedReference)
	Expect(t, session, Tried("after", 3*time.Hour), dossier.EffectAbsent)
	pay(s, "after", behind)
	Expect(t, session, Tried("after", 3*time.Hour), dossier.EffectConfirmed)
}

func TestPassingFaultsAreWaitedOut(t *testing.T) {
	for _, a := range adapters {
		for _, fault := range []simulator.ReadFault{{Status: 429, Times: 3}, {Status: 503, Times: 2}} {
			t.Run(a.name, func(t *testing.T) {
				t.Parallel()
				s := simulate(t, simulator.Options{})
				var paced, observed, failed atomic.Int64
				p, err := a.build(t, s.URL, providers.Env{Hooks: providers.Hooks{
					Pace: func(_ context.Context, perSecond float64) error { paced.Add(int64(perSecond) / 100000); return nil },
					Observe: func(_ time.Duration, bad bool) {
						observed.Add(1)
						if bad {
							failed.Add(1)
						}
					},
				}})
				if err != nil {
					t.Fatal(err)
				}
				s.SetReads(fault)
				requests := int64(spend(t, s, p.Session(), []providers.Question{Tried("A", time.Hour)}, always(dossier.EffectAbsent)))
				if paced.Load() != requests || observed.Load() != requests || failed.Load() != int64(fault.Times) {
					t.Errorf("of %d requests, %d were paced, %d observed and %d failed", requests, paced.Load(), observed.Load(), failed.Load())
				}
			})
		}
	}
}

func TestADeadProviderIsNotAskedAboutEveryDossier(t *testing.T) {
	for _, a := range adapters {
		for cause, intercept := range map[string]func(http.ResponseWriter, *http.Request) bool{
			"503": answering("", 503, ""),
			"401": answering("", 401, ""),
			"429": func(w http.ResponseWriter, r *http.Request) bool {
				w.Header().Set("Retry-After", "3600")
				return answering("", 429, "")(w, r)
			},
			"in time": func(_ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true },
		} {
			t.Run(a.name+" "+cause, func(t *testing.T) {
				t.Parallel()
				questions := make([]providers.Question, 5000)
				for i := range questions {
					questions[i] = Tried(fmt.Sprint("CMD-", i), time.Hour)
				}
				a := a
				if cause == "in time" {
					a = a.with("rate:", "timeout: 50ms, rate:")
				}
				session := a.open(t, front(t, simulate(t, simulator.Options{}), intercept)).Session()
				for _, answer := range providers.Ask(t.Context(), session, questions...) {
					if !strings.Contains(answer.Coverage.Failure, cause) {
						t.Fatalf("the failure is %q, want %q", answer.Coverage.Failure, cause)
					}
				}
				if session.Requests() > 100 {
					t.Errorf("%d requests to a provider that is down", session.Requests())
				}
			})
		}
	}
}
