package term

import (
	"strings"
	"testing"
)

func TestTableAlignsAndNeverShortens(t *testing.T) {
	var out strings.Builder
	long := strings.Repeat("k", 150)
	(&Out{Stdout: &out}).Table([]string{"KEY", ">AMOUNT", "CODE"},
		[][]string{{long, "1,000,000.00 EUR", "a"}, {"b", "5 JPY", "c"}})
	want := "\n  KEY" + strings.Repeat(" ", 159) + "AMOUNT  CODE\n  " + long + "  1,000,000.00 EUR  a\n  b" +
		strings.Repeat(" ", 162) + "5 JPY  c\n"
	if out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", out.String(), want)
	}
}

func TestANarrowTableBreaksNoWord(t *testing.T) {
	header := []string{"KEY", ">AMOUNT", "WHY"}
	for key, want := range map[string]string{
		"pay-1": `  KEY       AMOUNT  WHY
  pay-1  49.90 EUR  declined or
                    cancelled
`,
		"0b0e7c5e-58a4-4d0c-9d5e-3f6f6d1c": `  KEY
       AMOUNT  WHY
  0b0e7c5e-58a4-4d0c-9d5e-3f6f6d1c
    49.90 EUR  declined or cancelled
`,
	} {
		if got := drawTable(header, [][]string{{key, "49.90 EUR", "declined or cancelled"}}, 40); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestFoldKeepsAmountsAndCommandsWhole(t *testing.T) {
	for text, want := range map[string]string{
		"6 dossiers, 397.60 EUR. Wait.":                      "6 dossiers,\n397.60 EUR. Wait.",
		"Then run `reprise" + unbreakableSpace + "halt` now": "Then run\n`reprise halt` now",
		"Do run `reprise" + unbreakableSpace + "halt`":       "Do run\n`reprise halt`",
	} {
		if got := foldTo(20, text, "", ""); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
