package cases

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// reconciled runs reconcile on oneOfEach, and returns the run.
func (i *incident) reconciled() string {
	i.T.Helper()
	return i.change("reconcile").Expect(0).Summary().Text("run")
}

func TestRollbackRestoresEveryByte(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	before := i.tables()
	run := i.reconciled()
	expect(i, "reconcile changed the tables", i.tables() != before, true)
	undone := i.change("rollback", run).Expect(0).Says("compensation")
	i.expectOutcomes(undone, map[string]string{"pay-1": "succeeded", "pay-2": "succeeded"})
	expect(i, "tables", i.tables(), before)
	expect(i, "a run of its own", undone.Summary().Text("run") != run, true)
	i.cli.Must("audit", "verify")

	i.change("rollback", run).Expect(3)
	i.change("rollback", undone.Summary().Text("run")).Expect(3).Says("itself a rollback")
	expect(i, "tables after two more rollbacks", i.tables(), before)
}

func TestRollbackRefusesWhatWasSent(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	reconcile := i.reconciled()
	replay := i.change("replay").Expect(0).Summary().Text("run")
	i.AwaitIdle()
	before := i.tables()
	i.expectOutcomes(i.change("rollback", replay).Expect(3).Says("it was sent", "compensation"), map[string]string{"pay-2": "failed"})
	i.change("rollback", reconcile, "--key", "pay-2").Expect(3).Says("sent since")
	expect(i, "tables", i.tables(), before)
}

func TestRollbackRefusesARowThatHasChanged(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	run := i.reconciled()
	i.Exec("UPDATE idempotency_keys SET psp_id = 'pi_by_hand' WHERE idempotency_key = 'pay-1'")
	i.expectOutcomes(i.change("rollback", run).Expect(3).Says("changed since"), map[string]string{"pay-1": "failed", "pay-2": "succeeded"})
	expect(i, "states", i.State("pay-1")+" "+i.State("pay-2"), "succeeded unknown")
}

func TestRollbackRefusesStatementsThatItCannotUndo(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	i.edit(i.config[strings.Index(i.config, "    on_rollback:"):strings.Index(i.config, "    queues:")], "")
	i.expectOutcomes(i.change("rollback", i.reconciled()).Expect(3).Says("on_rollback"), map[string]string{"pay-1": "failed", "pay-2": "succeeded"})
	expect(i, "receipts", i.Value("SELECT count(*) FROM receipts"), "1")
}

func TestTheJournalSaysWhoDidWhatAndWhy(t *testing.T) {
	i := stage(t)
	i.Failed(1, 1)
	id := i.Charged(order(1), simulator.Paid)
	run := i.reconciled()
	export := i.cli.Must("audit", "export", "--json")
	var story []string
	for _, entry := range export.Lines("entry") {
		if entry.Text("key") == "pay-1" {
			story = append(story, strings.Join([]string{entry.Text("author"), entry.Text("reason"), entry.Text("role"),
				entry.Text("before.state"), entry.Text("after.state"), entry.Text("after.external_id")}, "|"))
		}
	}
	expect(i, "entries", strings.Join(story, "\n"), "first-operator|a test|postgres|unknown||\nfirst-operator|a test|postgres|unknown|succeeded|"+id)
	expect(i, "the export holds a payload", strings.Contains(export.Stdout, "Envelope"), false)
	i.cli.Must("runs", run).Says("effect-confirmed", "first-operator", "a test")
}

func TestTheDatabaseRefusesToRewriteTheJournal(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	i.reconciled()
	for _, statement := range []string{
		"UPDATE reprise.journal SET entry = ''", "DELETE FROM reprise.journal", "TRUNCATE reprise.journal", "DELETE FROM reprise.archive",
	} {
		tx, err := i.DB.Begin(t.Context())
		i.Check(err)
		if _, err := tx.Exec(t.Context(), statement, nil); err == nil || !strings.Contains(err.Error(), "append-only") {
			t.Errorf("%s: %v", statement, err)
		}
		tx.Rollback(t.Context())
	}
}

// tamper does what only a superuser can.
func (i *incident) tamper(statements string) {
	dbtest.Script(i.T, i.URL, "SET session_replication_role = replica; "+statements)
}

func TestVerifyNamesTheFirstFault(t *testing.T) {
	for name, c := range map[string]struct{ statements, says string }{
		"edited":  {"UPDATE reprise.journal SET entry = replace(entry, 'first-operator', 'other-operator') WHERE seq >= 3", "entry 3"},
		"removed": {"DELETE FROM reprise.journal WHERE seq IN (2, 4)", "entry 2"},
		"reordered": {"UPDATE reprise.journal SET seq = -seq WHERE seq IN (2, 3); UPDATE reprise.journal SET seq = 5 + seq WHERE seq < 0",
			"entry 2"},
		"damaged archive": {"UPDATE reprise.archive SET bytes = bytes || 'x'", "damaged"},
		"emptied archive": {"DELETE FROM reprise.archive", "missing"},
	} {
		t.Run(name, func(t *testing.T) {
			i := stage(t)
			i.oneOfEach()
			i.reconciled()
			i.tamper(c.statements)
			i.cli.Run("audit", "verify").Expect(5).Says(c.says)
		})
	}
}

func TestAKnownHeadShowsACutTail(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	i.reconciled()
	head := i.cli.Must("audit", "verify", "--json").Summary().Text("head")
	i.change("replay").Expect(0)
	i.cli.Must("audit", "verify", "--head", head)
	i.tamper("DELETE FROM reprise.journal WHERE seq >= (SELECT seq FROM reprise.journal WHERE hash = '" + head + "')")
	// Whoever cuts the tail must also put back the tables that it records.
	i.cli.Run("audit", "verify").Expect(5).Says("run 1")
	i.tamper("DELETE FROM reprise.journal; DELETE FROM reprise.runs; DELETE FROM reprise.attempts")
	i.cli.Must("audit", "verify")
	i.cli.Run("audit", "verify", "--head", head).Expect(5).Says("cut")
}
