package setup

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	neturl "net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// patient is a sound shop with three failed payments, and two that succeeded a day earlier.
func patient(t *testing.T, options shop.Options) (*shoptest.World, clitest.CLI) {
	if options.Database != "" {
		if err := shop.Install(t.Context(), options.Database, shop.Symfony{}); err != nil {
			t.Fatal(err)
		}
	}
	w := shoptest.New(t, options)
	w.Failed(1, 3)
	for n := 4; n <= 5; n++ {
		order := shoptest.Order(n)
		age := time.Duration(50+n) * time.Hour
		id := w.Sim.Seed(simulator.Object{Reference: order.Reference, Amount: order.Amount, Currency: order.Currency, Created: time.Now().Add(-age)})
		w.Seed(shop.Leftover{Order: order, State: dossier.Succeeded, ExternalID: id, Age: age, NoMessage: true})
	}
	return w, clitest.New(t, w.Shop.Config(shop.Settings{}))
}

func TestDoctorPassesASoundShopWithEachProvider(t *testing.T) {
	t.Parallel()
	w, cli := patient(t, shop.Options{})
	examine(t, cli, 0).finds("journal", "warning", "reprise migrate")
	if w.Value("SELECT to_regnamespace('reprise')") != "" {
		t.Error("doctor made the journal")
	}
	cli.Must("migrate")
	for _, provider := range []string{"stripe", "mollie", "http"} {
		cli.Configure(w.Shop.Config(shop.Settings{Provider: provider, Canary: shoptest.Canary}))
		examine(t, cli, 0).passes("database", "clock", "journal", "account", "columns", "states", "unique-key", "statements",
			"messages", "fields", "live-queue", "known-success", "time-zone", "privileges", "replay")
	}
	cli.Configure(w.Shop.Config(shop.Settings{Provider: "http"}))
	examine(t, cli, 0).finds("account", "warning", `"absence"`)
	cli.Configure(w.Shop.Config(shop.Settings{Provider: "http", Canary: "CMD-NEVER"}))
	examine(t, cli, 5).finds("account", "failure", "canary")
	if w.Sim.Writes("CMD-1") != 0 {
		t.Error("doctor sent something")
	}
}

func TestDoctorNamesEachMistakeOfTheConfiguration(t *testing.T) {
	t.Parallel()
	w, cli := patient(t, shop.Options{})
	sound := written(cli)
	for _, c := range []struct{ old, new, check, level, says string }{
		{"state: status", "state: statut", "columns", "failure", `did you mean "status"`},
		{"        updated_at: updated_at\n", "", "columns", "warning", "map updated_at"},
		{"unknown: unknown", "unknown: inconnu", "states", "failure", `"unknown" (3 rows)`},
		{"currency: currency\n", "currency: order_ref\n", "states", "failure", "3 intentions cannot be read"},
		{"key: idempotency_key", "key: order_ref", "unique-key", "failure", "order_ref"},
		{"SET paid = true", "SET payed = true", "statements", "failure", "payed"},
		{"VALUES (@reference)", "VALUES (@referense)", "statements", "failure", `did you mean "reference"`},
		{"type: symfony,", "type: symfony, table: messages,", "messages", "failure", "table_name"},
		{"ChargeOrder]", "ChargeOrders]", "messages", "warning", `App\Message\ChargeOrder (3)`},
		{"key: idempotencyKey", "key: idempotency_key", "fields", "failure", `did you mean "idempotencyKey"`},
		{"key: idempotencyKey", "key: orderRef", "fields", "warning", "no intention has the key"},
		{"amount_minor: amount,", "amount_decimal: amount,", "fields", "warning", "differs from the intention's"},
		{"{async: default}", "{bulk: bulk}", "live-queue", "warning", "transport async"},
		{"{async: default}", "{bulk: bulk}", "replay", "warning", "3 messages cannot be handed back"},
		{"account: acct_demo", "account: acct_other", "account", "failure", "leads to account acct_demo"},
		{"metadata.order", "metadata.cart", "known-success", "failure", `correct the provider's "reference"`},
		{"reference: order_ref", "reference: idempotency_key", "known-success", "failure", `with "CMD-4" as its reference`},
		{"amount_minor: amount_cents", "amount_decimal: amount_cents", "known-success", "warning", "10.00 EUR at the provider"},
		{"timezone: UTC", "timezone: Asia/Tokyo", "time-zone", "failure", "9h earlier than their payments"},
		{"type: symfony,", "type: symfony, timezone: America/Lima,", "time-zone", "failure", "5h later than their own stamps"},
		{"converge_within: 72h", "converge_within: 72h\n    retention: 1h", "retention", "failure", "too short"},
		{"{via: queue}", `{via: command, command: [bin/console, "{id}"]}`, "replay", "failure", "cannot be started"},
		{"{via: queue}", `{via: command, command: [sh, "{uuid}"]}`, "replay", "failure", `placeholder "uuid"`},
		{"{via: queue}", `{via: command, command: [sh, all]}`, "replay", "failure", "names no message"},
		{"{via: queue}", `{via: command, command: [sh, "{id}"], env: [PATH]}`, "replay", "ok", "was not run"},
		{"{via: queue}", `{via: http, url: "` + w.Shop.URL + `"}`, "replay", "warning", "no JSON body"},
	} {
		t.Run(c.check, func(t *testing.T) {
			cli.T = t
			cli.Configure(sound)
			edit(cli, c.old, c.new)
			result := examine(t, cli, map[string]int{"failure": 5}[c.level])
			finding := result.finds(c.check, c.level, c.says)
			if c.level != "ok" && finding.Get("line").Int() == 0 && c.check != "unique-key" {
				t.Errorf("no line in %s", finding.Raw)
			}
			// The checks before and after it have run all the same.
			result.finds("database", "ok")
			result.finds("privileges", "ok")
		})
	}
}

func TestDoctorGoesOnWithoutItsDatabaseOrItsProvider(t *testing.T) {
	t.Parallel()
	w, cli := patient(t, shop.Options{})
	cli.Configure(w.Shop.Config(shop.Settings{Database: "postgres://shop:hunter2@/shop?host=" + t.TempDir()}))
	result := examine(t, cli, 5)
	result.finds("database", "failure", "cannot connect")
	result.finds("columns", "skipped")
	result.passes("account")
	lacks(t, result.Stdout+result.Stderr, "hunter2")

	cli.Configure(w.Shop.Config(shop.Settings{}))
	edit(cli, "mode: test", "mode: live", simulator.APIKey, "rk_live_hunter2")
	result = examine(t, cli, 5)
	result.finds("account", "failure")
	result.passes("columns", "fields")
	lacks(t, result.Stdout+result.Stderr, "hunter2")
}

func TestDoctorSeesClocksAndDatesThatAreOff(t *testing.T) {
	t.Parallel()
	w, cli := patient(t, shop.Options{})
	target, err := neturl.Parse(w.Sim.URL)
	w.Check(err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(reply *http.Response) error {
		reply.Header.Set("Date", time.Now().Add(-20*time.Minute).UTC().Format(http.TimeFormat))
		return nil
	}
	slow := httptest.NewServer(proxy)
	defer slow.Close()
	edit(cli, w.Sim.URL, slow.URL)
	w.Exec("UPDATE idempotency_keys SET status = E'\\x1b[2Jodd', created_at = now() AT TIME ZONE 'UTC' + interval '2 hours' WHERE order_ref = 'CMD-1'")
	result := examine(t, cli, 5)
	result.finds("clock", "failure", "the provider", "behind")
	result.finds("time-zone", "failure", "in the future")
	lacks(t, cli.Run("doctor").Says("Fix, line ", "odd", "3 failures").Stdout, "\x1b")
}

func TestAReadOnlyRoleIsEnoughAndTheGrantsAreRight(t *testing.T) {
	t.Parallel()
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		w, cli := patient(t, shop.Options{Database: url})
		role := "CREATE ROLE looker LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO looker"
		owner := "//postgres@"
		if sqldb.DialectOf(url) == sqldb.MySQL {
			role = "CREATE USER looker@localhost; GRANT SELECT ON * TO looker@localhost"
			owner = "//root@"
		}
		dbtest.Script(t, url, role)
		cli.Configure(w.Shop.Config(shop.Settings{Database: strings.Replace(url, owner, "//looker@", 1)}))
		result := examine(t, cli, 0)
		result.passes("columns", "states", "unique-key", "fields", "known-success")
		for _, statement := range advice(result.finds("privileges", "warning", "idempotency_keys, messenger_messages")) {
			dbtest.Script(t, url, statement)
		}
		examine(t, cli, 0).passes("privileges")

		if sqldb.DialectOf(url) == sqldb.MySQL {
			dbtest.Script(t, url, "ALTER TABLE messenger_messages ENGINE=MyISAM; DROP TABLE receipts; ALTER TABLE orders ENGINE=MyISAM")
			result = examine(t, cli, 5)
			result.finds("tables", "failure", "messenger_messages uses MyISAM", "ENGINE=InnoDB")
			result.finds("statements", "failure", "orders uses MyISAM")
			result.finds("journal", "warning", `"embedded"`)
			return
		}
		clitest.New(t, w.Shop.Config(shop.Settings{})).Must("migrate")
		for _, says := range []string{"may not read the journal", "may not write to the journal"} {
			dbtest.Script(t, url, strings.Join(advice(examine(t, cli, 0).finds("journal", "warning", says)), ";"))
		}
		examine(t, cli, 0).passes("journal")
		dbtest.Script(t, url, "ALTER TABLE idempotency_keys ENABLE ROW LEVEL SECURITY; REVOKE SELECT ON messenger_messages FROM looker")
		result = examine(t, cli, 5)
		result.finds("tables", "warning", "row-level security")
		result.finds("messages", "failure", "messenger_messages")
	})
}

func TestDoctorSeesWhichLiveQueuesAreOutOfSight(t *testing.T) {
	t.Parallel()
	_, cli := patient(t, shop.Options{Queue: shoptest.Laravel})
	examine(t, cli, 0).passes("live-queue")
	edit(cli, "type: laravel,", "type: laravel, connections: [],")
	examine(t, cli, 0).finds("live-queue", "warning", "connection database")
	edit(cli, "{via: queue}", `{via: command, command: [php, artisan, "{uuid}"]}`)
	examine(t, cli, 5).finds("replay", "failure", "artisan")

	w, cli := patient(t, shop.Options{Queue: shoptest.Table})
	examine(t, cli, 0).passes("live-queue")
	edit(cli, shoptest.Table.YAML(), "{type: table, table: failed_jobs, fields: {key: idempotencyKey}}")
	w.Exec("UPDATE failed_jobs SET payload = '{' WHERE id = 1")
	result := examine(t, cli, 0)
	result.finds("live-queue", "warning", `add "live"`)
	result.finds("messages", "warning", "1 message cannot be decoded")
}

func TestDoctorChecksAStatementsPeriod(t *testing.T) {
	t.Parallel()
	_, cli := patient(t, shop.Options{})
	ago := func(hours time.Duration) string {
		return time.Now().UTC().Add(-hours * time.Hour).Format(time.DateTime)
	}
	edit(cli, "provider: stripe", "provider: bank", "providers:\n", fmt.Sprintf(
		"providers:\n  bank: {type: statement, file: export.csv, covers: {from: %s, to: %s}, columns: {reference: Order}}\n", ago(100), ago(40)))
	examine(t, cli, 5).finds("account", "failure", "export.csv")
	if err := os.WriteFile(filepath.Join(cli.Dir, "export.csv"), []byte("Order;Note\nCMD-4;a\nCMD-5;b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	result := examine(t, cli, 0)
	result.passes("account", "known-success")
	result.finds("period", "warning", "proves no absence")
	text := written(cli)
	at := strings.Index(text, "to: ") + len("to: ")
	cli.Configure(text[:at] + ago(1) + text[at+len(time.DateTime):])
	examine(t, cli, 0).passes("period")
}
