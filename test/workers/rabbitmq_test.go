//go:build stacks

package workers

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/amqptest"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

var (
	onlyLive   = []string{LiveTransport}
	onlyFailed = []string{FailureTransport}
)

var rabbitStacks = map[string]func(*testing.T) *RabbitApp{
	"json dead letters":    func(t *testing.T) *RabbitApp { return JSONOnRabbit(t) },
	"symfony dead letters": func(t *testing.T) *RabbitApp { return SymfonyWithDeadLetters(t, 0) },
	"symfony, all on rabbitmq": func(t *testing.T) *RabbitApp {
		return SymfonyOnRabbit(t, bothTransports, nil, "APP_SERIALIZER=json")
	},
	"symfony, failed on doctrine": func(t *testing.T) *RabbitApp { return SymfonyOnRabbit(t, onlyLive, nil) },
	"symfony, failed on redis": func(t *testing.T) *RabbitApp {
		return SymfonyOnRabbit(t, onlyLive, onlyFailed, "APP_SERIALIZER=json")
	},
	"symfony, live on doctrine": func(t *testing.T) *RabbitApp {
		return SymfonyOnRabbit(t, onlyFailed, nil, "APP_SERIALIZER=json")
	},
	"symfony, live on redis": func(t *testing.T) *RabbitApp { return SymfonyOnRabbit(t, onlyFailed, onlyLive) },
}

func codes(cli clitest.CLI) string { return tally(cli.Must("preview", "--json"), "dossier", "code") }

// awaitRetryWindow returns the tally of the first preview that shows nothing in flight.
func awaitRetryWindow(t *testing.T, cli clitest.CLI) (seen string) {
	t.Helper()
	clitest.Eventually(t, "the retry window to end", func() bool {
		seen = codes(cli)
		return !strings.Contains(seen, "in-flight")
	})
	return seen
}

func TestAnOutageOnRabbitMQIsRecoveredWithNoSecondCharge(t *testing.T) {
	for name, setUp := range rabbitStacks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			recoverOutageOnRabbit(t, setUp(t))
		})
	}
}

// recoverOutageOnRabbit fails 200 orders, of which 60 were charged. It replays them with the workers stopped,
// then with the provider down, then with all well.
func recoverOutageOnRabbit(t *testing.T, app *RabbitApp) {
	const orders, charged = 200, 60
	app.Outage(orders, charged)
	app.Provider.Deduplicate(false)
	cli := migrated(app.App, viaQueue)
	if app.Collects {
		cli.Must("preview").Says("200 not collected")
		expect(t, "collected", cli.Must("collect", "--yes", "--json").Summary().Text("count"), "200")
		expect(t, "messages left in the broker", app.Broker.Count(app.Broker.Dead), 0)
	}
	before := fmt.Sprintf("map[effect-absent:%d effect-confirmed:%d]", orders-charged, charged)
	expect(t, "the preview", awaitRetryWindow(t, cli), before)
	checkup := cli.Must("doctor")
	expect(t, "doctor prints the password", strings.Contains(checkup.Stdout, amqptest.Password), false)

	writes := app.Provider.Writes(Reference(1))
	replay(cli, "--key", Key(1), "--wait", "1s").Expect(4)
	clitest.Eventually(t, "the hand-back to be gone", func() bool { return app.Live() == 0 })
	app.Work()

	stopped := replay(cli, "--key", Key(2), "--key", Key(3), "--key", Key(5), "--max-failures", "3", "--wait", "8s")
	expect(t, "the outcomes with the provider down", tally(stopped.Expect(4), "attempt", "outcome"), "map[failed:3]")
	expect(t, "tries of the hand-back that no worker took in time", app.Provider.Writes(Reference(1)), writes)
	if app.Blind {
		cli.Must("show", Key(5)).Says("retry_window")
	}
	expect(t, "the preview", awaitRetryWindow(t, cli), before)

	app.Provider.SetWrites(simulator.Succeed)
	cli.Must("reconcile", "--flow", "payments", "--yes")
	expect(t, "charges after reconcile", app.Provider.Tally().Effects, charged)
	done := replay(cli, "--limit", strconv.Itoa(orders)).Expect(0)
	expect(t, "the outcomes", tally(done, "attempt", "outcome"), fmt.Sprintf("map[succeeded:%d]", orders-charged))
	expectRecovered(t, app.App, cli, orders)
}

// Symfony rejects each try, so one message that is tried three times leaves three dead letters.
func TestEveryTryOfASymfonyMessageIsOneDossier(t *testing.T) {
	t.Parallel()
	app := SymfonyWithDeadLetters(t, 2)
	copies := app.failed
	app.failed = func() int { return copies() / 3 }
	app.Outage(2, 0)
	app.failed = copies
	app.Provider.SetWrites(simulator.Succeed)
	app.Provider.Deduplicate(false)

	patient := clitest.New(t, strings.Replace(app.Config(viaQueue), retryWindow, "retry_window: 1h", 1))
	patient.Must("migrate")
	app.Work()
	replay(patient).Expect(0).Says("Collected 6 messages")
	expect(t, "the preview within the window", codes(patient), "map[in-flight:2]")
	expect(t, "charges within the window", app.Provider.Tally().Effects, 0)

	cli := migrated(app.App, viaQueue)
	expect(t, "the preview after it", awaitRetryWindow(t, cli), "map[effect-absent:2]")
	replay(cli).Expect(0)
	expectRecovered(t, app.App, cli, 2)
}
