package providers_test

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

func readFilter(t *testing.T, text string) (providers.Filter, error) {
	t.Helper()
	block := providertest.Block(t, "%s", text)
	var filter providers.Filter
	if err := block.Decode(&filter); err != nil {
		return filter, err
	}
	return filter, filter.Check(block)
}

func TestFilterPlacesObjects(t *testing.T) {
	filter, err := readFilter(t, `{only: {metadata.site: [shop, "7"], livemode: true}, except: {metadata.a.b: Hold}}`)
	if err != nil {
		t.Fatal(err)
	}
	for object, want := range map[string]dossier.Placement{
		`{"livemode":true,"metadata":{"site":"shop"}}`:                  dossier.Kept,
		`{"livemode":true,"metadata":{"site":" SHOP "}}`:                dossier.Kept,
		`{"livemode":true,"metadata":{"site":7}}`:                       dossier.Kept,
		`{"livemode":true,"metadata":"{\"site\":\"shop\"}"}`:            dossier.Kept,
		`{"livemode":true,"metadata":{"site":"other"}}`:                 dossier.LeftOut,
		`{"livemode":false}`:                                            dossier.LeftOut,
		`{"livemode":true,"metadata":{"site":"shop","a.b":"hold"}}`:     dossier.LeftOut,
		`{"livemode":true,"metadata":{"site":"shop","a":{"b":"hold"}}}`: dossier.LeftOut,
		`{"livemode":true,"metadata":{"site":""}}`:                      dossier.Unmarked,
		`{"livemode":true,"metadata":{"site":{"name":"shop"}}}`:         dossier.Unmarked,
		`{"livemode":true,"metadata":null}`:                             dossier.Unmarked,
	} {
		if got := filter.PlaceJSON([]byte(object)); got != want {
			t.Errorf("%s is placed %d, want %d", object, got, want)
		}
	}
}

func TestFilterRefusesEmptyValues(t *testing.T) {
	for _, text := range []string{`only: {metadata.site: ""}`, `only: {metadata.site: []}`, `except: {Type: [Hold, " "]}`} {
		if _, err := readFilter(t, text); err == nil || !strings.Contains(err.Error(), "none of them empty") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
