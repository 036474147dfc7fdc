//go:build stacks

package workers

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func finishByReplay(*App) string { return "{via: replay}" }

func finishByCommand(app *App) string {
	command, _ := json.Marshal(slices.Concat(app.Console, []string{"app:complete", "{key}", "{reference}", "{external_id}"}))
	return fmt.Sprintf("{via: command, command: %s, env: [DB_*, APP_*], timeout: 2m}", command)
}

// finishByHTTP starts PHP's own server on a free port of the loopback address.
func finishByHTTP(app *App) string {
	server := exec.Command("php", "-q", "-S", "127.0.0.1:0", testkit.Path(app.T, "testdata", "apps", "complete.php"))
	server.Env = append(os.Environ(), app.Env...)
	log, _ := server.StderrPipe()
	if err := server.Start(); err != nil {
		app.T.Fatal(err)
	}
	app.T.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	started, _ := bufio.NewReader(log).ReadString('\n')
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(started)
	return fmt.Sprintf(`{via: http, url: "%s/orders/{reference}/complete", body: {key: "{key}", payment: "{external_id}"}}`, address)
}

// The applications ship with a plain INSERT, so that an order that is finished twice shows.
func TestEveryOrderIsChargedOnceAndShippedOnce(t *testing.T) {
	type framework func(testing.TB, string, ...string) *App
	for _, c := range []struct {
		name      string
		framework framework
		ships     string
		finish    func(*App) string
	}{
		{"symfony by command", Symfony, "inline", finishByCommand},
		{"symfony by http", Symfony, "inline", finishByHTTP},
		{"symfony by replay", Symfony, "inline", finishByReplay},
		{"laravel by command", Laravel, "inline", finishByCommand},
		{"laravel by http", Laravel, "inline", finishByHTTP},
		{"laravel by replay", Laravel, "inline", finishByReplay},
		{"a laravel chain by replay", Laravel, "chain", finishByReplay},
		{"a laravel batch by replay", Laravel, "batch", finishByReplay},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			const orders, charged = 20, 6
			app := c.framework(t, dbtest.Postgres(t), "APP_SHIPS="+c.ships)
			dbtest.Script(t, app.URL, "CREATE TABLE parcels (order_ref text NOT NULL)")
			app.Outage(orders, charged)
			app.Provider.Deduplicate(false)
			app.Provider.SetWrites(simulator.Succeed)
			cli := migrated(app, viaQueue+"\n    finish: "+c.finish(app))
			app.Work()

			cli.Must("reconcile", "--yes")
			expect(t, "charges after reconcile", app.Provider.Tally().Effects, charged)
			replay(cli, "--limit", strconv.Itoa(orders)).Expect(0)

			awaitIdle(app)
			expectRecovered(t, app, cli, orders)
			expect(t, "parcels", app.Count("parcels"), orders)
			expect(t, "orders shipped", app.Count("orders WHERE ref IN (SELECT order_ref FROM parcels)"), orders)
		})
	}
}

func TestACallDoesNotStandInForAChain(t *testing.T) {
	app := Laravel(t, dbtest.Postgres(t), "APP_SHIPS=chain")
	app.Outage(2, 2)
	cli := migrated(app, viaQueue+"\n    finish: "+finishByCommand(app))
	cli.Must("reconcile", "--yes")
	expect(t, "the preview", tally(cli.Must("preview", "--json"), "dossier", "code"), "map[partly-handled:2]")
	expect(t, "failed messages", app.Failed(), 2)
}

// awaitIdle waits for the jobs that a chain has queued behind the payments.
func awaitIdle(app *App) {
	clitest.Eventually(app.T, "the live queue to be empty", func() bool { return app.Live() == 0 })
}
