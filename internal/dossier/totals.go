package dossier

import (
	"maps"
	"math/big"
	"slices"

	"github.com/bojanz/currency"
)

// Totals counts dossiers and sums their money by currency. The zero value is ready to use.
type Totals struct {
	Count int
	minor map[string]*big.Int
}

// Add counts one dossier, and its amount when both halves are known.
func (t *Totals) Add(m Money) {
	t.Count++
	if !m.Known || m.Currency == "" {
		return
	}
	t.addMinor(m.Currency, big.NewInt(m.Minor))
}

// Merge adds all that other has counted.
func (t *Totals) Merge(other Totals) {
	t.Count += other.Count
	for code, minor := range other.minor {
		t.addMinor(code, minor)
	}
}

func (t *Totals) addMinor(code string, minor *big.Int) {
	if t.minor == nil {
		t.minor = map[string]*big.Int{}
	}
	sum := t.minor[code]
	if sum == nil {
		sum = new(big.Int)
		t.minor[code] = sum
	}
	sum.Add(sum, minor)
}

// Amounts gives one sum per currency, in the order of their codes.
func (t Totals) Amounts() []currency.Amount {
	amounts := make([]currency.Amount, 0, len(t.minor))
	for _, code := range slices.Sorted(maps.Keys(t.minor)) {
		if amount, err := currency.NewAmountFromBigInt(t.minor[code], code); err == nil {
			amounts = append(amounts, amount)
		}
	}
	return amounts
}

// Decimals gives the sums as JSON shows them: {"EUR": "49.90"}.
func (t Totals) Decimals() map[string]string {
	decimals := map[string]string{}
	for _, amount := range t.Amounts() {
		decimals[amount.CurrencyCode()] = amount.Number()
	}
	return decimals
}
