package medusa

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func startStripe(t *testing.T) *simulator.Simulator {
	t.Helper()
	stripe, err := simulator.Start(simulator.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stripe.Close)
	return stripe
}

func installTrigger(t *testing.T, database string) {
	t.Helper()
	dbtest.Script(t, database, clitest.New(t, "").Must("init", "--recipe-file", "medusa/trigger.sql").Stdout)
}

// fromDraft runs init. It adds to the draft only the simulator's address, and waits that are short enough for a test.
func fromDraft(t *testing.T, database string, stripe *simulator.Simulator, env ...string) clitest.CLI {
	t.Helper()
	cli := clitest.New(t, "").With("DATABASE_URL="+database, "STRIPE_API_KEY="+simulator.APIKey).With(env...)
	cli.Must("init", "--account", simulator.Account, "--answer", "change=yes")
	draft, err := os.ReadFile(filepath.Join(cli.Dir, "reprise.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	cli.Configure(strings.NewReplacer(
		"    type: stripe\n", "    type: stripe\n    base_url: "+stripe.URL+"\n",
		"    intentions:\n", "    quiet_period: 0s\n    stale_after: 1s\n    intentions:\n",
	).Replace(string(draft)))
	return cli
}

// byOrder gives the flow and code of each order's dossiers. The recipe maps the order's id as correlation_id.
func byOrder(result clitest.Result) map[string]string {
	dossiers := map[string][]string{}
	for _, line := range result.Lines("dossier") {
		order := line.Text("correlation_id")
		dossiers[order] = append(dossiers[order], line.Text("flow")+" "+line.Text("code"))
	}
	listed := map[string]string{}
	for order, verdicts := range dossiers {
		slices.Sort(verdicts)
		listed[order] = strings.Join(verdicts, ", ")
	}
	return listed
}
