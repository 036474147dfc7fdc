package jsondoc

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/queues"
)

func TestPathsAreLiteral(t *testing.T) {
	root, err := Parse([]byte(` {"k": "first", "k": "last", "n": 12345678901234567890.10, "a*": 1, "ab": 2, "l": [{"x.y": "\u00e9"}], "z": null}`))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{"k": "last", "n": "12345678901234567890.10", "a*": "1", "l.0.x.y": "é", "a?": "", "l.#": "", "l": "", "z": "", "k.0": ""} {
		if got, ok := (Payload{Root: root}).Field(path); got != want || ok != (want != "") {
			t.Errorf("%s = %q, %v", path, got, ok)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + `"[\"{"` + strings.Repeat("]", depth) }
	for data, want := range map[string]error{
		nested(200): nil, nested(201): queues.ErrTooDeep, strings.Repeat("[", 16<<20): queues.ErrTooDeep,
		strings.Repeat("1", 16<<20+1): queues.ErrTooLarge, "": errInvalid, `{"k": 1`: errInvalid, `{} {}`: errInvalid,
	} {
		if _, err := Parse([]byte(data)); !errors.Is(err, want) {
			t.Errorf("%.20s: %v, want %v", data, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"a": [1, {"b": "\"["}], "x": null}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		root, err := Parse(data)
		if errors.Is(err, errInvalid) == json.Valid(data) && !errors.Is(err, queues.ErrTooDeep) {
			t.Fatalf("the standard library disagrees: %v", err)
		}
		if root.result.IsObject() && !json.Valid(root.Without("x")) {
			t.Fatalf("rewritten as %s", root.Without("x"))
		}
	})
}
