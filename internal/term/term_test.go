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
