package term

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"
	"github.com/bojanz/currency"
	"github.com/dustin/go-humanize"

	"github.com/reprise/reprise/internal/dossier"
)

// pageWidth is the width that prose is folded to.
const pageWidth = 100

// Safe makes someone else's text inert in a terminal: controls, and characters that reorder or hide text, are spelled out.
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

// inertJSON escapes the controls that JSON allows as they are, since its lines reach terminals too. No value changes.
type inertJSON struct{ io.Writer }

func (w inertJSON) Write(line []byte) (int, error) {
	hidden := func(r rune) bool { return r > '~' && !unicode.IsGraphic(r) }
	if !bytes.ContainsFunc(line, hidden) {
		return w.Writer.Write(line)
	}
	var escaped []byte
	for _, r := range string(line) {
		if !hidden(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	_, err := w.Writer.Write(escaped)
	return len(line), err
}

// Quote makes a value one word for the shell.
func Quote(value string) string {
	if Safe(value) != value {
		// Spelled out, it can be both shown and pasted.
		return "$'" + Safe(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value)) + "'"
	}
	return shellescape.Quote(value)
}

// fold breaks lines at spaces only, so that an id is never cut.
func fold(text, first, rest string) string {
	var folded strings.Builder
	line := first
	empty := true
	for word := range strings.FieldsSeq(text) {
		if !empty && utf8.RuneCountInString(line+word) >= pageWidth {
			folded.WriteString(line + "\n")
			line = rest
			empty = true
		}
		if !empty {
			line += " "
		}
		line = line + word
		empty = false
	}
	return folded.String() + line
}

// clip shortens prose, never an id or an amount, to one safe line.
func clip(text string, width int) string {
	runes := []rune(Safe(strings.Join(strings.Fields(text), " ")))
	if len(runes) <= width {
		return string(runes)
	}
	return string(runes[:width-1]) + "…"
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

// Moment writes a time in UTC, so that operators in two zones read the same thing.
func Moment(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.UTC().Format("2006-01-02 15:04:05Z")
}

func orDash(text string) string { return cmp.Or(Safe(text), "-") }

// name is how tables show a dossier.
func name(id dossier.ID) string {
	if id.Scope != "" {
		return Safe(id.Name() + " (" + id.Scope + ")")
	}
	return Safe(id.Name())
}
