package stripe

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

var _ providers.Tracer = (*provider)(nil)

// dashboardPages gives the Dashboard's page for an id's prefix. A refund and a session have no page of their own.
var dashboardPages = map[string]string{
	"pi": "payments", "ch": "payments", "py": "payments", "in": "invoices", "tr": "connect/transfers", "po": "payouts",
}

func (p *provider) dashboard(id string) string {
	prefix, _, _ := strings.Cut(id, "_")
	page := dashboardPages[prefix]
	if page == "" {
		return ""
	}
	if p.Mode == "test" {
		page = "test/" + page
	}
	return "https://dashboard.stripe.com/" + page + "/" + url.PathEscape(id)
}

// sourceOf reads another kind of object than the configured one, with the same key.
func (p *provider) sourceOf(object, account string) (*source, error) {
	other := &provider{Options: p.Options, kind: kinds[object], client: p.client}
	other.Object = object
	other.Action = string(providers.Create)
	other.DoneWhen = ""
	other.Filter = providers.Filter{}
	return other.open(p.client.Link(), account)
}

// retrieve reads one object as Stripe gives it. It is nil if Stripe does not know the id.
func (p *provider) retrieve(ctx context.Context, kindName, account, id string) (*object, error) {
	s, err := p.sourceOf(kindName, account)
	if err != nil || !objectID.MatchString(id) {
		return nil, err
	}
	body, err := s.get(ctx, "/"+id, url.Values{}, "")
	if refusalOf(err, http.StatusNotFound).Code == "resource_missing" {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var found object
	return &found, fetch.Decode(body, &found)
}

// Reversals knows those of payments. It reads one page of refunds, which is 100.
func (p *provider) Reversals(ctx context.Context, account, effectID string) ([]dossier.Reversal, error) {
	if p.Object != paymentIntent && p.Object != charge && p.Object != checkoutSession {
		return nil, nil
	}
	payment, err := p.retrieve(ctx, p.Object, account, effectID)
	if err != nil {
		return nil, err
	}
	if payment == nil {
		return nil, errors.New("the provider no longer shows " + effectID)
	}
	refunds, err := p.sourceOf(refund, account)
	if err != nil {
		return nil, err
	}
	page, err := refunds.Refunds(ctx, cmp.Or(payment.PaymentIntent.ID, effectID), "")
	if err != nil {
		return nil, err
	}
	var reversals []dossier.Reversal
	for _, found := range slices.Backward(page.Effects) {
		if found.HoldsMoney() {
			reversals = append(reversals, providers.RefundOf(effectID, found))
		}
	}
	if payment.Disputed || payment.LatestCharge.Disputed || payment.PaymentIntent.LatestCharge.Disputed {
		reversals = append(reversals, dossier.Reversal{Kind: dossier.Dispute, Of: effectID})
	}
	return reversals, nil
}

// PaymentsOf gives both the PaymentIntent and the charge, since a flow may know either.
func (p *provider) PaymentsOf(ctx context.Context, account, id string) ([]string, error) {
	prefix, _, _ := strings.Cut(id, "_")
	kindName := map[string]string{"ch": charge, "py": charge, "re": refund, "pyr": refund}[prefix]
	if kindName == "" || kindName == p.Object {
		return nil, nil
	}
	found, err := p.retrieve(ctx, kindName, account, id)
	if err != nil || found == nil {
		return nil, err
	}
	return slices.DeleteFunc([]string{found.PaymentIntent.ID, found.Charge}, func(id string) bool { return id == "" }), nil
}
