//go:build stacks

package workers

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// currentFramework gives the settings that run an application on a framework that .ci/frameworks has installed.
func currentFramework(t *testing.T, name string) []string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	libraries := filepath.Join(cache, "reprise-ci", "frameworks", name)
	if _, err := os.Stat(libraries); err != nil {
		t.Skip(name + " is not installed; run .ci/frameworks")
	}
	return []string{
		phpSetting + "=" + filepath.Join(cache, "reprise-ci", "php-8.5", "bin", "php"),
		librariesSetting + "=" + libraries,
	}
}

func TestCurrentFrameworksAreRecovered(t *testing.T) {
	for _, framework := range []struct {
		name  string
		setUp func(t testing.TB, url string, settings ...string) *App
		// version matches what the console says of itself. It shows that the machine's own framework is not in use.
		version string
	}{
		{"symfony-6.4", Symfony, `Symfony 6\.4\.\d+`},
		{"symfony-newest", Symfony, `Symfony ([89]|\d\d)\.\d+`},
		{"laravel-newest", Laravel, `Laravel Framework (1[3-9]|[2-9]\d)\.\d+\.\d+`},
	} {
		t.Run(framework.name, func(t *testing.T) {
			t.Parallel()
			app := framework.setUp(t, dbtest.Postgres(t), currentFramework(t, framework.name)...)
			said := app.Run("--version", "--no-ansi")
			if !regexp.MustCompile(framework.version).MatchString(said) {
				t.Fatalf("the console is not %s: %s", framework.version, said)
			}
			t.Log(said)
			failAndReplay(t, app)
		})
	}
}

// failAndReplay fails 20 orders, of which 6 were charged, and hands the others back to the real worker.
func failAndReplay(t *testing.T, app *App) {
	const orders, charged = 20, 6
	app.Outage(orders, charged)
	app.Provider.Deduplicate(false)
	cli := migrated(app, viaQueue)
	verdicts := fmt.Sprintf("map[effect-absent:%d effect-confirmed:%d]", orders-charged, charged)
	expect(t, "the preview", tally(cli.Must("preview", "--json"), "dossier", "code"), verdicts)

	app.Provider.SetWrites(simulator.Succeed)
	app.Work()
	cli.Must("reconcile", "--flow", "payments", "--yes")
	done := replay(cli, "--limit", strconv.Itoa(orders)).Expect(0)
	expect(t, "the outcomes", tally(done, "attempt", "outcome"), fmt.Sprintf("map[succeeded:%d]", orders-charged))
	expectRecovered(t, app, cli, orders)
}
