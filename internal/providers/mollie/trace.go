package mollie

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

var _ providers.Tracer = (*provider)(nil)

// dashboard has a page for a payment only.
func dashboard(id string) string {
	if !paymentID.MatchString(id) {
		return ""
	}
	return "https://my.mollie.com/dashboard/payments/" + id
}

// refundSource reads refunds with the same key, whatever object is configured.
func (p *provider) refundSource(account string) (*source, error) {
	other := *p
	other.kind = kinds[refundObject]
	other.Filter = providers.Filter{}
	return other.open(p.client.Link(), account)
}

// Reversals reads one page of refunds, which is 250.
func (p *provider) Reversals(ctx context.Context, account, effectID string) ([]dossier.Reversal, error) {
	s, err := p.refundSource(account)
	if err != nil || !paymentID.MatchString(effectID) {
		return nil, err
	}
	page, err := s.Refunds(ctx, effectID, "")
	if err != nil {
		return nil, err
	}
	var reversals []dossier.Reversal
	for _, found := range slices.Backward(page.Effects) {
		if found.HoldsMoney() {
			reversals = append(reversals, providers.RefundOf(effectID, found))
		}
	}
	body, err := s.get(ctx, "payments/"+effectID, url.Values{})
	if err != nil {
		return nil, err
	}
	var paid payment
	if err := fetch.Decode(body, &paid); err != nil || paid.ChargedBack.isZero() {
		return reversals, err
	}
	amount, err := dossier.ParseDecimal(paid.ChargedBack.Value, paid.ChargedBack.Currency)
	return append(reversals, dossier.Reversal{Kind: dossier.Dispute, Of: effectID, Amount: amount}), err
}

// PaymentsOf looks among the latest 250 refunds, since Mollie reads a refund by its id only under its payment.
func (p *provider) PaymentsOf(ctx context.Context, account, id string) ([]string, error) {
	s, err := p.refundSource(account)
	if err != nil || p.Object == refundObject || !s.kind.id.MatchString(id) {
		return nil, err
	}
	query := url.Values{"limit": {strconv.Itoa(pageSize)}}
	if s.token {
		query.Set("profileId", s.Profile)
	}
	body, err := s.get(ctx, s.kind.path, query)
	if err != nil {
		return nil, err
	}
	page, err := s.readPage(body)
	for _, found := range page.Effects {
		if found.ID == id && found.Parent != "" {
			return []string{found.Parent}, nil
		}
	}
	return nil, err
}
