package setup

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

const localFlow = "version: 1\ndatabase: %q\ntimezone: UTC\nflows:\n  f:\n    provider: none\n    intentions: {retention: forever, %s}\n"

const mapping = `table: t, columns: {key: k, state: status, created_at: at, reference: ref, external_id: psp, correlation_id: trace},
      states: {succeeded: [réussi, "it's done"], failed_final: refusé, unknown: inconnu}`

func TestTheAdvisedIndexesAreUsedAndEndTheFinding(t *testing.T) {
	t.Parallel()
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		rows := "generate_series(1, 20000) seq"
		status := "text"
		analyze := "ANALYZE t"
		if sqldb.DialectOf(url) == sqldb.MySQL {
			rows = "seq_1_to_20000"
			status = "ENUM('inconnu', 'réussi', 'it''s done', 'refusé', 'autre')"
			analyze = "ANALYZE TABLE t"
		}
		dbtest.Script(t, url, `CREATE TABLE t (k varchar(40), status `+status+`, at timestamp, ref bigint, psp text, trace numeric(20));
			INSERT INTO t SELECT concat('k', seq), 'réussi', '2026-01-01 10:00:00', seq, concat('pi_', seq), seq FROM `+rows+`;
			UPDATE t SET status = 'inconnu' WHERE ref <= 5; CREATE INDEX second_place ON t (at, ref)`)
		text := fmt.Sprintf(localFlow, url, mapping)
		cli := clitest.New(t, text)
		for _, finding := range []struct {
			check, level string
			code, count  int
		}{{"unique-key", "failure", 5, 1}, {"indexes", "warning", 0, 4}} {
			statements := advice(examine(t, cli, finding.code).finds(finding.check, finding.level))
			if len(statements) != finding.count {
				t.Errorf("advice: %q", statements)
			}
			for _, statement := range statements {
				dbtest.Script(t, url, statement)
			}
		}
		examine(t, cli, 0).passes("unique-key", "indexes")

		// No index may hide a state that is not mapped.
		dbtest.Script(t, url, "UPDATE t SET status = 'autre' WHERE ref = 6; UPDATE t SET status = NULL WHERE ref = 7; "+analyze)
		examine(t, cli, 5).finds("states", "failure", `"" (1 row), "autre" (1 row)`)
		cfg, err := config.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		spy := &explainer{Querier: dbtest.Open(t, url).ReadOnly()}
		reader := intentions.NewReader(spy, cfg.Flows[0], cfg.Timezone.Location)
		if _, err := reader.Mapping(t.Context()); err != nil {
			t.Fatal(err)
		}
		spy.plans = "" // that read a bounded sample, to see how the table spells its accents
		if err := reader.Scan(t.Context(), intentions.Unfinished, nil); err != nil {
			t.Fatal(err)
		}
		if err := reader.Find(t.Context(), "77", nil); err != nil {
			t.Fatal(err)
		}
		holds(t, spy.plans, "reprise_t_unique", "reprise_t_ref", "reprise_t_psp", "reprise_t_trace")
		lacks(t, spy.plans, "Seq Scan", "|ALL|", "|index|")
	})
}

func TestOnlyAnIndexThatServesCounts(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t)
	const (
		table   = "table: t, columns: {key: k, state: status, created_at: at}"
		charges = table + `, where: "op = 'charge'"`
		query   = `query: "SELECT t.k AS key, status AS state, at AS created_at FROM t WHERE t.op = 'charge'"`
		open    = " WHERE (status IS NULL OR status NOT IN ('succeeded', 'failed_final'))"
	)
	for _, c := range []struct{ intentions, ddl, check, level, says string }{
		{table, "CREATE INDEX ON t (k)", "unique-key", "failure", "add a constraint"},
		{table, "CREATE UNIQUE INDEX ON t (op, k)", "unique-key", "failure", `"scope: op"`},
		{table, "CREATE UNIQUE INDEX ON t (k) WHERE status <> 'failed'", "unique-key", "failure", ""},
		{table, "CREATE UNIQUE INDEX ON t (lower(k))", "unique-key", "ok", ""},
		{table, "CREATE UNIQUE INDEX ON t (k) INCLUDE (op) WHERE k IS NOT NULL", "unique-key", "ok", ""},
		{table, "INSERT INTO t (k, status) VALUES ('twin', 'succeeded'), ('twin', 'succeeded')", "unique-key", "failure", "'twin'"},
		{charges, "CREATE UNIQUE INDEX ON t (op, k)", "unique-key", "ok", ""},
		{charges, "CREATE UNIQUE INDEX ON t (k) WHERE op = 'charge'", "unique-key", "ok", ""},
		{charges, "CREATE UNIQUE INDEX ON t (k) WHERE op = 'refund'", "unique-key", "failure", ""},
		{table + `, where: "op = 'charge' OR op = 'refund'"`, "CREATE UNIQUE INDEX ON t (op, k)", "unique-key", "failure", ""},
		{query, "CREATE UNIQUE INDEX ON t (op, k)", "unique-key", "ok", ""},
		{query, "CREATE INDEX ON t (k)", "unique-key", "failure", ""},
		{strings.Replace(table, "t,", "v,", 1), "CREATE VIEW v AS SELECT * FROM t", "unique-key", "warning", "no key is repeated"},
		{table, "CREATE UNIQUE INDEX ON t (k); CREATE INDEX ON t (status)", "indexes", "warning", "unfinished"},
		{charges, "CREATE UNIQUE INDEX ON t (op, k)", "indexes", "warning", "unfinished"},
		{charges, "CREATE UNIQUE INDEX ON t (op, k); CREATE INDEX ON t (at)" + open + " AND op = 'charge'", "indexes", "ok", ""},
		{query, "CREATE UNIQUE INDEX ON t (k); CREATE INDEX ON t (at)" + open, "indexes", "ok", ""},
	} {
		t.Run(c.ddl, func(t *testing.T) {
			dbtest.Script(t, url, "DROP TABLE IF EXISTS t CASCADE; CREATE TABLE t (op varchar(20), k varchar(40), status text, at timestamptz); "+c.ddl)
			examine(t, clitest.New(t, fmt.Sprintf(localFlow, url, c.intentions)), map[string]int{"failure": 5}[c.level]).finds(c.check, c.level, c.says)
		})
	}
}

// explainer gathers the plans of the statements that it is given, instead of running them.
type explainer struct {
	sqldb.Querier
	plans string
}

func (e *explainer) Query(ctx context.Context, statement string, args sqldb.Args, visit func(sqldb.Row) error) error {
	if strings.Contains(statement, "information_schema") {
		return e.Querier.Query(ctx, statement, args, visit)
	}
	return e.Querier.Query(ctx, "EXPLAIN "+statement, args, func(row sqldb.Row) error {
		e.plans += string(bytes.Join(row.Values, []byte("|"))) + "\n"
		return nil
	})
}
