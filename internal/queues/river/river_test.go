package river_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues/river"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/queuetest"
)

// stage runs River's own migrations up to a version (0 for all) in the schema jobs, and adds a job in each state.
func stage(t testing.TB, version int) string {
	url := dbtest.Postgres(t)
	dbtest.Script(t, url, "CREATE SCHEMA jobs")
	pool, err := sqldb.OpenPool(url)
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Schema: "jobs"})
	if err == nil {
		_, err = migrator.Migrate(t.Context(), rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: version})
	}
	if err != nil {
		t.Fatal(err)
	}
	dbtest.Script(t, url, `INSERT INTO jobs.river_job (state, kind, args, attempt, max_attempts, finalized_at, errors, tags)
		SELECT state, 'charge', jsonb_build_object('key', 'pay-' || n, 'amount', 9007199254740993), 2, 2,
			CASE WHEN state IN ('discarded', 'completed', 'cancelled') THEN now() END,
			ARRAY['{"error": "first, \"quoted\" {x}", "trace": "long"}', '{"error": "délai"}']::jsonb[], '{a,b}'
		FROM unnest('{discarded,discarded,available,running,retryable,scheduled,completed,cancelled}'::jobs.river_job_state[])
			WITH ORDINALITY AS s (state, n)`)
	return url
}

func TestConformance(t *testing.T) {
	for name, version := range map[string]int{"first schema": 2, "latest schema": 0} {
		t.Run(name, func(t *testing.T) {
			queuetest.Run(t, queuetest.Subject{
				Type: river.Type, Options: "schema: jobs", Key: "key",
				Stage:   func(t testing.TB) string { return stage(t, version) },
				Edit:    "UPDATE jobs.river_job SET args = REPLACE(args::text, 'pay', 'PAY')::jsonb",
				Damage:  "UPDATE jobs.river_job SET args = (repeat('[', 201) || repeat(']', 201))::jsonb WHERE id = %s",
				Deliver: "UPDATE jobs.river_job SET state = 'running', attempt = attempt + 1, attempted_at = now() WHERE state = 'available'",
			})
		})
	}
}

func TestStates(t *testing.T) {
	q := queuetest.Open(t, river.Type, stage(t, 0), "schema: jobs")
	all := q.Messages()
	m := all["1"]
	if len(all) != 6 || all["4"].Place != dossier.WithWorker || all["5"].Place != dossier.InLiveQueue || all["6"].Place != dossier.InLiveQueue {
		t.Errorf("%d messages, or one in the wrong place", len(all))
	}
	if m.Type != "charge" || m.Tries != 2 || m.Fields["amount"] != "9007199254740993" || !slices.Equal(m.Errors, []string{`first, "quoted" {x}`, "délai"}) {
		t.Errorf("%+v %v", m.Row, m.Fields)
	}
	q.SQL("UPDATE jobs.river_job SET state = 'completed', attempt = 3 WHERE id = 1")
	if q.Change(q.Requeue, m.Original) == nil {
		t.Fatal("a completed job was run again")
	}
	if restored, err := q.PutBack(m.Original); err != nil || string(restored.Get("state")) != "discarded" || string(restored.Get("attempt")) != "3" {
		t.Errorf("restoring a job that completed without its effect: %v", err)
	}
}

func TestAJobWithAUniqueTwinIsNotHandedBack(t *testing.T) {
	q := queuetest.Open(t, river.Type, stage(t, 0), "schema: jobs")
	// River's default states: all but cancelled and discarded. Job 8 is cancelled, and job 7 completed.
	const makeUnique = "UPDATE jobs.river_job SET unique_key = 'k', unique_states = '11110101' WHERE id IN "
	q.SQL(makeUnique + "(1, 8)")
	alone := q.Messages()["1"]
	if alone.CannotRequeue != "" {
		t.Errorf("a cancelled job counts as a twin: %s", alone.CannotRequeue)
	}
	q.SQL(makeUnique + "(7)")
	const want = "job 7, which is completed, has its unique key"
	if all := q.Messages(); !strings.Contains(all["1"].CannotRequeue, want) || all["2"].CannotRequeue != "" {
		t.Errorf("%q, %q", all["1"].CannotRequeue, all["2"].CannotRequeue)
	}
	if err := q.Change(q.Requeue, alone.Original); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("handing back after the twin came: %v", err)
	}
}
