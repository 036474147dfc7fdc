package config

import (
	"encoding/json"
	"testing"
)

func TestABlockIsLaidOverDefaults(t *testing.T) {
	parse := func(text string) Block {
		block, err := ParseBlock([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return block
	}
	defaults := parse(`{kept: 1, gone: 2, nested: {a: 1, b: 2, c: 3}, whole: {a: 1}}`)
	merged := parse("gone: null\nnested: {b: '20', c: null}\nwhole: {z: [true, 007, 1.50]}").Over(defaults, "nested")
	got, _ := json.Marshal(merged.Tree())
	if want := `{"kept":1,"nested":{"a":1,"b":"20"},"whole":{"z":[true,"007",1.50]}}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if line := merged.At("nested", "b").Line(); line != 2 {
		t.Errorf("a key of the user's is on line %d, want 2", line)
	}
}
