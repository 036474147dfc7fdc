//go:build stacks

package workers

import (
	"maps"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

var bothTransports = []string{LiveTransport, FailureTransport}

var redisStacks = map[string]func(*testing.T) *App{
	"laravel": func(t *testing.T) *App { return LaravelOnRedis(t, dbtest.Postgres(t)) },
	"symfony, live on redis": func(t *testing.T) *App {
		return SymfonyOnRedis(t, dbtest.MariaDB(t), []string{LiveTransport})
	},
	"symfony, all on redis": func(t *testing.T) *App {
		return SymfonyOnRedis(t, dbtest.Postgres(t), bothTransports, "APP_SERIALIZER=json")
	},
	"symfony, failed on redis": func(t *testing.T) *App {
		return SymfonyOnRedis(t, dbtest.Postgres(t), []string{FailureTransport})
	},
	"sidekiq":  func(t *testing.T) *App { return Sidekiq(t) },
	"bullmq 5": func(t *testing.T) *App { return BullMQ(t, 5) },
	"bullmq 6": func(t *testing.T) *App { return BullMQ(t, 6) },
}

func onEachRedisStack(t *testing.T, test func(*testing.T, *App)) {
	for name, setUp := range redisStacks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, setUp(t))
		})
	}
}

func TestAnOutageOnRedisIsRecoveredWithNoSecondCharge(t *testing.T) {
	onEachRedisStack(t, func(t *testing.T, app *App) { recoverOutage(t, app, viaQueue) })
}

// One application goes through several troubles in turn, since starting its worker is what takes time.
func TestTroubleBetweenRepriseAndRedisLosesNothing(t *testing.T) {
	onEachRedisStack(t, func(t *testing.T, app *App) {
		const orders = 3
		app.Outage(orders, 0)
		app.Provider.SetWrites(simulator.Succeed)
		app.Provider.Deduplicate(false)
		cli := migrated(app, viaQueue)
		expectAllFailed := func(when string) {
			t.Helper()
			expect(t, "failed and live messages "+when, [2]int{app.Failed(), app.Live()}, [2]int{orders, 0})
		}

		before := app.Redis.Content()
		checkup := cli.Must("doctor").Says("may change the broker")
		cli.Must("preview")
		expect(t, "Redis is the same after doctor and preview", maps.Equal(app.Redis.Content(), before), true)
		expect(t, "doctor prints the password", strings.Contains(checkup.Stdout, RedisPassword), false)

		replay(cli, "--key", Key(1), "--wait", "1s").Expect(4).Says("taken back")
		expectAllFailed("with the workers stopped")

		// The scripts of a queue whose workers read a table are not the hand-back.
		if !strings.HasSuffix(t.Name(), "failed_on_redis") {
			app.Redis.Do("ACL", "SETUSER", "reprise", "-eval")
			cli.Must("doctor").Says("but not change")
			replay(cli, "--key", Key(1)).Expect(4).Says("NOPERM")
			expectAllFailed("with a user that may only read")
			app.Redis.Do("ACL", "SETUSER", "reprise", "+eval")

			app.Link.DropScripts(true)
			replay(cli, "--key", Key(2), "--wait", "1s").Expect(4).Says("reply was lost")
			app.Link.DropScripts(false)
			expectAllFailed("after a write that never arrived")
		}

		mortal := clitest.New(t, app.Config(viaQueue), "-tags=crashpoints").With(app.Env...)
		mortal.Must("migrate") // on MariaDB, it has a journal of its own
		for n, point := range []string{"after-commit", "after-send"} {
			killed := replay(mortal.With("REPRISE_CRASH_AT="+point), "--key", Key(n+1))
			expect(t, "the run was killed "+point, len(killed.Lines("summary")), 0)
			clitest.Eventually(t, "recovery to put the message back", func() bool {
				mortal.Run("reconcile", "--yes")
				return !strings.Contains(tally(mortal.Must("preview", "--json"), "dossier", "code"), "in-flight")
			})
			expect(t, "live messages after a crash "+point, app.Live(), 0)
			expect(t, "a message is lost by a crash "+point, app.Failed() < orders, false)
		}

		app.Work()
		app.Link.LoseRepliesToScripts(true)
		scripts := app.Link.Scripts()
		replay(cli, "--key", Key(3)).Expect(0)
		expect(t, "scripts sent for one hand-back whose reply is lost", app.Link.Scripts()-scripts, 1)
		app.Link.LoseRepliesToScripts(false)

		replay(cli).Expect(0)
		expectRecovered(t, app, cli, orders)
	})
}

func TestAKeyThatWaitsInRedisIsInFlight(t *testing.T) {
	onEachRedisStack(t, func(t *testing.T, app *App) {
		app.Outage(2, 0)
		cli := migrated(app, viaQueue)
		app.dispatch()
		expect(t, "the preview", tally(cli.Must("preview", "--json"), "dossier", "code"), "map[in-flight:2]")
	})
}

func TestARedisThatIsAwayStopsOnlyItsFlow(t *testing.T) {
	app := LaravelOnRedis(t, dbtest.Postgres(t))
	app.Outage(1, 0)
	dbtest.Script(t, app.URL, `CREATE TABLE failed_tips (id serial, payload text, failed_at timestamptz);
		INSERT INTO failed_tips (payload, failed_at) VALUES ('{"key": "tip-1"}', now())`)
	cli := clitest.New(t, app.Config(viaQueue)+`  tips:
    effect: one charge per tip
    owner: tips-team
    provider: stripe
    queues: [{type: table, table: failed_tips, fields: {key: key}}]
`)
	app.Redis.Stop()
	result := cli.Run("preview", "--json").Says("the broker cannot be read")
	expect(t, "the dossiers in sight", tally(result, "dossier", "key"), "map[tip-1:1]")
	result.Expect(2)
	expect(t, "it prints the password", strings.Contains(result.Stderr, RedisPassword), false)
}
