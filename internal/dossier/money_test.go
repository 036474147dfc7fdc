package dossier

import "testing"

func TestAmountsAreNeverRounded(t *testing.T) {
	for text, want := range map[string]string{
		"49.90 EUR": "49.90 EUR", "49.9 eur": "49.90 EUR", "49.9000 EUR": "49.90 EUR", "1500 JPY": "1500 JPY", "1.25 KWD": "1.250 KWD",
		"0 EUR": "0.00 EUR", "49.905 EUR": "", "1.5 JPY": "", "49,90 EUR": "", "1e3 EUR": "", "49.90": "", "5 EURO": "", "99999999999999999999 EUR": "",
	} {
		got, err := ParseMoney(text)
		if got.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q is %q (%v), want %q", text, got, err, want)
		}
	}
}

func TestTotalsDoNotOverflowOrMixCurrencies(t *testing.T) {
	var total Totals
	for _, m := range []Money{{1 << 62, "EUR", true}, {1 << 62, "EUR", true}, {5, "JPY", true}, {}} {
		total.Add(m)
	}
	if got := total.Decimals(); total.Count != 4 || got["EUR"] != "92233720368547758.08" || got["JPY"] != "5" || len(got) != 2 {
		t.Errorf("%d: %v", total.Count, got)
	}
}

func FuzzParseMoney(f *testing.F) {
	f.Add("49.90 EUR")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := ParseMoney(text)
		if again, _ := ParseMoney(m.String()); err == nil && again != m {
			t.Fatalf("%q is %v, which reads back as %v", text, m, again)
		}
	})
}
