package schema_test

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/reprise/reprise"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/wire"
)

func validator(t *testing.T) func(text string) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(reprise.Schema))
	compiler := jsonschema.NewCompiler()
	if err == nil {
		err = compiler.AddResource("reprise.schema.json", document)
	}
	if err != nil {
		t.Fatal(err)
	}
	compiled := compiler.MustCompile("reprise.schema.json")
	return func(text string) error {
		asJSON, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			return err
		}
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		if err != nil {
			return err
		}
		return compiled.Validate(instance)
	}
}

func TestTheSchemaRefusesMistakes(t *testing.T) {
	validate := validator(t)
	sound := read(t, "internal/config/testdata/reprise.yaml")
	if err := validate(sound); err != nil {
		t.Fatal(err)
	}
	for old, mistake := range map[string]string{
		"sends_key:": "send_key:", "type: symfony": "type: laravel", "mode: test": "mode: sandbox", "account: acct_123,": "",
		"quiet_period: 0s": "quiet_period: 5", "max_limit: 500": "max_limit: 0", "failed_final: []": "unknown: []",
		"key: idempotencyKey,": "", "provider: stripe": "provider: " + config.Gap,
	} {
		if validate(strings.Replace(sound, old, mistake, 1)) == nil {
			t.Errorf("%q passes in place of %q", mistake, old)
		}
	}
}

var (
	yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	topKey    = regexp.MustCompile(`(?m)^(\w+):`)
	variable  = regexp.MustCompile(`\$\{(\w+)\}`)
)

// complete sets an excerpt of a configuration in a whole one. It gives "" for other YAML.
func complete(excerpt string) string {
	has := func(key string) bool { return strings.Contains("\n"+excerpt, "\n"+key+":") }
	orElse := func(key, value string) string {
		if has(key) {
			return ""
		}
		return key + ": " + value + "\n"
	}
	first := topKey.FindStringSubmatch(excerpt)
	const stripe = `{stripe: {type: stripe, api_key: rk_live_1, account: acct_1, mode: live, reference: description}}`
	switch {
	case first == nil:
		return ""
	case schema.Get("definitions.flow.properties." + first[1]).Exists():
		flow := excerpt + orElse("provider", "stripe") + orElse("queues", "[{type: river, fields: {key: key}}]")
		return complete("flows:\n  payments:\n    " + strings.ReplaceAll(strings.TrimSpace(flow), "\n", "\n    ") + "\n")
	case !schema.Get("properties." + first[1]).Exists():
		return ""
	case !has("providers"):
		excerpt += orElse("flows", "{payments: {provider: stripe, intentions: {kit: true}}}")
	}
	return excerpt + orElse("version", "1") + orElse("database", "${DATABASE_URL}") + orElse("providers", stripe)
}

func TestEachExampleIsAValidConfiguration(t *testing.T) {
	validate := validator(t)
	examples := map[string][]string{"examples/reprise.yaml": {read(t, "examples/reprise.yaml")}}
	t.Chdir(testkit.Path(t))
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			for _, block := range yamlBlock.FindAllStringSubmatch(read(t, path), -1) {
				if whole := complete(block[1]); whole != "" {
					examples[path] = append(examples[path], whole)
				}
			}
		}
		return err
	})
	if err != nil || len(examples["docs/configuration.md"]) == 0 || len(examples["docs/queues.md"]) < 5 {
		t.Fatalf("examples are missing: %v", err)
	}
	for path, texts := range examples {
		for _, text := range texts {
			for _, name := range variable.FindAllStringSubmatch(text, -1) {
				t.Setenv(name[1], plausible(name[1], text))
			}
			if err := validate(text); err != nil {
				t.Errorf("%s: %v, in:\n%s", path, err, text)
			}
			// Opening builds every adapter, and connects to nothing.
			cfg, err := config.Parse([]byte(text))
			var app *wire.App
			if err == nil {
				app, err = wire.Open(cfg, wire.Options{})
			}
			if err != nil {
				t.Errorf("%s: %v, in:\n%s", path, err, text)
				continue
			}
			app.Close()
		}
	}
}

func plausible(name, text string) string {
	mode := "live"
	if strings.Contains(text, "mode: test") {
		mode = "test"
	}
	for _, guess := range [][2]string{
		{"DATABASE_URL", "postgres://shop.test/shop"}, {"JOURNAL_URL", "postgres://shop.test/journal"}, {"REDIS_URL", "redis://shop.test"},
		{"AMQP_URL", "amqp://shop.test"}, {"_URL", "https://shop.test"},
		{"STRIPE_API_KEY", "rk_" + mode + "_1"}, {"MOLLIE_API_KEY", mode + "_1"}, {"ACCOUNT", "acct_1"}, {"APP_KEY", strings.Repeat("k", 32)},
	} {
		if strings.HasSuffix(name, guess[0]) {
			return guess[1]
		}
	}
	return "whsec_c2VjcmV0"
}
