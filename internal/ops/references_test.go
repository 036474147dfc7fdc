package ops_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// These tests put several keys under one reference.

// paidUnder is the SQL of a row that has just paid order 1 under another key.
func paidUnder(key, externalID string) string {
	return fmt.Sprintf(`INSERT INTO idempotency_keys
		SELECT '%s', 'succeeded', order_ref, amount_cents, currency, '%s', command, now(), now()
		FROM idempotency_keys WHERE idempotency_key = 'pay-1'`, key, externalID)
}

func TestADepositNeitherConfirmsNorBlocksTheBalance(t *testing.T) {
	i := stage(t, "quiet_period: 0s", "quiet_period: 1m")
	i.Failed(1, 1)
	i.Exec(paidUnder("deposit", i.Charged(order(1), simulator.Paid)))
	i.expectCode("pay-1", dossier.SharedReference)

	i.configure("quiet_period: 0s", "quiet_period: 1m\n    per_reference: many")
	i.expectCode("pay-1", dossier.EffectAbsent)

	// The deposit must not hide an untagged payment that may be the balance.
	i.Sim.Seed(simulator.Object{Untagged: true, Amount: 1000, Currency: "EUR", Created: time.Now().Add(-shop.DefaultAge)})
	i.expectCode("pay-1", dossier.LookAlikeFound)
	i.decide("pay-1", notOurs(""))
	i.expectOutcomes(i.replayAll(), dossier.OutcomeSucceeded, 1)
	i.expectValue(`SELECT count(DISTINCT psp_id) FROM idempotency_keys WHERE status = 'succeeded'`, "2")
}

func TestOneObjectPaysForSeveralKeys(t *testing.T) {
	i := stage(t)
	i.Failed(1, 1)
	i.Exec(`INSERT INTO idempotency_keys SELECT 'pay-1b', status, order_ref, amount_cents, currency, NULL, command,
		created_at, updated_at FROM idempotency_keys`)
	both := order(1)
	both.Amount *= 2
	i.Charged(both, simulator.Paid)
	i.run(i.PrepareReconcile(t.Context(), ops.ReconcileRequest{Caller: operator, Selection: keys("pay-1")}))
	i.expectCode("pay-1b", dossier.EffectConfirmed)
	i.reconcileAll()
	i.expectValue(`SELECT count(*) FROM idempotency_keys WHERE status = 'succeeded'`, "2")
}

func TestAReplayThatMakesANewRowHasSucceeded(t *testing.T) {
	i := stageWithNoWorker(t)
	i.Failed(1, 1)
	application := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		dbtest.Script(t, i.URL, paidUnder("fresh-key", i.chargeNow(1)))
	}))
	defer application.Close()
	i.configure("{via: queue}", `{via: http, url: "`+application.URL+`"}`,
		"        updated_at: updated_at\n", "        updated_at: updated_at\n        command: command\n")

	i.expectOutcomes(i.replayAll(), dossier.OutcomeSucceeded, 1)
	i.expectCode("pay-1", closed)
	i.reconcileAll()
	i.expectValue(`SELECT count(*) FROM receipts`, "0") // no statement runs for the old row
	i.expectValue(`SELECT count(*) FROM messenger_messages`, "0")
}

func TestAWaitingMessageIsTakenBackWhenTheCustomerPays(t *testing.T) {
	i := stageWithNoWorker(t)
	i.Failed(1, 1)
	// Only the new row can end this wait in time.
	report := i.replayWithNoWorker(time.Minute, func() { i.Exec(paidUnder("own-retry", i.chargeNow(1))) })
	i.expectOutcomes(report, dossier.OutcomeSkipped, 1)
	if errors.Is(report.Stop, change.ErrThreshold) {
		t.Error("the customer's retry counted as a failure")
	}
	i.Shop.StartWorker()
	i.expectCharges(1, 1)
	i.expectCode("pay-1", dossier.SharedReference)
}

func TestALabelThatNamesSeveralOrdersConfirmsThemOnlyIfTheyAddUp(t *testing.T) {
	i := stageWithNoWorker(t)
	i.Failed(1, 5)
	day := func(daysAgo int) string { return time.Now().UTC().AddDate(0, 0, -daysAgo).Format(time.DateOnly) }
	export := filepath.Join(t.TempDir(), "bank.csv")
	i.Check(os.WriteFile(export, fmt.Appendf(nil, `id,label,amount,date
T1,CMD-1 and CMD-2,20.00,%[1]s
T2,CMD-3 and CMD-4,10.00,%[1]s
T3,CMD-5 not CMD-77,10.00,%[1]s
`, day(1)), 0o600))
	i.configure("provider: stripe", "provider: bank", "providers:\n", fmt.Sprintf(`providers:
  bank:
    type: statement
    file: %q
    covers: {from: %s, to: %s}
    currency: EUR
    reference_pattern: 'CMD-\d+'
    columns: {id: id, reference: label, amount_decimal: amount, created_at: date}
`, export, day(10), day(0)))

	// The other order of the label is already recorded, and is in no selection.
	i.run(i.PrepareReconcile(t.Context(), ops.ReconcileRequest{Caller: operator, Selection: keys("pay-1")}))
	i.expectCode("pay-1", closed)
	i.expectCode("pay-2", dossier.EffectConfirmed)
	i.expectCode("pay-3", dossier.AmountMismatch)
	i.expectCode("pay-4", dossier.AmountMismatch)
	i.expectCode("pay-5", dossier.EffectConfirmed)
}
