package mollie

import (
	"context"
	"net/url"
	"strconv"

	"github.com/reprise/reprise/internal/providers/byparent"
	"github.com/reprise/reprise/internal/providers/scan"
)

// findsByParent reports whether refunds are found through the payment that they give back.
func (p *provider) findsByParent() bool { return p.Object == refundObject && p.Reference == "" }

// listOnly hides a source's Get. Mollie reads a refund by its id only under its payment's address.
type listOnly struct{ scan.Source }

// Refunds lists the refunds of one payment.
func (s *source) Refunds(ctx context.Context, parent, cursor string) (scan.Page, error) {
	if !paymentID.MatchString(parent) {
		return scan.Page{}, byparent.ErrUnknownParent
	}
	query := url.Values{"limit": {strconv.Itoa(pageSize)}}
	if cursor != "" {
		query.Set("from", cursor)
	}
	body, err := s.get(ctx, "payments/"+parent+"/refunds", query)
	if isNotFound(err) {
		return scan.Page{}, byparent.ErrUnknownParent
	}
	if err != nil {
		return scan.Page{}, err
	}
	return s.readPage(body)
}
