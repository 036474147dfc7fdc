package table_test

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/table"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/queuetest"
)

// Two tables, between which a message moves.
const (
	movingSchema = `
		CREATE TABLE dead (n bigint PRIMARY KEY, body text, last_error text, died timestamp NULL, tenant text,
			twice bigint GENERATED ALWAYS AS (n * 2) STORED);
		CREATE TABLE todo (id bigint PRIMARY KEY, body text, tries int DEFAULT 0);
		INSERT INTO dead (n, body, last_error, died, tenant) VALUES
			(1, '{"key": "pay-1", "a.b": {"c": [1.10, true]}}', 'timeout', '2026-03-29 01:30:00', 'acme'), (2, '{"key": "pay-2"}', 'timeout', '2026-03-29 01:30:00', NULL);
		INSERT INTO todo (id, body) VALUES (9, '{"key": "pay-9"}')`
	plain  = "table: dead\ncolumns: {id: n, payload: body, error: last_error, failed_at: died}\n"
	moving = plain + `
live: SELECT id, body AS payload FROM todo
requeue: INSERT INTO todo (id, body) VALUES (@n, @payload)
take_back: DELETE FROM todo WHERE id = @live_id AND tries = 0`
)

const solidQueueSchema = `
	CREATE TABLE solid_queue_jobs (id bigint PRIMARY KEY, queue_name text, class_name text, arguments text, priority int,
		active_job_id text, finished_at timestamp NULL, created_at timestamp NULL, updated_at timestamp NULL);
	CREATE TABLE solid_queue_failed_executions (job_id bigint PRIMARY KEY, error text, created_at timestamp NULL,
		FOREIGN KEY (job_id) REFERENCES solid_queue_jobs (id) ON DELETE CASCADE);
	CREATE TABLE solid_queue_ready_executions (job_id bigint PRIMARY KEY, queue_name text, priority int, created_at timestamp NULL);
	INSERT INTO solid_queue_jobs (id, class_name, arguments) VALUES
		(1, 'Charge', '{"arguments": ["pay-1"]}'), (2, 'Charge', '{"arguments": ["pay-2"]}'), (3, 'Charge', '{"arguments": ["pay-3"]}');
	INSERT INTO solid_queue_failed_executions VALUES (1, 'timeout', '2026-03-29 01:30:00'), (2, 'timeout', '2026-03-29 01:30:00')`

// solidQueueRecipe is the manual's recipe, from its "query" on.
func solidQueueRecipe(t *testing.T) string {
	manual, err := os.ReadFile("../../../docs/queues.md")
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile("(?s)### Solid Queue.*?\n( +query:.*?)```").FindStringSubmatch(string(manual))[1]
}

func TestConformance(t *testing.T) {
	for server, create := range dbtest.Servers {
		stage := func(schema string) func(testing.TB) string {
			return func(t testing.TB) string {
				url := create(t)
				dbtest.Script(t, url, schema)
				return url
			}
		}
		t.Run(server+"/table", func(t *testing.T) {
			queuetest.Run(t, queuetest.Subject{
				Type: table.Type, Options: moving, Stage: stage(movingSchema), Key: "key",
				Edit:    "UPDATE dead SET body = REPLACE(body, 'pay', 'PAY')",
				Damage:  "UPDATE dead SET body = LEFT(body, 15) WHERE n = %s",
				Deliver: "UPDATE todo SET tries = 1",
			})
		})
		t.Run(server+"/query", func(t *testing.T) {
			queuetest.Run(t, queuetest.Subject{
				Type: table.Type, Options: solidQueueRecipe(t), Stage: stage(solidQueueSchema), Key: "arguments.0",
				Edit:    "UPDATE solid_queue_jobs SET arguments = REPLACE(arguments, 'pay', 'PAY')",
				Damage:  "UPDATE solid_queue_jobs SET arguments = NULL WHERE id = %s",
				Deliver: "DELETE FROM solid_queue_ready_executions",
			})
		})
	}
}

func TestPlainTable(t *testing.T) {
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		dbtest.Script(t, url, movingSchema+"; UPDATE dead SET died = NULL WHERE n = 2")
		q := queuetest.Open(t, table.Type, url, plain)
		all := q.Messages()
		m := all["1"]
		if m.Fields["a.b.c.0"] != "1.10" || m.Fields["a.b.c.1"] != "true" || m.Fields["column:tenant"] != "acme" || m.Command != string(m.Original.Get("body")) {
			t.Errorf("%v", m.Fields)
		}
		if m.CannotRequeue == "" || q.Change(q.Requeue, m.Original) == nil || m.Invalid != "" || all["2"].Invalid == "" {
			t.Errorf("%+v, %+v", m.Row, all["2"].Row)
		}
		queuetest.NeedsZone(t, table.Type, url, plain)
	})
}

func TestBinaryIDsAndPayloads(t *testing.T) {
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		schema := `CREATE TABLE dead (id bytea PRIMARY KEY, payload bytea, failed_at int); INSERT INTO dead VALUES ('\x00ff27', '{"key": 1}', 1700000000)`
		if sqldb.DialectOf(url) == sqldb.MySQL {
			schema = strings.NewReplacer("id bytea", "id binary(3)", "bytea", "blob", `'\x`, "x'").Replace(schema)
		}
		dbtest.Script(t, url, schema)
		q := queuetest.Open(t, table.Type, url, "table: dead")
		m := q.Messages()["00ff27"]
		if err := q.Change(q.Close, m.Original); err != nil || m.Fields["key"] != "1" || m.FailedAt.Unix() != 1700000000 {
			t.Fatalf("%v: %+v", err, m.Row)
		}
		if restored, err := q.PutBack(m.Original); err != nil || !restored.Equal(m.Original) {
			t.Errorf("restored other bytes: %v", err)
		}
	})
}

func TestStatementsThatWouldLoseAMessage(t *testing.T) {
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		dbtest.Script(t, url, movingSchema)
		for options, want := range map[string]string{
			plain + "requeue: INSERT INTO todo (id) SELECT n FROM dead WHERE n = @id AND n < 0":                                 "matched no row",
			plain + "requeue: UPDATE dead SET tenant = tenant WHERE n = @id":                                                    "still shows as failed",
			"query: SELECT n AS id, body AS payload, died AS failed_at FROM dead;\nrequeue: INSERT INTO todo (id) VALUES (@id)": "still shows as failed",
		} {
			q := queuetest.Open(t, table.Type, url, options)
			err := q.Change(q.Requeue, q.Messages()["1"].Original)
			if err == nil || !strings.Contains(err.Error(), want) || len(q.Messages()) != 2 {
				t.Errorf("%s\ngot %v, want %q", options, err, want)
			}
		}
	})
}

func TestFaultsInTheConfiguration(t *testing.T) {
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		dbtest.Script(t, url, movingSchema)
		db := dbtest.Open(t, url).ReadOnly()
		for options, want := range map[string]string{
			"columns: {id: n}":                        `one of "table" and "query"`,
			"table: dead":                             `no column "id" (it has n, body`,
			"table: dead\ncolumns: {paylaod: body}":   `did you mean "payload"`,
			plain + "where: nothing = 1":              "nothing",
			plain + "close: DELETE FROM dead":         "use @id",
			plain + "close: DELETE FROM t WHERE @idd": `line 3: unknown argument "idd"`,
			plain + "take_back: SELECT @id":           `needs "live"`,
		} {
			opened, err := table.Type.Open(queuetest.Options(t, options), queues.Env{DB: db})
			if err == nil {
				err = opened.Reader.List(t.Context(), func(queues.Ref) {})
			}
			if _, ok := errors.AsType[*config.Error](err); !ok || !strings.Contains(err.Error(), want) {
				t.Errorf("%s\ngot %v, want %q", options, err, want)
			}
		}
	})
}
