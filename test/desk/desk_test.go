// Package desk tests what a support engineer does by hand: show, arbitrate, plans and prompts.
package desk

import (
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

type desk struct {
	*shoptest.World
	clitest.CLI
	t      *testing.T
	config string
}

// blind is a provider that cannot prove absence.
var blind = shop.Settings{Provider: "http"}

// open gives a migrated shop with a worker and so many failed payments.
func open(t *testing.T, settings shop.Settings, failed int) desk {
	t.Parallel()
	w := shoptest.New(t, shop.Options{})
	if failed > 0 {
		w.Failed(1, failed)
	}
	w.Shop.StartWorker()
	config := w.Shop.Config(settings)
	d := desk{World: w, CLI: clitest.New(t, config), t: t, config: config}
	d.Must("migrate")
	return d
}

func (d desk) change(args ...string) clitest.Result {
	d.t.Helper()
	return d.Run(append(args, "--yes", "--reason", "checked by hand", "--author", "operator")...)
}

func (d desk) decide(id, decision string, more ...string) clitest.Result {
	d.t.Helper()
	return d.change(append([]string{"arbitrate", id, "--decision", decision}, more...)...)
}

func (d desk) show(id string) clitest.Line {
	d.t.Helper()
	return d.Must("show", id, "--json").Lines("dossier")[0]
}

func (d desk) wantCode(id, code string, open bool) {
	d.t.Helper()
	if got := d.show(id); got.Text("code") != code || got.Get("open").Bool() != open {
		d.t.Fatalf("%s is %s, open %v (%s); want %s, open %v", id, got.Text("code"), got.Get("open"), got.Text("explanation"), code, open)
	}
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("%s: got %v, want %v", what, got, wanted)
	}
}
