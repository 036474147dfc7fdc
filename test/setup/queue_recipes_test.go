package setup

import (
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/queues/table"
	"github.com/reprise/reprise/internal/setup/recipes"
	"github.com/reprise/reprise/internal/sqldb/catalog"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/queuetest"
)

// stagedQueues have, in testdata, failed jobs for pay-1 and pay-2 and a live one for pay-3.
var stagedQueues = map[string]struct {
	server  func(testing.TB) string
	subject queuetest.Subject
}{
	"solid_queue": {dbtest.Postgres, queuetest.Subject{
		Key:     "arguments.0",
		Edit:    "UPDATE solid_queue_jobs SET arguments = REPLACE(arguments, 'pay', 'PAY')",
		Damage:  "UPDATE solid_queue_jobs SET arguments = NULL WHERE id = %s",
		Deliver: "DELETE FROM solid_queue_ready_executions",
	}},
	"pg_boss": {dbtest.Postgres, queuetest.Subject{
		Key:     "token",
		Edit:    "UPDATE pgboss.job SET data = REPLACE(data::text, 'pay', 'PAY')::jsonb",
		Damage:  "UPDATE pgboss.job SET data = NULL WHERE id = '%s'",
		Deliver: "UPDATE pgboss.job SET state = 'active', retry_count = retry_count + 1 WHERE state = 'retry'",
	}},
	"graphile_worker": {dbtest.Postgres, queuetest.Subject{
		Key:     "token",
		Edit:    "UPDATE graphile_worker._private_jobs SET payload = REPLACE(payload::text, 'pay', 'PAY')::json",
		Damage:  "UPDATE graphile_worker._private_jobs SET payload = (repeat('[', 300) || repeat(']', 300))::json WHERE id = %s",
		Deliver: "UPDATE graphile_worker._private_jobs SET attempts = attempts + 1, locked_at = now() WHERE is_available",
	}},
	"action_scheduler": {dbtest.MariaDB, queuetest.Subject{
		Key: "token",
		Edit: "UPDATE wp_actionscheduler_actions SET args = REPLACE(args, 'pay', 'PAY'), " +
			"extended_args = REPLACE(extended_args, 'pay', 'PAY')",
		Damage:  "UPDATE wp_actionscheduler_actions SET extended_args = '{' WHERE action_id = %s",
		Deliver: "UPDATE wp_actionscheduler_actions SET claim_id = 7 WHERE status = 'pending'",
	}},
}

// addPayments gives a staged queue its intentions. pay-1 was charged, and its reply was lost.
func (s *site) addPayments(tableName string) {
	s.seed(simulator.Object{Reference: "W-1"})
	s.run(`CREATE TABLE `+tableName+` (id int PRIMARY KEY, token varchar(40) UNIQUE, order_ref varchar(20), status varchar(20),
			amount_cents int DEFAULT 4990, currency char(3) DEFAULT 'EUR', stripe_id varchar(40),
			created_at $DATETIME DEFAULT '$TRIED', updated_at $DATETIME DEFAULT '$TRIED');
		INSERT INTO `+tableName+` (id, token, order_ref, status, stripe_id) VALUES (1, 'pay-1', 'W-1', 'pending', NULL),
			(2, 'pay-2', 'W-2', 'pending', NULL), (3, 'pay-3', 'W-3', 'pending', NULL), (4, 'pay-4', 'W-4', 'paid', %s)`,
		s.seed(simulator.Object{Reference: "W-4"}))
}

func TestEachQueueRecipeReachesTheRightVerdicts(t *testing.T) {
	for name, staged := range stagedQueues {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, staged.server(t), name)
			s.addPayments("payments")
			s.draft([]string{"timezone=UTC", "reference=metadata.order", "replay=yes", "finish=none"})
			examine(t, s.cli, 0).passes("messages", "fields", "live-queue", "known-success", "replay")
			s.expectPreview(verdicts{
				"payments pay-1": "effect-confirmed", "payments pay-2": "effect-absent", "payments pay-3": "in-flight",
			})
		})
	}
}

func TestDoctorWarnsThatGraphileHidesItsJobsFromOtherRoles(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.Postgres(t), "graphile_worker")
	s.addPayments("payments")
	s.draft([]string{"timezone=UTC", "reference=metadata.order", "replay=yes", "finish=none"})
	s.run(`ALTER TABLE graphile_worker._private_jobs ENABLE ROW LEVEL SECURITY;
		CREATE ROLE outsider LOGIN;
		GRANT USAGE ON SCHEMA graphile_worker TO outsider;
		GRANT SELECT ON ALL TABLES IN SCHEMA public, graphile_worker TO outsider`)
	lacks(t, examine(t, s.cli, 0).Stdout, "BYPASSRLS")
	edit(s.cli, "//postgres@", "//outsider@")
	examine(t, s.cli, 0).finds("tables", "warning", "_private_jobs", "BYPASSRLS")
}

func TestEachQueueRecipePassesTheConformanceSuite(t *testing.T) {
	for name, staged := range stagedQueues {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			subject := staged.subject
			subject.Type = table.Type
			subject.Stage = func(t testing.TB) string {
				url := staged.server(t)
				install(t, url, name)
				return url
			}
			subject.Options = recipeOptions(t, subject.Stage(t))
			queuetest.Run(t, subject)
		})
	}
}

// recipeOptions are those of the only recipe that fits a database.
func recipeOptions(t *testing.T, url string) string {
	db := dbtest.Open(t, url).ReadOnly()
	tables, err := catalog.Tables(t.Context(), db)
	if err != nil {
		t.Fatal(err)
	}
	matches := recipes.Find(db.Dialect(), tables)
	if len(matches) != 1 {
		t.Fatalf("%d recipes fit", len(matches))
	}
	options, err := matches[0].Text(matches[0].Queue.Options)
	if err != nil {
		t.Fatal(err)
	}
	return options
}

func TestARecurringActionIsNotHandedBack(t *testing.T) {
	t.Parallel()
	url := dbtest.MariaDB(t)
	install(t, url, "action_scheduler")
	runSQL(t, url, `UPDATE wp_actionscheduler_actions SET schedule = 'O:32:"ActionScheduler_IntervalSchedule":0:{}'`)
	q := queuetest.Open(t, table.Type, url, recipeOptions(t, url))
	if err := q.Change(q.Requeue, q.Messages()["1"].Original); err == nil {
		t.Error("its series would now run twice")
	}
}

func TestGoodJobsAreTiedToTheirRecordsClosedAndRestored(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.Postgres(t), "good_job")
	q := queuetest.Open(t, table.Type, s.url, recipeOptions(t, s.url))
	s.addPayments("spree_payments")
	s.draft([]string{"timezone=UTC", "reference=metadata.order", "finish=none"})
	holds(t, settings(s.cli), "messages: [CapturePaymentJob]", `key: "globalid:Spree::Payment"`)
	s.expectPreview(verdicts{"payments 1": "effect-confirmed", "payments 2": "no-command", "payments 3": "in-flight"})
	edit(s.cli, "# replay: {via: command", "replay: {via: command")
	s.expectPreview(verdicts{"payments 1": "effect-confirmed", "payments 2": "effect-absent", "payments 3": "in-flight"})

	for id, m := range q.Messages() {
		if !m.Failed() {
			continue
		}
		if err := q.Change(q.Close, m.Original); err != nil || q.Messages()[id].ID != "" {
			t.Fatalf("%s was not closed: %v", id, err)
		}
		if restored, err := q.PutBack(m.Original); err != nil || !restored.Equal(m.Original) {
			t.Errorf("%s was restored with other bytes: %v", id, err)
		}
	}
}
