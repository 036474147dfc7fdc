package report

import (
	"os/exec"
	"strings"
	"testing"
)

func TestSafeSpellsOutWhatATerminalWouldObey(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2Jb": `a\x1b[2Jb`, "a\nb\r": `a\nb\r`, "\u009b1m": `\u009b1m`, "pay\u202e1": `pay\u202e1`,
		"réussi 支払い": "réussi 支払い",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAQuotedValueReachesACommandIntact(t *testing.T) {
	for _, value := range []string{"pay-1", "a b", "$(echo x)", "it's", "a\\n\x1b'b\n", "*"} {
		got, err := exec.Command("bash", "-c", "printf %s "+Safe(Quote(value))).Output()
		if err != nil || string(got) != value {
			t.Errorf("%q came out as %q (%v)", value, got, err)
		}
	}
}

func TestSumsKeepEachCurrencysDigits(t *testing.T) {
	got := strings.Join(Sums(map[string]string{"EUR": "2994.00", "JPY": "1500", "KWD": "1.250"}), "; ")
	if got != "2,994.00 EUR; 1,500 JPY; 1.250 KWD" {
		t.Error(got)
	}
}
