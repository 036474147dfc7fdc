package ops_test

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/testkit/shoptest"
	"github.com/reprise/reprise/internal/wire"
)

var (
	order    = shoptest.Order
	operator = ops.Caller{Author: "first-operator", Reason: "a test"}
)

// incident is the sample shop with no guard of its own, so that whatever is sent twice is charged twice.
type incident struct {
	*shoptest.World
	*ops.Ops
}

// stage migrates a shop whose worker runs. edits are pairs: a passage of its configuration, and what replaces it.
func stage(t *testing.T, edits ...string) *incident {
	t.Helper()
	i := stageWithNoWorker(t, edits...)
	i.Shop.StartWorker()
	return i
}

func stageWithNoWorker(t *testing.T, edits ...string) *incident {
	t.Helper()
	t.Parallel()
	i := &incident{World: shoptest.New(t, shop.Options{Guard: shop.GuardNone})}
	i.configure(edits...)
	_, err := i.Migrate(t.Context())
	i.Check(err)
	return i
}

// configure opens ops on the shop's configuration, with edits as in stage.
func (i *incident) configure(edits ...string) {
	i.T.Helper()
	text := i.Shop.Config(shop.Settings{})
	for n := 0; n < len(edits); n += 2 {
		if !strings.Contains(text, edits[n]) {
			i.T.Fatalf("the configuration has no %q", edits[n])
		}
		text = strings.Replace(text, edits[n], edits[n+1], 1)
	}
	cfg, err := config.Parse([]byte(text))
	i.Check(err)
	i.Ops, err = ops.Open(cfg, wire.Options{})
	i.Check(err)
	i.T.Cleanup(i.Close)
}

func keys(names ...string) preview.Selection { return preview.Selection{Keys: names} }

func replayOf(selection preview.Selection) ops.ReplayRequest {
	return ops.ReplayRequest{Caller: operator, Selection: selection, Pace: ops.DefaultPace()}
}

// run carries out what a Prepare method returned.
func (i *incident) run(prepared *ops.Prepared, err error) change.Report {
	i.T.Helper()
	i.Check(err)
	report, err := prepared.Run(i.T.Context(), nil)
	i.Check(err)
	return report
}

// expectRefusal checks that a request was turned down, and why.
func (i *incident) expectRefusal(err error, says string) {
	i.T.Helper()
	if !ops.IsRefusal(err) || !strings.Contains(err.Error(), says) {
		i.T.Errorf("got %v, want a refusal that says %q", err, says)
	}
}

// expectCharges checks the provider's ledger for order n.
func (i *incident) expectCharges(n, want int) {
	i.T.Helper()
	i.AwaitIdle()
	if got := i.Sim.Effects(order(n).Reference); got != want {
		i.T.Errorf("order %d was charged %d times, want %d", n, got, want)
	}
}

func (i *incident) expectOutcomes(report change.Report, outcome dossier.Outcome, want int) {
	i.T.Helper()
	if report.Outcomes[outcome] != want {
		i.T.Errorf("the outcomes are %v (stop: %v), want %d %s", report.Outcomes, report.Stop, want, outcome)
	}
}
