package draft

import (
	"testing"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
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
		var p page
		p.comment("%s", text)
		p.line("one: %s", scalar(text))
		p.line("list: %s", sequence([]string{text, text}))
		block, err := config.ParseBlock([]byte(p.text()))
		var got struct {
			One  string         `yaml:"one"`
			List config.Strings `yaml:"list"`
		}
		if err == nil {
			err = block.Decode(&got)
		}
		if want := printable(text); err != nil || got.One != want || len(got.List) != 2 || got.List[1] != want {
			t.Fatalf("%q came back as %q, %v, from:\n%s", text, got, err, p.text())
		}
	})
}

func TestOnlyAClearSpellingPlacesAState(t *testing.T) {
	for value, want := range map[string]dossier.State{
		"COMPLETED": dossier.Succeeded, "Payée": dossier.Succeeded, "en attente": dossier.InProgress, "failed-final": dossier.FailedFinal,
		"échoué": dossier.FailedRetryable, "résultatInconnu": dossier.Unknown,
		"unpaid": "", "not_processed": "", "impayé": "", "refunded": "", "partially_paid": "", "2": "",
	} {
		if got := meaning(value); got != want {
			t.Errorf("%q means %q, want %q", value, got, want)
		}
	}
}
