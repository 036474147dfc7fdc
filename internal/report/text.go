package report

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
	"github.com/bojanz/currency"
	"github.com/dustin/go-humanize"

	"github.com/reprise/reprise/internal/dossier"
)

// Safe makes someone else's text inert in a terminal: controls, and characters that reorder or hide text, are
// spelled out.
func Safe(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return safe.String()
}

// Quote makes a value one word for the shell.
func Quote(value string) string {
	if Safe(value) != value {
		// Spelled out, it can be both shown and pasted.
		return "$'" + Safe(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value)) + "'"
	}
	return shellescape.Quote(value)
}

// Clip shortens prose, never an id or an amount, to one safe line.
func Clip(text string, width int) string {
	runes := []rune(Safe(strings.Join(strings.Fields(text), " ")))
	if len(runes) <= width {
		return string(runes)
	}
	kept := string(runes[:width-1])
	// It ends at a word, unless that would lose much.
	if end := strings.LastIndexByte(kept, ' '); runes[width-1] != ' ' && end > len(kept)*2/3 {
		kept = kept[:end]
	}
	return kept + "…"
}

// Number writes 12,345.
func Number(n int) string { return humanize.Comma(int64(n)) }

// Count writes "1 dossier" or "2 dossiers".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

var moneyFormat = func() *currency.Formatter {
	formatter := currency.NewFormatter(currency.NewLocale("en"))
	formatter.CurrencyDisplay = currency.DisplayNone
	return formatter
}()

// Sums writes each amount as "2,994.00 EUR", in the order of the currencies.
func Sums(amounts map[string]string) []string {
	var sums []string
	for _, code := range slices.Sorted(maps.Keys(amounts)) {
		if amount, err := currency.NewAmount(amounts[code], code); err == nil {
			sums = append(sums, moneyFormat.Format(amount)+" "+code)
		}
	}
	return sums
}

// Amount writes one dossier's money.
func Amount(m dossier.Money) string {
	if sums := Sums(map[string]string{m.Currency: m.Decimal()}); len(sums) == 1 {
		return sums[0]
	}
	return m.String()
}

// Total writes "10 dossiers, 499.00 EUR".
func Total(t dossier.Totals) string {
	if sums := Sums(t.Decimals()); len(sums) > 0 {
		return Count(t.Count, "dossier") + ", " + strings.Join(sums, " + ")
	}
	return Count(t.Count, "dossier")
}

// Name is how tables show a dossier.
func Name(id dossier.ID) string {
	if id.Scope != "" {
		return Safe(id.Name() + " (" + id.Scope + ")")
	}
	return Safe(id.Name())
}
