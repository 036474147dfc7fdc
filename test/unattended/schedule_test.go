package unattended_test

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

const (
	record = "SELECT concat_ws(' ', (SELECT count(*) FROM reprise.runs), (SELECT count(*) FROM reprise.journal))"
	// restsFor is the pause that the only stored look-up was given.
	restsFor = "SELECT (look_up ->> 'next')::timestamptz - (look_up ->> 'at')::timestamptz FROM reprise.look_ups"
)

// unchangedFor makes the stored look-ups due, and as old as if their dossiers had been the same for so long.
func (w *world) unchangedFor(age string) {
	w.T.Helper()
	conn := w.session(holdPasses)
	w.sql(`UPDATE reprise.look_ups SET look_up = (look_up::jsonb || jsonb_build_object('since', now() - interval '` + age + `', 'next', now()))::json`)
	w.Check(conn.Close(w.T.Context()))
}

// holdPasses takes the lock that a pass over the shop's flow needs.
const holdPasses = "SELECT pg_advisory_lock(1919251571, hashtext('reconcile payments'))"

func TestUnresolvedDossierIsAskedAboutLessAndLess(t *testing.T) {
	t.Parallel()
	w := newWorld(t, often)
	id := w.Charged(shoptest.Order(1), simulator.Pending)
	w.Failed(1, 1)
	r := serve(w.daemon)
	r.await(`reprise_dossiers{class="to-arbitrate",code="provider-pending",flow="payments",waiting="true"}`, 1)
	w.unchangedFor("45 minutes")
	w.await("01:00:00", restsFor)
	w.unchangedFor("25 hours")
	w.await("1 day", restsFor)

	reads := w.Sim.Requests().Reads
	w.Sim.SetStatus(id, simulator.Paid)
	w.passes("payments", 3)
	cached := w.viewer.Must("status", "--cached", "--json").Lines("flow")[0]
	if now := w.Sim.Requests().Reads; now != reads || cached.Text("groups.0.code") != "provider-pending" {
		t.Errorf("a resting dossier cost %d requests, and shows as %s", now-reads, cached.Raw)
	}
	w.want("0 0", record)

	// A new try by the application ends the rest.
	w.sql("UPDATE idempotency_keys SET updated_at = updated_at + interval '1 minute'")
	w.await("succeeded", "SELECT status FROM idempotency_keys")
	w.await("0", "SELECT count(*) FROM reprise.look_ups")
}

func TestScheduleLeavesARollbackAloneAndLogsNoPayload(t *testing.T) {
	t.Parallel()
	w := unmigrated(t, shop.Options{}, shop.Settings{}, often)
	w.edit("        external_id:", "        correlation_id: request\n        external_id:")
	w.sql("ALTER TABLE idempotency_keys ADD request text DEFAULT 'request-7'")
	w.migrate()
	w.Charged(shoptest.Order(1), simulator.Paid)
	w.Failed(1, 1)
	r := serve(w.daemon)
	r.WaitFor("pass finished")
	w.operator.Must("rollback", "1", "--yes", "--reason", "check the receipt")
	before := w.Value(record)
	w.passes("payments", 4)
	w.want(before, record)
	w.want("unknown 0", "SELECT status || ' ' || (SELECT count(*) FROM receipts) FROM idempotency_keys")

	r.Signal(syscall.SIGTERM)
	log := r.Wait().Expect(0).Stderr
	if got := gjson.Get(log, `..#(msg=="reconciled").[flow,key,reference,correlation_id]`).Raw; got != `["payments","pay-1","CMD-1","request-7"]` {
		t.Errorf("the change is logged as %s in %s", got, log)
	}
	for line := range strings.Lines(log) {
		if !gjson.Valid(line) || strings.Contains(line, simulator.APIKey) || strings.Contains(line, "idempotencyKey") {
			t.Errorf("this line is not JSON, or holds a secret or a payload: %s", line)
		}
	}
}

func TestFailingStatementRestsAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t, often)
	w.sql("ALTER TABLE receipts ADD CONSTRAINT picky CHECK (order_ref <> 'CMD-1')")
	w.Charged(shoptest.Order(1), simulator.Paid)
	w.Charged(shoptest.Order(2), simulator.Paid)
	w.Failed(1, 2)
	serve(w.daemon).WaitFor("not reconciled")
	w.await("pay-1", "SELECT string_agg(key, ' ') FROM reprise.look_ups")
	w.want("unknown succeeded", "SELECT string_agg(status, ' ' ORDER BY idempotency_key) FROM idempotency_keys")
	w.unchangedFor("45 minutes")
	w.await("01:00:00", restsFor)
	before := w.Value(record)
	w.passes("payments", 3)
	w.want(before, record)
}

func TestBrokenFlowAndAbsentProviderStopNothingElse(t *testing.T) {
	t.Parallel()
	w := newWorld(t, often+"  broken: {provider: stripe, reconcile_every: 100ms, intentions: {table: later, columns: {key: k, state: s, created_at: at}}}\n")
	w.Sim.SetReads(simulator.ReadFault{Drop: true})
	w.Charged(shoptest.Order(1), simulator.Paid)
	w.Failed(1, 1)
	r := serve(w.daemon)
	r.await(`reprise_unreachable_dossiers{flow="payments"}`, 1)
	r.await(`reprise_flow_readable{flow="broken"}`, 0)
	if scrape := r.scrape(); strings.Contains(scrape, `open_dossiers{flow="broken"}`) || strings.Contains(scrape, `double_effects{`) ||
		samples(scrape)[`reprise_provider_errors_total{provider="stripe"}`] == 0 {
		t.Errorf("what cannot be told has a value, or the errors have none:\n%s", scrape)
	}
	w.want("0 0", record)

	w.Sim.SetReads(simulator.ReadFault{})
	w.await("succeeded", "SELECT status FROM idempotency_keys")
	w.passes("broken", 1)
	w.viewer.Run("status").Expect(5).Says("reconciliation-stopped · flow broken", `The last scheduled pass failed`, `"later" does not`)
	w.viewer.Must("status", "--flow", "payments")

	w.sql("CREATE TABLE later (k text, s text, at timestamptz); GRANT SELECT ON later TO reprise_viewer")
	r.WaitFor("reconciliation works again")
	r.await(`reprise_open_dossiers{flow="broken"}`, 0)
	if count := strings.Count(r.Output(), "reconciliation failed"); count != 1 {
		t.Errorf("one lasting failure was logged %d times", count)
	}
}

func TestServeWaitsForItsDatabaseAndSetsUpRiver(t *testing.T) {
	t.Parallel()
	w := unmigrated(t, shop.Options{}, shop.Settings{}, "")
	w.owner.Must("migrate")
	w.edit("    owner:", often+"    owner:")
	w.Charged(shoptest.Order(1), simulator.Paid)
	w.Failed(1, 1)
	role := "late_" + w.Value("SELECT current_database()")
	w.sql("CREATE ROLE " + role + " SUPERUSER NOLOGIN")
	r := serve(w.owner.With("DATABASE_URL=" + w.URL + "&user=" + role))
	r.await(`reprise_flow_readable{flow="payments"}`, 0)
	if alive, ready := r.status("/healthz"), r.status("/readyz"); alive != http.StatusOK || ready != http.StatusServiceUnavailable {
		t.Errorf("/healthz is %d and /readyz %d", alive, ready)
	}
	w.sql("ALTER ROLE " + role + " LOGIN")
	w.await("succeeded", "SELECT status FROM idempotency_keys")
	r.await(`reprise_recoveries{flow="payments"}`, 1)
	clitest.Eventually(t, "readiness", func() bool { return r.status("/readyz") == http.StatusOK })
}

func TestStopSettlesTheWaveUnderWay(t *testing.T) {
	t.Parallel()
	w := newWorld(t, often)
	w.Charged(shoptest.Order(1), simulator.Paid)
	w.Failed(1, 1)
	lock := w.session("BEGIN; SELECT FROM orders FOR UPDATE")
	r := serve(w.daemon)
	w.await("1", fmt.Sprintf("SELECT count(*) FROM pg_stat_activity WHERE %d = ANY (pg_blocking_pids(pid))", lock.PgConn().PID()))
	r.Signal(syscall.SIGTERM)
	r.WaitFor("stopping")
	w.Check(lock.Close(t.Context()))
	r.Wait().Expect(0)
	w.want("0 0", "SELECT concat_ws(' ', count(*), (SELECT count(*) FROM reprise.runs WHERE finished_at IS NULL)) FROM reprise.attempts WHERE outcome IS NULL")
}

func TestReconcileFromCronStandsInForTheSchedule(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "    reconcile_every: 10m\n")
	for _, partial := range [][]string{{"--dry-run"}, {"--key", "pay-1"}, {"--code", "effect-absent"}} {
		w.daemon.Must(append([]string{"reconcile", "--yes"}, partial...)...)
	}
	w.viewer.Run("status").Expect(5).Says("no pass has ever completed")
	w.daemon.Must("reconcile", "--yes")
	w.viewer.Must("status")
	w.want("0 0", record)
	w.sql("UPDATE reprise.passes SET completed_at = now() - interval '31 minutes'")
	w.viewer.Run("status").Expect(5).Says("the limit is 30m")
}

func TestReadingsGoOnWhileAProviderHangs(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "alerts: {check_every: 100ms}\n")
	w.edit("rate: 1000", "timeout: 10m")
	w.Sim.Watch(func(r *http.Request) { <-r.Context().Done() })
	w.Failed(1, 1)
	r := serve(w.daemon)
	r.await(`reprise_unasked_dossiers{flow="payments"}`, 1)
	w.Failed(2, 2)
	r.await(`reprise_open_dossiers{flow="payments"}`, 2)
	r.Signal(syscall.SIGTERM)
	r.Wait().Expect(0)
}
