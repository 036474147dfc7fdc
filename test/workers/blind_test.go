//go:build stacks

package workers

import (
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// The control: the same outage, recovered with the frameworks' own tools, does charge customers again.
func TestABlindRetryChargesTwice(t *testing.T) {
	for name, retry := range map[string]func(*testing.T) (*App, []string){
		"symfony": func(t *testing.T) (*App, []string) {
			return Symfony(t, dbtest.Postgres(t)), []string{"messenger:failed:retry", "--force"}
		},
		"laravel": func(t *testing.T) (*App, []string) {
			return Laravel(t, dbtest.MariaDB(t)), []string{"queue:retry", "all"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app, command := retry(t)
			app.Outage(10, 3)
			app.Provider.SetWrites(simulator.Succeed)
			app.Run(command...)
			app.Work()
			clitest.Eventually(t, "the queues to empty", func() bool { return app.Failed()+app.Live() == 0 })
			if seconds := app.Provider.Tally().Seconds; seconds != 3 {
				t.Errorf("%d second charges", seconds)
			}
		})
	}
}
