package cases

import (
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// charged stages ten converged dossiers, enough for reconcile to put several in one transaction.
func charged(t *testing.T) (i *incident, outcomes map[string]string) {
	i = stage(t)
	outcomes = map[string]string{}
	i.Failed(1, 10)
	for n := 1; n <= 10; n++ {
		i.Charged(order(n), simulator.Paid)
		outcomes[order(n).Key] = "succeeded"
	}
	return i, outcomes
}

func TestADossiersStatementsRunWithNoOthersBetween(t *testing.T) {
	i, want := charged(t)
	i.Exec("CREATE TABLE invoices (id serial, ref text, tx bigint DEFAULT txid_current())")
	i.Exec("CREATE TABLE lines (invoice int, ref text)")
	i.edit("- UPDATE orders SET paid = true WHERE ref = @reference\n", "- INSERT INTO invoices (ref) VALUES (@reference)\n"+
		"          - INSERT INTO lines VALUES (currval('invoices_id_seq'), @reference)\n")
	i.expectOutcomes(i.change("reconcile").Expect(0), want)
	expect(i, "lines on their own invoice", i.Value("SELECT count(*) FROM lines JOIN invoices ON id = invoice AND lines.ref = invoices.ref"), "10")
	expect(i, "transactions", i.Value("SELECT count(DISTINCT tx) FROM invoices"), "2")
}

func TestAConstraintCheckedAtCommitFailsItsDossierAlone(t *testing.T) {
	i, want := charged(t)
	i.Exec("ALTER TABLE receipts ALTER CONSTRAINT receipts_order_ref_fkey DEFERRABLE INITIALLY DEFERRED")
	i.Exec("DELETE FROM orders WHERE ref = 'CMD-3'")
	want["pay-3"] = "failed"
	i.expectOutcomes(i.change("reconcile").Expect(3), want)
	i.expectFailed("pay-3")
	expect(i, "receipts", i.Value("SELECT count(*) FROM receipts"), "9")
}

func TestAReferenceThatAnotherFlowUsesIsShared(t *testing.T) {
	i := stage(t)
	i.Failed(1, 2)
	i.Charged(order(1), simulator.Paid)
	i.Exec("CREATE TABLE deposits AS SELECT 'deposit-1' AS key, 'CMD-1' AS reference, 'unknown' AS state, min(created_at) AS created_at FROM idempotency_keys")
	i.edit("flows:\n", "flows:\n  deposits: {effect: one deposit, owner: us, provider: stripe, intentions: {query: SELECT * FROM deposits}}\n")
	i.expectCodes(map[string]string{"pay-1": "shared-reference", "deposit-1": "shared-reference", "pay-2": "effect-absent"})
	i.cli.Must("show", "pay-1").Says("deposit-1 of flow deposits")
	i.change("arbitrate", "deposit-1", "--decision", "abandon").Expect(0)
	i.expectCodes(map[string]string{"pay-1": "effect-confirmed", "pay-2": "effect-absent"})
}
