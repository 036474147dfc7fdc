package preview_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/testkit/shoptest"
	"github.com/reprise/reprise/internal/wire"
)

func TestPagesHideNoNeighbourAndRepeatNoDossier(t *testing.T) {
	w := shoptest.New(t, shop.Options{})
	order := func(key, reference string) shop.Order {
		return shop.Order{Key: key, Reference: reference, Amount: 1000, Currency: "EUR"}
	}
	w.Seed(
		shop.Leftover{Order: order("absent", "A")}, shop.Leftover{Order: order("charged", "B")},
		shop.Leftover{Order: order("open-1", "C")}, shop.Leftover{Order: order("open-2", "C"), NoMessage: true},
		shop.Leftover{Order: order("after-success", "D")},
		shop.Leftover{Order: order("success", "D"), State: dossier.Succeeded, NoMessage: true},
		shop.Leftover{Order: order("message-1", "E"), NoIntention: true}, shop.Leftover{Order: order("message-2", "E"), NoIntention: true},
		shop.Leftover{Order: order("TWIN", "F"), NoIntention: true}, shop.Leftover{Order: order("twin", "G"), NoMessage: true},
		shop.Leftover{Order: order("", "H"), NoIntention: true})
	w.Charged(order("charged", "B"), simulator.Paid)
	want := []string{"TWIN invalid-record", "absent effect-absent", "after-success shared-reference", "charged effect-confirmed",
		"message-1 shared-reference", "message-2 shared-reference", "messenger_messages#8 invalid-record",
		"open-1 shared-reference", "open-2 shared-reference", "twin no-command"}

	path := filepath.Join(t.TempDir(), "reprise.yaml")
	w.Check(os.WriteFile(path, []byte(w.Shop.Config(shop.Settings{})), 0o600))
	cfg, err := config.Load(path)
	w.Check(err)
	app, err := wire.Open(cfg, wire.Options{})
	w.Check(err)
	defer app.Close()
	defer func(usual int) { *preview.PageSize = usual }(*preview.PageSize)
	for _, *preview.PageSize = range []int{1000, 3, 1} {
		for _, all := range []bool{false, true} {
			result, err := app.Sources.View().Judge(t.Context(), preview.Selection{All: all})
			w.Check(err)
			var got []string
			for _, c := range result.Cases {
				got = append(got, fmt.Sprint(c.Name(), " ", c.Verdict.Code))
			}
			want := slices.Clone(want)
			if all {
				want = append(want, "success shared-reference")
			}
			slices.Sort(want)
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Errorf("pages of %d, all %v:\n got %q\nwant %q", *preview.PageSize, all, got, want)
			}
		}
	}
}
