//go:build stacks

package setup

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/test/workers"
)

const orders, charged = 10, 3

// expectVerdicts lets the provider's ledger say which orders were charged.
func expectVerdicts(t *testing.T, app *workers.App, cli clitest.CLI, uncharged string) {
	t.Helper()
	codes := cli.Must("preview", "--json").ByKey("dossier", "code")
	for n := 1; n <= orders; n++ {
		want := uncharged
		if app.Provider.Effects(workers.Reference(n)) > 0 {
			want = "effect-confirmed"
		}
		if got := codes[workers.Key(n)]; got != want || len(codes) != orders {
			t.Fatalf("%s is %q, want %q, among %v", workers.Key(n), got, want, codes)
		}
	}
}

func TestSixAnswersReachTheRightVerdictsOnSymfony(t *testing.T) {
	t.Parallel()
	app := workers.Symfony(t, dbtest.Postgres(t))
	app.Outage(orders, charged)
	cli := newcomer(t).With("STRIPE_API_KEY=" + simulator.APIKey)

	// A seventh question would keep init from ending.
	term := cli.Terminal("init", "--database", app.URL)
	term.Expect("Intentions: idempotency_keys", "messenger_messages (symfony), with 10 failed")
	term.Expect("In which time zone", "enter submit").Type("\x15UTC\r")
	term.Expect("Who can say", "enter submit").Type("\r")
	term.Expect("Which Stripe account", "enter submit").Type(simulator.Account + "\r")
	term.Expect("Where does a payment carry", "enter submit").Type("\x15metadata.order\r")
	term.Expect("May reprise hand", "{async: default}", "enter submit").Type("j\r")
	term.Expect("When a reply is lost", "enter submit").Type("\r")
	term.Expect("Wrote reprise.yaml", "reprise doctor").Exit(0)
	lacks(t, settings(cli), "writes", "sends_key")
	simulate(cli, app.Provider.URL)

	examine(t, cli, 0).passes("database", "account", "columns", "states", "unique-key", "fields", "live-queue", "known-success", "time-zone", "replay")
	// The outage has only just happened.
	expectVerdicts(t, app, cli, "too-recent")
	edit(cli, "quiet_period: 5m", "quiet_period: 0s")
	expectVerdicts(t, app, cli, "effect-absent")
}

func TestInitKnowsEachStack(t *testing.T) {
	for name, c := range map[string]struct {
		setUp func(*testing.T) *workers.App
		want  []string
	}{
		"symfony with json on mariadb": {
			func(t *testing.T) *workers.App { return workers.Symfony(t, dbtest.MariaDB(t), "APP_SERIALIZER=json") },
			[]string{"journal: embedded", "type: symfony", `messages: [App\Message\ChargeOrder]`, "key: idempotencyKey", "reference: order.ref", "amount_minor: amount\n"},
		},
		"laravel": {
			func(t *testing.T) *workers.App { return workers.Laravel(t, dbtest.MariaDB(t)) },
			[]string{"type: laravel", "live_table: jobs", "app_key: ${APP_KEY}", `App\Jobs\ChargeOrderEncrypted`, "key: idempotencyKey"},
		},
		"river": {
			func(t *testing.T) *workers.App { return workers.River(t, dbtest.Postgres(t)) },
			[]string{"type: river", "messages: [charge_order]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app := c.setUp(t)
			app.Outage(orders, charged)
			cli := newcomer(t).With("STRIPE_API_KEY="+simulator.APIKey, "APP_KEY="+workers.AppKey)
			cli.Must(append([]string{"init", "--database", app.URL}, stripeAnswers...)...)
			holds(t, settings(cli), c.want...)
			lacks(t, settings(cli), "replay", "writes", "sends_key")
			lacks(t, written(cli), workers.AppKey, simulator.APIKey, workers.Key(1))
			simulate(cli, app.Provider.URL)
			edit(cli, "quiet_period: 5m", "quiet_period: 0s")
			checked := examine(t, cli, 0)
			checked.passes("columns", "states", "unique-key", "fields", "known-success", "time-zone")
			if strings.HasPrefix(name, "symfony") {
				// Symfony stores a repeated error once.
				checked.finds("messages", "warning", "more tries than stored errors")
			} else {
				checked.passes("messages")
			}
			expectVerdicts(t, app, cli, "no-command")

			edit(cli, "# replay: {via: queue}", "replay: {via: queue}")
			cli.Configure(strings.Replace(written(cli), "# transports:", "transports:", 1))
			examine(t, cli, 0).passes("live-queue", "replay")
			expectVerdicts(t, app, cli, "effect-absent")

			if name == "laravel" {
				examine(t, cli.With("APP_KEY=base64:"+strings.Repeat("A", 43)+"="), 5).finds("messages", "failure", "another key", "APP_KEY")
				// Without the key, init still writes all that the other jobs show.
				blind := newcomer(t)
				blind.Must(append([]string{"init", "--database", app.URL}, stripeAnswers...)...).Says("export APP_KEY=")
				holds(t, settings(blind), "app_key: ${APP_KEY}", "key: idempotencyKey")
			}
		})
	}
}
