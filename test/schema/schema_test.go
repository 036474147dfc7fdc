package schema_test

import (
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/wire"
)

var schema = gjson.ParseBytes(reprise.Schema)

// resolve follows a reference, bare or under allOf, and gives the name of the definition that it ends in.
func resolve(node gjson.Result) (gjson.Result, string) {
	// A key that several blocks share refers to the one place where it is described.
	if target := node.Get("$ref").Str; strings.Contains(target, "/properties/") {
		node = schema.Get(strings.ReplaceAll(strings.TrimPrefix(target, "#/"), "/", "."))
	}
	for _, path := range []string{"$ref", "allOf.0.$ref", "anyOf.0.$ref"} {
		if name, found := strings.CutPrefix(node.Get(path).Str, "#/definitions/"); found {
			return schema.Get("definitions." + name), name
		}
	}
	return node, ""
}

func keysOf(t reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	for field := range t.Fields() {
		switch tag := field.Tag.Get("yaml"); tag {
		case "", "-":
		case ",inline":
			maps.Copy(keys, keysOf(field.Type))
		default:
			keys[tag] = field.Type
		}
	}
	return keys
}

// scalars gives the definition of each type that reads itself.
var scalars = map[reflect.Type]string{
	reflect.TypeFor[config.Duration](): "duration", reflect.TypeFor[config.Retention](): "retention", reflect.TypeFor[config.Count](): "count",
	reflect.TypeFor[config.Zone](): "zone", reflect.TypeFor[config.Strings](): "texts", reflect.TypeFor[config.Patterns](): "texts",
	reflect.TypeFor[config.Amounts](): "texts",
}

func compare(t *testing.T, path string, goType reflect.Type, node gjson.Result) {
	node, name := resolve(node)
	switch want, scalar := scalars[goType]; {
	case scalar && name != want && path != ".version", goType.Kind() == reflect.Bool && node.Get("type").Str != "boolean":
		t.Errorf("%s is a %s, but its schema is %s", path, goType, node.Raw)
	case scalar, goType == reflect.TypeFor[config.Block]():
	case goType.Kind() == reflect.Pointer:
		compare(t, path, goType.Elem(), node)
	case goType.Kind() == reflect.Map && node.Get("additionalProperties").IsObject():
		compare(t, path+".*", goType.Elem(), node.Get("additionalProperties"))
	case goType.Kind() == reflect.Struct:
		compareKeys(t, path, keysOf(goType), node)
	}
}

func compareKeys(t *testing.T, path string, keys map[string]reflect.Type, node gjson.Result) {
	properties := node.Get("properties").Map()
	same(t, path, slices.Collect(maps.Keys(keys)), slices.Collect(maps.Keys(properties)))
	for key, property := range properties {
		if keys[key] != nil {
			compare(t, path+"."+key, keys[key], property)
		}
	}
}

func same(t *testing.T, what string, inCode, inSchema []string) {
	t.Helper()
	inCode = slices.Sorted(slices.Values(inCode))
	inSchema = slices.Sorted(slices.Values(inSchema))
	if !slices.Equal(inCode, inSchema) {
		t.Errorf("%s: the code has %v, and reprise.schema.json %v", what, inCode, inSchema)
	}
}

func listed(path string) (names []string) {
	for _, name := range schema.Get("definitions." + path).Array() {
		names = append(names, name.Str)
	}
	return names
}

func TestTheSchemaFollowsTheCode(t *testing.T) {
	top := keysOf(reflect.TypeFor[config.Config]())
	top["flows"] = reflect.TypeFor[map[string]config.Flow]()
	compareKeys(t, "", top, schema)

	same(t, "columns", config.IntentionColumns, listed("intentions.properties.columns.properties.@keys"))
	same(t, "fields", config.MessageFields, listed("fields.properties.@keys"))
	var states []string
	for _, state := range dossier.States {
		states = append(states, string(state))
	}
	same(t, "states", states, listed("intentions.properties.states.properties.@keys"))

}

func TestTheSchemaFollowsTheAdapters(t *testing.T) {
	adapters := wire.BuiltIn()
	compareAdapter(t, "provider", config.NoProvider, struct{}{})
	// The schema takes any other type for a preset, so that a new preset is one file.
	providerTypes := []string{config.NoProvider}
	for _, provider := range adapters.Providers {
		if provider.Preset == "" {
			providerTypes = append(providerTypes, provider.Name)
			compareAdapter(t, "provider", provider.Name, provider.Options)
		}
	}
	for _, queue := range adapters.Queues {
		if !queue.Internal {
			compareAdapter(t, "queue", queue.Name, queue.Options)
		}
	}
	same(t, "queue types", adapters.QueueNames(), listed("queue.properties.type.enum"))
	same(t, "queue blocks", adapters.QueueNames(), listed("queue.allOf.#.if.properties.type.const"))
	same(t, "provider types", providerTypes, listed("provider-adapters.enum"))
	same(t, "provider blocks", providerTypes, listed("provider.allOf.#.if.properties.type.const"))
}

func compareAdapter(t *testing.T, kind, name string, options any) {
	keys := keysOf(reflect.TypeOf(options))
	keys["type"] = reflect.TypeFor[string]()
	if kind == "queue" {
		maps.Copy(keys, keysOf(reflect.TypeFor[config.Queue]()))
	}
	definition := kind + "-" + name
	compareKeys(t, definition, keys, schema.Get("definitions."+definition))
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(testkit.Path(t, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
