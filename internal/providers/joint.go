package providers

import (
	"context"

	"github.com/reprise/reprise/internal/dossier"
)

// Due lists, by reference, the amounts of the intentions that still want an effect or have one, selected or not.
// known is false when a flow keeps no intentions, so that the lists are not whole.
type Due func(ctx context.Context, references []string) (amounts map[string][]dossier.Money, known bool, err error)

// Dues prices the objects that name several references. The zero value knows no amount.
type Dues struct {
	amounts map[string][]dossier.Money
	known   bool
}

// Read asks the application about some references. due may be nil.
func (due Due) Read(ctx context.Context, references []string) (Dues, error) {
	if due == nil || len(references) == 0 {
		return Dues{}, nil
	}
	amounts, known, err := due(ctx, references)
	return Dues{amounts: amounts, known: known}, err
}

// Price completes the Joint of each effect. A reference that no intention has is dropped: a label holds other numbers too.
func (d Dues) Price(effects []dossier.Effect) {
	for i, effect := range effects {
		if effect.Joint == nil || !d.known {
			continue
		}
		var joint dossier.Joint
		var shares []dossier.Money
		for _, reference := range effect.Joint.References {
			if amounts := d.amounts[reference]; len(amounts) > 0 {
				joint.References = append(joint.References, reference)
				shares = append(shares, amounts...)
			}
		}
		effects[i].Joint = nil
		if len(shares) > 0 {
			joint.Due = dossier.Sum(shares)
			effects[i].Joint = &joint
		}
	}
}
