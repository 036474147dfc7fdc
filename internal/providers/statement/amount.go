package statement

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/bojanz/currency"
)

// amount is a cell's amount in minor units, by each reading of its doubt. A reading that gives
// a fraction of a minor unit is fractional.
type amount struct {
	clue
	minor    [2]int64
	negative bool
}

const fractional = -1

// grouped is a whole number with or without marks between its thousands (or, in India, its lakhs).
var grouped = regexp.MustCompile(`^(?:\d*|[1-9]\d{0,2}(?:[., ']\d{2,3})*[., ']\d{3})$`)

// withExponent is a number in scientific notation: its whole part, its fraction and its exponent.
var withExponent = regexp.MustCompile(`^(\d+)(?:[.,](\d*))?E([+-]?\d\d?)$`)

// readAmount reads an amount in the currency with that code. The mark is "" unless it is configured.
func readAmount(text, code, mark string, inMinorUnits bool) (amount, error) {
	digits, _ := currency.GetDigits(code)
	if inMinorUnits {
		digits = 0
	}
	bare, negative := strip(text, code)
	a := amount{negative: negative}
	if strings.Contains(bare, "E") && withExponent.MatchString(bare) {
		parts := withExponent.FindStringSubmatch(bare)
		// Such a number is never grouped, so its mark is the decimal one, and says nothing about the other cells.
		bare = movePoint(parts[1], parts[2], parts[3])
		minor, isNumber := scale(bare, ".", int(digits))
		if !isNumber || minor == fractional {
			return amount{}, fmt.Errorf("amount %.40q is not a whole number of minor units, or is too large", text)
		}
		a.minor = [2]int64{minor, minor}
		return a, nil
	}
	point, pointOK := scale(bare, ".", int(digits))
	comma, commaOK := scale(bare, ",", int(digits))
	// Whole units leave "1.000" no other sense than a thousand.
	if pointOK && commaOK && digits == 0 && mark == "" {
		point = max(point, comma)
		comma = point
	}
	pointOK = pointOK && mark != ","
	commaOK = commaOK && mark != "."
	switch {
	case pointOK && commaOK:
		a.minor = [2]int64{point, comma}
		if point != comma {
			a.doubt = decimalMark
		}
	case pointOK:
		a.minor = [2]int64{point, point}
		a.settles = decimalMark
	case commaOK:
		a.minor = [2]int64{comma, comma}
		a.settles = decimalMark
		a.reading = 1
	case mark != "":
		return amount{}, fmt.Errorf("amount %.40q is not a number with the configured decimal mark", text)
	default:
		return amount{}, fmt.Errorf("amount %.40q is not a number", text)
	}
	if a.minor == [2]int64{fractional, fractional} {
		return amount{}, fmt.Errorf("amount %.40q is not a whole number of minor units", text)
	}
	return a, nil
}

// movePoint writes a number without its exponent, digit for digit.
func movePoint(whole, fraction, exponent string) string {
	shift, _ := strconv.Atoi(exponent)
	digits := strings.Repeat("0", max(-shift, 0)) + whole + fraction + strings.Repeat("0", max(shift, 0))
	point := len(whole) + max(shift, 0)
	return digits[:point] + "." + digits[point:]
}

// strip drops the currency's code or symbol and the sign, however it is written.
func strip(text, code string) (bare string, negative bool) {
	bare = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Sc, r):
			return -1
		case r == '’':
			return '\''
		case r == '−' || r == '–':
			return '-'
		}
		return unicode.ToUpper(r)
	}, text)
	bare = strings.TrimSpace(strings.Replace(bare, code, "", 1))
	for _, sign := range [][2]string{{"-", ""}, {"", "-"}, {"(", ")"}, {"+", ""}} {
		if strings.HasPrefix(bare, sign[0]) && strings.HasSuffix(bare, sign[1]) {
			return strings.TrimSpace(bare[len(sign[0]) : len(bare)-len(sign[1])]), sign[0] != "+"
		}
	}
	return bare, false
}

// scale reads a number with this decimal mark, in units of so many decimals.
func scale(text, mark string, digits int) (int64, bool) {
	whole, fraction, _ := strings.Cut(text, mark)
	isWhole := onlyDigits(whole) || grouped.MatchString(whole)
	if whole+fraction == "" || !onlyDigits(fraction) || !isWhole {
		return 0, false
	}
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > digits {
		return fractional, true
	}
	whole = strings.Join(strings.FieldsFunc(whole, func(r rune) bool { return r < '0' }), "")
	minor, err := strconv.ParseInt("0"+whole+fraction+strings.Repeat("0", digits-len(fraction)), 10, 64)
	return minor, err == nil
}

func onlyDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }
