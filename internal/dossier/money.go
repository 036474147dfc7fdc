package dossier

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
)

// Money is an amount in the ISO 4217 minor units of its currency. Either half may be unmapped.
type Money struct {
	Minor    int64  `json:"minor"`
	Currency string `json:"currency,omitempty"`
	Known    bool   `json:"known"` // whether Minor is
}

// plainNumber has no exponent and no grouping, which keeps parsing cheap and unambiguous.
var plainNumber = regexp.MustCompile(`^[+-]?\d{1,30}(\.\d{1,30})?$`)

// ParseCurrency reads an ISO 4217 code in any letter case. The empty string stays empty.
func ParseCurrency(text string) (string, error) {
	code := strings.ToUpper(strings.TrimSpace(text))
	if !currency.IsValid(code) {
		return "", fmt.Errorf("%q is not an ISO 4217 currency", text)
	}
	return code, nil
}

// ParseMinor reads a whole number of minor units. The currency may be empty.
func ParseMinor(number, currencyCode string) (Money, error) {
	return parseScaled(number, currencyCode, 0)
}

// ParseDecimal reads an amount such as "49.90". It never rounds.
func ParseDecimal(number, currencyCode string) (Money, error) {
	digits, ok := currency.GetDigits(strings.ToUpper(strings.TrimSpace(currencyCode)))
	if !ok {
		return Money{}, fmt.Errorf("amount %q needs an ISO 4217 currency, and has %q", number, currencyCode)
	}
	return parseScaled(number, currencyCode, digits)
}

// ParseMoney reads an amount as a person types it: "500.00 EUR".
func ParseMoney(text string) (Money, error) {
	parts := strings.Fields(text)
	if len(parts) != 2 {
		return Money{}, fmt.Errorf("%q is not an amount and a currency, such as \"500.00 EUR\"", text)
	}
	return ParseDecimal(parts[0], parts[1])
}

func parseScaled(number, currencyCode string, digits uint8) (Money, error) {
	code, err := ParseCurrency(currencyCode)
	if err != nil {
		return Money{}, err
	}
	number = strings.TrimSpace(number)
	if minor, err := strconv.ParseInt(number, 10, 64); err == nil && digits == 0 {
		return Money{Minor: minor, Currency: code, Known: true}, nil
	}
	if !plainNumber.MatchString(number) {
		return Money{}, fmt.Errorf("amount %q is not a plain number, with a point for decimals and no grouping", number)
	}
	value, _ := new(big.Rat).SetString(number)
	value.Mul(value, new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digits)), nil)))
	if !value.IsInt() {
		return Money{}, fmt.Errorf("amount %q is not a whole number of minor units", number)
	}
	if !value.Num().IsInt64() {
		return Money{}, fmt.Errorf("amount %q is too large", number)
	}
	return Money{Minor: value.Num().Int64(), Currency: code, Known: true}, nil
}

// Differs reports whether the halves that both amounts know disagree.
func (m Money) Differs(other Money) bool {
	return (m.Known && other.Known && m.Minor != other.Minor) || m.OtherCurrency(other)
}

// Decimal is the amount as "49.90", or "" unless both halves are known.
func (m Money) Decimal() string {
	amount, err := currency.NewAmountFromInt64(m.Minor, m.Currency)
	if !m.Known || err != nil {
		return ""
	}
	return amount.Number()
}

// String is the amount as "49.90 EUR", or "" when it is not known.
func (m Money) String() string {
	switch {
	case !m.Known:
		return ""
	case m.Currency == "":
		return fmt.Sprintf("%d minor units", m.Minor)
	}
	return m.Decimal() + " " + m.Currency
}

// OtherCurrency reports whether both amounts name a currency, and not the same.
func (m Money) OtherCurrency(other Money) bool {
	return m.Currency != "" && other.Currency != "" && m.Currency != other.Currency
}

// Sum adds up the parts of a payment. The result is not known unless each part is above zero, all in one currency.
func Sum(parts []Money) Money {
	sum := Money{Known: true}
	for _, part := range parts {
		if !part.Known || part.Minor <= 0 || part.Minor > math.MaxInt64-sum.Minor || part.OtherCurrency(sum) {
			return Money{}
		}
		sum.Minor += part.Minor
		sum.Currency = cmp.Or(sum.Currency, part.Currency)
	}
	return sum
}
