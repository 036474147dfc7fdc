package dossier

import (
	"cmp"
	"math"
)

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

// OtherCurrency reports whether both amounts name a currency, and not the same.
func (m Money) OtherCurrency(other Money) bool {
	return m.Currency != "" && other.Currency != "" && m.Currency != other.Currency
}
