package ops_test

// No purge, rollback, outage or lapsed decision may make a dossier less doubtful.

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/status"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

// closed stands for "not among the open dossiers".
const closed dossier.Code = ""

func (i *incident) expectCode(key string, want dossier.Code) {
	i.T.Helper()
	seen, err := i.Preview(i.T.Context(), ops.PreviewRequest{})
	i.Check(err)
	var got dossier.Verdict
	for _, c := range seen.Cases {
		if c.Key == key {
			got = c.Verdict
		}
	}
	if got.Code != want {
		i.T.Errorf("%s is %q (%s), want %q", key, got.Code, got.Why, want)
	}
}

func (i *incident) prepareDecision(key string, decision dossier.Decision) *ops.Prepared {
	i.T.Helper()
	prepared, err := i.PrepareArbitrate(i.T.Context(), ops.ArbitrateRequest{Caller: operator, ID: key, Decision: decision})
	i.Check(err)
	return prepared
}

func (i *incident) decide(key string, decision dossier.Decision) {
	i.T.Helper()
	prepared := i.prepareDecision(key, decision)
	report := i.run(prepared, nil)
	if report.Outcomes[dossier.OutcomeSucceeded] == 0 {
		i.T.Fatalf("%s on %s was not recorded: %v %+v", decision.Ruling, key, report.Outcomes, prepared.Summary().Left)
	}
}

func (i *incident) expectObjection(key string, decision dossier.Decision, says string) {
	i.T.Helper()
	summary := i.prepareDecision(key, decision).Summary()
	if len(summary.Left) != 1 || !strings.Contains(summary.Left[0].Detail, says) {
		i.T.Errorf("%s on %s: got %+v, want an objection that says %q", decision.Ruling, key, summary.Left, says)
	}
}

func (i *incident) replayAll() change.Report {
	i.T.Helper()
	return i.run(i.PrepareReplay(i.T.Context(), replayOf(preview.Selection{})))
}

func (i *incident) reconcileAll() change.Report {
	i.T.Helper()
	return i.run(i.PrepareReconcile(i.T.Context(), ops.ReconcileRequest{Caller: operator}))
}

func (i *incident) rollBack(report change.Report) change.Report {
	i.T.Helper()
	return i.run(i.PrepareRollback(i.T.Context(), ops.RollbackRequest{Caller: operator, Run: report.Run}))
}

func (i *incident) expectValue(query, want string) {
	i.T.Helper()
	if got := i.Value(query); got != want {
		i.T.Errorf("%s gives %q, want %q", query, got, want)
	}
}

var (
	abandon = dossier.Decision{Ruling: dossier.RulingAbandon}
	absent  = dossier.Decision{Ruling: dossier.RulingAbsent}
	reopen  = dossier.Decision{Ruling: dossier.RulingReopen}
)

func produced(id string) dossier.Decision {
	return dossier.Decision{Ruling: dossier.RulingProduced, ExternalID: id}
}

func notOurs(id string) dossier.Decision {
	return dossier.Decision{Ruling: dossier.RulingNotOurs, ExternalID: id}
}

func replaceBy(key string) dossier.Decision {
	return dossier.Decision{Ruling: dossier.RulingReplace, By: key}
}

// chargeNow gives the provider a payment for order n, dated now.
func (i *incident) chargeNow(n int) string {
	return i.Sim.Seed(simulator.Object{Reference: order(n).Reference, Amount: 1000, Currency: "EUR"})
}

func TestAnAbandonedOrderIsNotChargedOnceItsRowIsPurged(t *testing.T) {
	i := stage(t)
	i.Failed(1, 2)
	i.Shop.Script("pay-1", shop.Throw)
	i.expectOutcomes(i.run(i.PrepareReplay(t.Context(), replayOf(keys("pay-1")))), dossier.OutcomeFailed, 1)
	i.decide("pay-1", abandon)
	i.Exec(`DELETE FROM idempotency_keys WHERE status = 'failed_final'`)
	i.expectCode("pay-1", closed)

	// A message that comes back makes the decision lapse. Only reopen makes the dossier replayable.
	i.decide("pay-2", abandon)
	i.Exec(`DELETE FROM idempotency_keys`)
	i.Exec(`DELETE FROM orders WHERE ref = 'CMD-2'`)
	i.Seed(shop.Leftover{Order: order(2), Age: time.Hour})
	i.expectCode("pay-2", dossier.DecisionLapsed)
	i.expectObjection("pay-2", absent, "would change nothing")
	i.replayAll()
	i.expectCharges(1, 0)
	i.expectCharges(2, 0)
	i.decide("pay-2", reopen)
	i.expectCode("pay-2", dossier.EffectAbsent)
}

func TestAClosedDossierIsWatched(t *testing.T) {
	i := stage(t)
	i.Failed(1, 1)
	i.decide("pay-1", replaceBy("pay-1b"))
	successor := order(1)
	successor.Key = "pay-1b"
	i.Check(i.Shop.Place(t.Context(), successor))
	i.expectCharges(1, 1)
	i.expectCode("pay-1", closed)

	i.Charged(order(1), simulator.Paid) // the old key's 500 has become a charge
	i.expectCode("pay-1", dossier.SharedReference)
	reading, err := i.Status(t.Context(), ops.StatusRequest{})
	i.Check(err)
	if open := reading.Flows[0].Values[status.OpenDossiers]; open != 1 {
		t.Errorf("status counts %v open dossiers", open)
	}
	i.Sim.SetReads(simulator.ReadFault{Status: 401})
	i.expectCode("pay-1", dossier.ProviderUnreachable)
}

func TestNobodyCanKnowOfAnAbsenceWhileATryCanLand(t *testing.T) {
	i := stage(t, "quiet_period: 0s", "quiet_period: 1h", "        updated_at: updated_at\n", "")
	i.Seed(shop.Leftover{Order: order(1), Age: time.Minute}, shop.Leftover{Order: order(2), State: dossier.InProgress})
	for _, key := range []string{"pay-1", "pay-2"} {
		i.expectObjection(key, absent, "can still land")
		i.expectObjection(key, replaceBy("new"), "can still land")
	}
}

func TestADisputeThatWasWonCanBeRecordedAsPaid(t *testing.T) {
	i := stage(t)
	i.Failed(1, 2)
	id := i.Charged(order(1), simulator.Paid)
	i.Sim.Dispute(id)
	i.expectCode("pay-1", dossier.EffectReversed)
	i.decide("pay-1", produced(id))
	i.expectObjection("pay-1", produced(id), "would change nothing")
	i.expectObjection("pay-2", produced(id), "already the effect of key pay-1")
	i.reconcileAll()
	i.expectValue(`SELECT status || ' ' || psp_id FROM idempotency_keys WHERE idempotency_key = 'pay-1'`, "succeeded "+id)
}

func TestOnlyNotOursMakesASeenEffectAbsent(t *testing.T) {
	i := stage(t)
	i.Failed(1, 1)
	id := i.Sim.Seed(simulator.Object{Reference: "by phone", Untagged: true, Amount: 1000, Currency: "EUR"})
	i.decide("pay-1", produced(id))
	i.expectOutcomes(i.rollBack(i.reconcileAll()), dossier.OutcomeSucceeded, 1)
	i.decide("pay-1", reopen) // withdraws the rollback's hold
	i.decide("pay-1", reopen) // and then "produced"
	i.expectCode("pay-1", dossier.EffectConfirmed)
	i.expectObjection("pay-1", absent, id)

	i.expectObjection("pay-1", notOurs(""), "name it with --external-id")
	i.expectObjection("pay-1", notOurs("pi_other"), "would change nothing")
	i.decide("pay-1", notOurs(id))
	i.expectCode("pay-1", dossier.EffectAbsent)
	i.expectObjection("pay-1", produced(id), "reopen")
	i.decide("pay-1", reopen)
	i.expectCode("pay-1", dossier.EffectConfirmed)
}

func TestNotOursClearsTheLookAlikesOfEachSelectedDossierAlone(t *testing.T) {
	i := stage(t, "quiet_period: 0s", "quiet_period: 1m")
	i.Failed(1, 3)
	untagged := simulator.Object{Untagged: true, Amount: 1000, Currency: "EUR", Created: time.Now().Add(-shop.DefaultAge)}
	i.Sim.Seed(untagged)
	request := ops.ArbitrateRequest{Caller: operator, Selection: keys("pay-1", "pay-2"), Decision: notOurs("")}
	i.expectOutcomes(i.run(i.PrepareArbitrate(t.Context(), request)), dossier.OutcomeSucceeded, 2)
	i.expectCode("pay-3", dossier.LookAlikeFound)
	i.decide("pay-3", absent)
	for _, key := range []string{"pay-1", "pay-2", "pay-3"} {
		i.expectCode(key, dossier.EffectAbsent)
	}

	i.Sim.Seed(untagged) // nobody has been shown this one
	i.expectCode("pay-1", dossier.LookAlikeFound)
	i.expectCode("pay-3", dossier.LookAlikeFound)
}

// replayWithNoWorker starts a replay of pay-1, calls meanwhile once its message waits, and returns its report.
func (i *incident) replayWithNoWorker(wait time.Duration, meanwhile func()) change.Report {
	i.T.Helper()
	request := replayOf(keys("pay-1"))
	request.Pace.Wait = wait
	prepared, err := i.PrepareReplay(i.T.Context(), request)
	i.Check(err)
	ended := make(chan change.Report)
	go func() {
		report, _ := prepared.Run(i.T.Context(), nil)
		ended <- report
	}()
	clitest.Eventually(i.T, "the hand-back", func() bool { return len(i.FailedKeys()) == 0 })
	meanwhile()
	return <-ended
}

func TestRollbackLeavesWhatTheApplicationWrote(t *testing.T) {
	i := stageWithNoWorker(t)
	i.Failed(1, 1)
	report := i.replayWithNoWorker(3*time.Second, func() {
		i.Exec(`UPDATE idempotency_keys SET status = 'succeeded', updated_at = now(), psp_id = '` + i.chargeNow(1) + `'`)
	})
	i.rollBack(report)
	i.expectValue(`SELECT status || ' ' || (psp_id IS NOT NULL) FROM idempotency_keys`, "succeeded true")
}
