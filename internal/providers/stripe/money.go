package stripe

import (
	"math"
	"strings"

	"github.com/bojanz/currency"

	"github.com/reprise/reprise/internal/dossier"
)

// decimals is the number of decimals in Stripe's amounts. ISK and UGX have none, yet are sent with two.
func decimals(code string) uint8 {
	switch code {
	case "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "JOD", "KWD", "OMR", "TND":
		return 3
	}
	return 2
}

// money converts Stripe's amount to ISO 4217 minor units. It never rounds.
func money(amount int64, code string) (dossier.Money, bool) {
	code = strings.ToUpper(code)
	digits, known := currency.GetDigits(code)
	if !known || code == "" || amount < 0 || amount > math.MaxInt64/10_000 {
		return dossier.Money{}, false
	}
	for have := decimals(code); have < digits; have++ {
		amount *= 10
	}
	for have := decimals(code); have > digits; have-- {
		if amount%10 != 0 {
			return dossier.Money{}, false
		}
		amount /= 10
	}
	return dossier.Money{Minor: amount, Currency: code, Known: true}, true
}
