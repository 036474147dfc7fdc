package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise"
)

// The tables of docs/configuration.md come from reprise.schema.json, so that each key is described once. The page
// says where each table goes, by naming an object of the schema between two comments:
//
//	<!-- keys: definitions.flow -->
//	<!-- end -->
var (
	keyTable     = regexp.MustCompile(`(?s)<!-- keys: (\S+) -->\n.*?<!-- end -->`)
	pageHeading  = regexp.MustCompile(`(?m)^##+ (.*)$`)
	manualPage   = regexp.MustCompile(`docs/([\w-]+\.md)(#[\w-]+)?`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// anchorOf returns the name that GitHub gives to a heading in links.
func anchorOf(heading string) string {
	return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func rewriteKeyTables(file string) error {
	page, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	filled, err := fillKeyTables(string(page), gjson.ParseBytes(reprise.Schema))
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return os.WriteFile(file, []byte(filled), 0o666)
}

// keyTables knows which objects of the schema have a table in the page.
type keyTables struct {
	schema gjson.Result
	// headings gives the heading above each table, by the path of its object.
	headings map[string]string
}

// fillKeyTables returns the page with its tables written anew. It fails if a key would be in no table.
func fillKeyTables(page string, schema gjson.Result) (string, error) {
	tables := keyTables{schema: schema, headings: map[string]string{}}
	for _, match := range keyTable.FindAllStringSubmatchIndex(page, -1) {
		path := page[match[2]:match[3]]
		above := pageHeading.FindAllStringSubmatch(page[:match[0]], -1)
		if len(above) == 0 || !schema.Get(path).IsObject() {
			return "", fmt.Errorf("the table %s must stand under a heading and name an object of the schema", path)
		}
		tables.headings[path] = above[len(above)-1][1]
	}
	for _, name := range schema.Get("definitions.@keys").Array() {
		path := "definitions." + name.Str
		if _, found := tables.headings[path]; !found && len(tables.rows(path, "")) > 0 {
			return "", fmt.Errorf("some keys are in no table; add the lines <!-- keys: %s --> and <!-- end -->", path)
		}
	}
	return keyTable.ReplaceAllStringFunc(page, func(old string) string {
		path := keyTable.FindStringSubmatch(old)[1]
		rows := strings.Join(tables.rows(path, ""), "\n")
		return fmt.Sprintf("<!-- keys: %s -->\n| Key | Default | Meaning |\n|---|---|---|\n%s\n\n<!-- end -->", path, rows)
	}), nil
}

// rows lists the keys of the object at path. Nested keys follow their parent, as in "errors.final", unless they have
// a table of their own. Keys that only refer to another key come last, with a link to it.
func (t keyTables) rows(path, prefix string) []string {
	var rows, homes []string
	shared := map[string][]string{}
	object := t.schema.Get(path)
	for _, key := range object.Get("properties.@keys").Array() {
		keyPath := strings.TrimPrefix(path+".properties."+key.Str, "@this.") // "@this" is the top level.
		property := t.schema.Get(keyPath)
		name := "`" + prefix + key.Str + "`"
		if target := property.Get("$ref"); target.Exists() && strings.Contains(target.Str, "/properties/") {
			home := t.headingOver(strings.ReplaceAll(strings.TrimPrefix(target.Str, "#/"), "/", "."))
			if shared[home] == nil {
				homes = append(homes, home)
			}
			shared[home] = append(shared[home], name)
			continue
		}
		if key.Str == "type" && prefix == "" && !strings.Contains(property.Raw, "anyOf") {
			continue // The heading says the type.
		}
		required := slices.ContainsFunc(object.Get("required").Array(), func(r gjson.Result) bool { return r.Str == key.Str })
		meaning, byDefault := splitDescription(property.Get("description").Str)
		if required {
			byDefault = "Required"
		}
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |", name, byDefault, meaning))
		rows = append(rows, t.nestedRows(keyPath, prefix+key.Str+".")...)
		rows = append(rows, t.nestedRows(keyPath+".additionalProperties", prefix+key.Str+".NAME.")...)
	}
	for _, home := range homes {
		rows = append(rows, fmt.Sprintf("| %s | | See [%s](#%s). |", strings.Join(shared[home], ", "), home, anchorOf(home)))
	}
	return rows
}

func (t keyTables) nestedRows(path, prefix string) []string {
	if _, hasOwnTable := t.headings[path]; hasOwnTable {
		return nil
	}
	return t.rows(path, prefix)
}

// headingOver returns the heading of the table that describes the key at path.
func (t keyTables) headingOver(path string) string {
	for end := strings.LastIndex(path, "."); end > 0; end = strings.LastIndex(path[:end], ".") {
		if heading, found := t.headings[path[:end]]; found {
			return heading
		}
	}
	return ""
}

// splitDescription turns a description into two cells. A default is its last sentence, as in "Default: `5m`.".
func splitDescription(description string) (meaning, byDefault string) {
	description = strings.ReplaceAll(description, "|", `\|`)
	description = manualPage.ReplaceAllString(description, "[$1]($1$2)")
	meaning, byDefault, found := strings.Cut(description, " Default: ")
	if found {
		byDefault = strings.ToUpper(byDefault[:1]) + strings.TrimSuffix(byDefault[1:], ".")
	}
	return meaning, byDefault
}
