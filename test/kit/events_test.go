package kit_test

import (
	"fmt"
	"testing"
)

// Locks held by the test stop the worker at each point, so the examples need no crash points of their own.
func TestKilledWorkerTakesStockDownOnce(t *testing.T) {
	killedWorkerTakesStockDownOnce(newShop(t, "go"))
}

func killedWorkerTakesStockDownOnce(s *shop) {
	s.exec(`CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER at_commit AFTER UPDATE ON stock INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION pause()`)
	s.start()
	s.serve()
	for i, point := range []struct{ name, lock, committed string }{
		{"before the effect", "LOCK stock IN SHARE MODE", "0"},
		{"after the effect", "LOCK reprise_kit.aggregates IN SHARE MODE", "0"},
		{"before acknowledging", "SELECT pg_advisory_xact_lock(1)", "1"},
	} {
		s.Log(point.name)
		holding, err := s.db.Begin(s.Context())
		s.check(err)
		defer func() { _ = holding.Rollback(s.Context()) }()
		_, err = holding.Exec(s.Context(), point.lock)
		s.check(err)
		order := fmt.Sprintf("'CMD-%d'", i+1)
		s.exec("SELECT order_paid(" + order + ", NULL)")
		const stopped = "FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND application_name <> 'reprise'"
		s.await("true", "SELECT count(*) > 0 "+stopped)
		backend := s.value("SELECT min(pid) " + stopped)
		s.kill()
		s.check(holding.Rollback(s.Context()))
		s.await("0", "SELECT count(*) FROM pg_stat_activity WHERE pid = "+backend)
		s.want(point.committed, fmt.Sprintf("SELECT %d - quantity FROM stock", 100-i))
		s.want("pending", "SELECT state FROM reprise_kit.outbox WHERE aggregate = "+order)

		s.start()
		s.await("delivered", "SELECT state FROM reprise_kit.outbox WHERE aggregate = "+order)
		s.want("1", fmt.Sprintf("SELECT %d - quantity FROM stock", 100-i))
	}
	s.want("(3,true)", "SELECT '(' || count(*) || ',' || (sum(repeats) > 0) || ')' FROM reprise_kit.inbox_messages")
}

func TestDeliveredBeforeShippedStaysDelivered(t *testing.T) {
	deliveredBeforeShippedStaysDelivered(newShop(t, "go"))
}

func deliveredBeforeShippedStaysDelivered(s *shop) {
	s.start()
	_, url := s.serve()
	for i, body := range []string{
		`{"id": "b", "order": "CMD-1", "status": "delivered", "step": 3}`,
		`{"id": "a", "order": "CMD-1", "status": "shipped", "step": 2}`,
	} {
		s.expect(202, send("POST", url+"/webhooks/carrier", body, "X-Signature", hexHMAC("carrier", body)))
		s.await(fmt.Sprint(i+1), "SELECT count(*) FROM reprise_kit.outbox WHERE state = 'delivered'")
	}
	s.want("delivered true,shipped false", "SELECT string_agg(state || ' ' || applied, ',' ORDER BY received_at) FROM reprise_kit.history")
	s.want("delivered", "SELECT status FROM orders WHERE ref = 'CMD-1'")
	s.want("delivered", "SELECT state FROM reprise_kit.aggregates")
}
