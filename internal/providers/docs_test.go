package providers_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/statement"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

func TestRecipesAreValid(t *testing.T) {
	t.Setenv("STRIPE_API_KEY", "rk_live_1")
	t.Setenv("MOLLIE_API_KEY", "live_1")
	t.Setenv("PSP_TOKEN", "1")
	page, err := os.ReadFile("../../docs/providers.md")
	if err != nil {
		t.Fatal(err)
	}
	constructors := map[string]func(config.Block, providers.Env) (providers.Provider, error){"statement": statement.New}
	for _, a := range adapters {
		constructors[a.name] = a.new
	}
	recipes := regexp.MustCompile("(?s)```yaml\n(providers:.*?)```").FindAllSubmatch(page, -1)
	if len(recipes) < len(constructors) {
		t.Fatalf("only %d recipes were found", len(recipes))
	}
	for _, recipe := range recipes {
		all := providertest.Block(t, "%s", recipe[1]).At("providers")
		name := all.Keys()[0]
		_, options := all.At(name).Split("type")
		if _, err := constructors[all.At(name, "type").Text()](options, providers.Env{}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
