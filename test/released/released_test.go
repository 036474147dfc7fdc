// Package released opens what each release stored. A folder of testdata is never edited; add one with
//
//	go test ./test/released -run Freeze -freeze NAME
package released

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/replay"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

const carrierSecret = "secret of the carrier"

func connect(t *testing.T, config string, w *shoptest.World) clitest.CLI {
	return clitest.New(t, config).With("DATABASE_URL="+w.URL, "STRIPE_URL="+w.Sim.URL, "REPRISE_AUTHOR=operator",
		"CARRIER_SECRET="+carrierSecret, "EVENTS_SECRET=whsec_c2VjcmV0IG9mIHRoZSBldmVudHM=")
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func restore(t *testing.T, dir string) (*shoptest.World, clitest.CLI) {
	url := dbtest.Postgres(t)
	dbtest.Script(t, url, read(t, dir, "database.sql"))
	w := shoptest.New(t, shop.Options{Database: url})
	cli := connect(t, read(t, dir, "reprise.yaml"), w)
	return w, cli
}

func migrationSums(t *testing.T) []string {
	files, _ := filepath.Glob("../../internal/*/migrations/*.sql")
	var sums []string
	for _, file := range files {
		sums = append(sums, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, file))), strings.TrimPrefix(file, "../../")))
	}
	return sums
}

func TestEachReleaseOpensWhole(t *testing.T) {
	dirs, _ := filepath.Glob("testdata/*")
	if len(dirs) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) { opensWhole(t, dir) })
	}
}

func opensWhole(t *testing.T, dir string) {
	for sum := range strings.Lines(read(t, dir, "migrations.sha256")) {
		if !slices.Contains(migrationSums(t), sum) {
			t.Errorf("a released migration was edited or removed: %s", sum)
		}
	}
	w, cli := restore(t, dir)
	looksTheSame := func() {
		cli.Must("audit", "verify")
		stillSays(t, read(t, dir, "audit.jsonl"), cli.Must("audit", "export", "--json").Stdout)
		stillSays(t, read(t, dir, "runs.jsonl"), cli.Must("runs", "--json").Stdout)
		planStillHolds(t, dir, cli)
		if code := cli.Must("show", "pay-4", "--json").Lines("dossier")[0].Text("code"); code != "closed-by-decision" {
			t.Errorf("the abandoned payment is %s", code)
		}
		if filepath.Base(dir) != firstRelease {
			noteStillShows(t, cli)
			deadLetterStillOpens(t, w)
		}
	}
	looksTheSame()
	cli.Must("migrate", "--kit")
	looksTheSame()

	pool, err := sqldb.OpenPool(w.URL)
	w.Check(err)
	defer pool.Close()
	for query, want := range map[string]string{
		`SELECT outcome || result::text FROM reprise_kit.reserve('shop', 'stock-1', 'f1')`: `succeeded{"left": 4}`,
		`SELECT outcome FROM reprise_kit.reserve('shop', 'stock-2', 'f2')`:                 "unknown",
		`SELECT first_delivery || result::text FROM reprise_kit.inbox('mailer', 'm-1')`:    `false"sent"`,
		`SELECT applied || state FROM reprise_kit.advance('CMD-1', 2, 'shipped')`:          "falsedelivered",
		`SELECT state FROM reprise_kit.outbox WHERE id = 'event-1'`:                        "pending",
		`SELECT reference FROM reprise_kit.webhooks`:                                       "CMD-1",
	} {
		var got string
		if err := pool.QueryRow(t.Context(), query).Scan(&got); err != nil || got != want {
			t.Errorf("%s\n got %s, %v\nwant %s", query, got, err, want)
		}
	}

	// The decision, the archive and the chain still do their work.
	w.Shop.StartWorker()
	cli.Must("arbitrate", "pay-4", "--decision", "reopen", "--yes", "--reason", "wanted after all")
	cli.Must("replay", "--flow", "payments", "--yes", "--reason", "the rest")
	for _, reference := range []string{"CMD-4", "CMD-5", "CMD-6"} {
		if effects := w.Sim.Effects(reference); effects != 1 {
			t.Errorf("%s has %d effects", reference, effects)
		}
	}
	cli.Must("audit", "verify")
}

// stillSays allows a later release to add fields to JSON lines, and nothing else.
func stillSays(t *testing.T, was, is string) {
	t.Helper()
	var compare func(path string, was, is gjson.Result)
	compare = func(path string, was, is gjson.Result) {
		if was.Type != gjson.JSON || (was.IsArray() && len(was.Array()) != len(is.Array())) {
			if was.Raw != is.Raw {
				t.Errorf("%s was %s, and is %s", path, was.Raw, is.Raw)
			}
			return
		}
		was.ForEach(func(key, value gjson.Result) bool {
			compare(path+"."+key.String(), value, is.Get(gjson.Escape(key.String())))
			return true
		})
	}
	compare("line", gjson.Get(was, "..@this"), gjson.Get(is, "..@this"))
}

// planStillHolds cannot replay the plan, which is bound to the server that made it. It shows that the
// plan reads as unedited, and that the same rows still give the facts that it saw.
func planStillHolds(t *testing.T, dir string, cli clitest.CLI) {
	cli.Must("preview", "--flow", "payments", "--out", "again.json")
	var dossiers [2][]replay.Planned
	for i, text := range []string{read(t, dir, "plan.json"), read(t, cli.Dir, "again.json")} {
		plan, err := replay.ReadPlan(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		dossiers[i] = plan.Dossiers
	}
	if len(dossiers[0]) != 2 || !slices.Equal(dossiers[0], dossiers[1]) {
		t.Errorf("the plan held %+v, and would now hold %+v", dossiers[0], dossiers[1])
	}
}

func TestAnOldJournalCanBeHaltedAndVerifiedBeforeItsUpgrade(t *testing.T) {
	w, cli := restore(t, "testdata/v1")
	cli.Run("reconcile", "--yes").Expect(1).Says("reprise migrate")
	cli.Must("halt", "--reason", "no time for an upgrade")
	cli.Must("audit", "verify")

	// Its entries have no seal, and its rows are not frozen yet.
	for _, edit := range []struct{ table, column, value string }{
		{"runs", "author", "'someone else'"},
		{"attempts", "outcome", "'skipped'"},
		{"attempts", "result", "result - 'tried'"},
		{"attempts", "intent", "intent - 'decision'"},
	} {
		names := strings.NewReplacer("$table", "reprise."+edit.table, "$column", edit.column, "$value", edit.value)
		dbtest.Script(t, w.URL, names.Replace("CREATE TABLE saved AS TABLE $table; UPDATE $table SET $column = $value"))
		cli.Run("audit", "verify").Expect(5).Says("was edited")
		dbtest.Script(t, w.URL, names.Replace("UPDATE $table t SET $column = s.$column FROM saved s WHERE s.id = t.id; DROP TABLE saved"))
	}
	cli.Must("migrate")
	cli.Must("audit", "verify")
}

func TestWhatIsNewerThanTheBinaryIsRefused(t *testing.T) {
	const dir = "testdata/v1"
	w, cli := restore(t, dir)
	cli.Must("migrate", "--kit")
	w.Check(os.WriteFile(filepath.Join(cli.Dir, "plan.json"), []byte(`{"reprise_plan": 99}`), 0o600))
	cli.Run("replay", "--plan", "plan.json", "--yes", "--reason", "x").Expect(2).Says("format 99", "upgrade reprise")

	for _, schema := range []string{"reprise", "reprise_kit"} {
		w.Exec("INSERT INTO " + schema + ".migrations (version_id, is_applied) VALUES (99, true)")
		for _, command := range []string{"preview", "show pay-5", "reconcile --yes", "replay --yes --reason x", "purge --key pay-2 --yes", "migrate --kit"} {
			cli.Run(strings.Fields(command)...).Expect(1).Says("version 99", "upgrade reprise")
		}
		w.Exec("DELETE FROM " + schema + ".migrations WHERE version_id = 99")
	}

	cli.Configure(strings.Replace(read(t, dir, "reprise.yaml"), "version: 1", "version: 99", 1))
	cli.Run("preview").Expect(2).Says("upgrade reprise")
}
