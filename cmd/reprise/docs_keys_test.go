package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise"
)

func TestTheKeyTablesAreCurrent(t *testing.T) {
	page := read(t, "docs/configuration.md")
	filled, err := fillKeyTables(page, gjson.ParseBytes(reprise.Schema))
	if err != nil {
		t.Fatal(err)
	}
	if filled != page {
		t.Error("the tables of docs/configuration.md differ from reprise.schema.json; edit the schema, and run: make docs")
	}
	if strings.Contains(filled, "|  |\n") {
		t.Error("a key has no description in reprise.schema.json")
	}
}

func TestAKeyTableShowsDefaultsNestedKeysAndSharedKeys(t *testing.T) {
	schema := gjson.Parse(`{"definitions": {
		"a": {"required": ["url"], "properties": {
			"url": {"description": "Where. See docs/redis.md#connecting."},
			"auth": {"description": "Who. Default: nobody.", "properties": {"user": {"description": "A name."}}}}},
		"b": {"properties": {"type": {"const": "b"}, "url": {"$ref": "#/definitions/a/properties/url"}}}}}`)
	const first = "## `type: a`\n<!-- keys: definitions.a -->\nstale\n<!-- end -->\n"
	page, err := fillKeyTables(first+"## B\n<!-- keys: definitions.b -->\n<!-- end -->\n", schema)
	if err != nil {
		t.Fatal(err)
	}
	for _, rows := range []string{
		"---|\n| `url` | Required | Where. See [redis.md](redis.md#connecting). |\n" +
			"| `auth` | Nobody | Who. |\n| `auth.user` |  | A name. |\n\n<!-- end -->",
		"---|\n| `url` | | See [`type: a`](#type-a). |\n\n<!-- end -->",
	} {
		if !strings.Contains(page, rows) {
			t.Errorf("the page lacks\n%s\nin\n%s", rows, page)
		}
	}
	if _, err := fillKeyTables(first, schema); err == nil || !strings.Contains(err.Error(), "definitions.b") {
		t.Errorf("a page with no table for b gave the error %v", err)
	}
}
