package form

import (
	"testing"

	"github.com/reprise/reprise/internal/config"
)

// FuzzScalar holds that a name or a value from the database stays one value, and that a comment sets nothing.
func FuzzScalar(f *testing.F) {
	for _, text := range []string{"réussi", `App\Charge`, `a\'b`, "007", "true", "~", "", "${HOME}", "$${HOME}", "a: b # c", "x\nreplay: {via: queue}", "[a]", `"`, " a "} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text == config.Gap || len(text) > 1000 {
			t.Skip()
		}
		var p Page
		p.Comment("%s", text)
		p.Line("one: %s", Scalar(text))
		p.Line("list: %s", Sequence([]string{text, text}))
		block, err := config.ParseBlock([]byte(p.Text()))
		var got struct {
			One  string         `yaml:"one"`
			List config.Strings `yaml:"list"`
		}
		if err == nil {
			err = block.Decode(&got)
		}
		if want := Printable(text); err != nil || got.One != want || len(got.List) != 2 || got.List[1] != want {
			t.Fatalf("%q came back as %q, %v, from:\n%s", text, got, err, p.Text())
		}
	})
}
