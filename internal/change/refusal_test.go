package change_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/testkit/shoptest"
	"github.com/reprise/reprise/internal/wire"
)

// openEngine gives the engine of a World's shop, with its journal migrated.
func openEngine(t *testing.T, w *shoptest.World, settings shop.Settings, options wire.Options) *change.Engine {
	t.Helper()
	path := filepath.Join(t.TempDir(), "reprise.yaml")
	w.Check(os.WriteFile(path, []byte(w.Shop.Config(settings)), 0o600))
	cfg, err := config.Load(path)
	w.Check(err)
	app, err := wire.Open(cfg, options)
	w.Check(err)
	t.Cleanup(app.Close)
	engine, err := app.Engine()
	w.Check(err)
	_, err = engine.Journal.Migrate(t.Context())
	w.Check(err)
	return engine
}

// applyOne judges the World's one dossier, and applies the change that build makes of it.
func applyOne(t *testing.T, w *shoptest.World, engine *change.Engine, build func(*preview.Case) change.Change) change.Result {
	t.Helper()
	view := engine.Sources.View()
	judged, err := view.Judge(t.Context(), preview.Selection{})
	w.Check(err)
	run, err := engine.Start(t.Context(), audit.Actor{Command: "test", Author: "test"}, view, slices.Values(judged.Cases))
	w.Check(err)
	defer run.Finish(t.Context(), nil)
	results, err := run.Apply(t.Context(), []change.Change{build(judged.Cases[0])}, change.Limits{Wait: time.Minute})
	w.Check(err)
	return results[0]
}

func TestTheEngineRefusesACarelessCaller(t *testing.T) {
	w := shoptest.New(t, shop.Options{})
	order := shoptest.Order(1)
	w.Failed(1, 1)
	w.Shop.StartWorker()
	engine := openEngine(t, w, shop.Settings{}, wire.Options{})
	refuses := func(name string, want dossier.Outcome, build func(*preview.Case) change.Change) {
		result := applyOne(t, w, engine, build)
		if result.Outcome != want || result.Sent || w.State(order.Key) != "unknown" || len(w.FailedKeys()) != 1 {
			t.Errorf("%s: %s (%s); state %s, failed messages %v", name, result.Outcome, result.Detail, w.State(order.Key), w.FailedKeys())
		}
	}

	refuses("closing an unpaid dossier as done", dossier.OutcomeFailed, func(c *preview.Case) change.Change {
		ch, _ := change.Converge(c)
		return ch
	})
	refuses("sending by a route that the flow does not have", dossier.OutcomeFailed, func(c *preview.Case) change.Change {
		ch := change.Send(c)
		ch.Intent.Via = config.ViaCommand
		return ch
	})

	w.Charged(order, simulator.Paid)
	refuses("sending a charged dossier", dossier.OutcomeFailed, change.Send)
	refuses("sending under a forged class", dossier.OutcomeSkipped, func(c *preview.Case) change.Change {
		c.Verdict.Class = dossier.Replayable
		return change.Send(c)
	})
	refuses("sending under another action's name", dossier.OutcomeFailed, func(c *preview.Case) change.Change {
		ch := change.Send(c)
		ch.Intent.Action = audit.Converge
		return ch
	})
	refuses("releasing a charged dossier", dossier.OutcomeFailed, func(c *preview.Case) change.Change {
		ch := change.New(c, audit.Release)
		ch.Set(dossier.FailedRetryable)
		return ch
	})
	if charges := w.Sim.Effects(order.Reference); charges != 1 {
		t.Errorf("the ledger has %d charges", charges)
	}
}
