package stripe

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/providers/byparent"
	"github.com/reprise/reprise/internal/providers/scan"
)

// Refunds lists the refunds of a PaymentIntent or of a charge.
func (s *source) Refunds(ctx context.Context, parent, cursor string) (scan.Page, error) {
	parentKind := kinds[charge] // ch_…, or py_… for a payment that is not by card
	if strings.HasPrefix(parent, kinds[paymentIntent].idPrefix) {
		parentKind = kinds[paymentIntent]
	}
	if !objectID.MatchString(parent) {
		return scan.Page{}, byparent.ErrUnknownParent
	}
	query := url.Values{"limit": {strconv.Itoa(pageSize)}, parentKind.name: {parent}}
	if cursor != "" {
		query.Set("starting_after", cursor)
	}
	body, err := s.get(ctx, "", query, "data.")
	if err != nil {
		return scan.Page{}, orUnknownParent(err)
	}
	page, err := s.readPage(body, false)
	if err != nil || len(page.Effects) > 0 || cursor != "" {
		return page, err
	}
	// An empty list proves something only about a payment that exists, in this account and this mode.
	return page, s.checkParent(ctx, parentKind, parent)
}

func (s *source) checkParent(ctx context.Context, parentKind kind, parent string) error {
	if _, checked := s.knownParents.Load(parent); checked {
		return nil
	}
	body, err := s.link.Get(ctx, s.BaseURL+"/v1/"+parentKind.path+"/"+parent, s.header)
	if err != nil {
		return orUnknownParent(err)
	}
	if gjson.GetBytes(body, "id").Str != parent {
		return errors.New("the provider answered with another object than the payment asked for")
	}
	s.knownParents.Store(parent, true)
	return nil
}

func orUnknownParent(err error) error {
	for _, status := range []int{http.StatusBadRequest, http.StatusNotFound} {
		if refusalOf(err, status).Code == "resource_missing" {
			return byparent.ErrUnknownParent
		}
	}
	return err
}
