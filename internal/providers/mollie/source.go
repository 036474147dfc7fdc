package mollie

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers/fetch"
	"github.com/reprise/reprise/internal/providers/scan"
)

const pageSize = 250

type source struct {
	*provider
	link *fetch.Link
	// unordered means that a page was not newest first, so that an old payment does not end the list.
	unordered bool
}

func (s *source) get(ctx context.Context, path string, query url.Values) ([]byte, error) {
	if s.token && s.Mode == "test" {
		query.Set("testmode", "true")
	}
	header := http.Header{"Authorization": {"Bearer " + s.APIKey}, "Accept": {"application/hal+json, application/json"}}
	return s.link.Get(ctx, strings.TrimSuffix(s.BaseURL+"/v2/"+path+"?"+query.Encode(), "?"), header)
}

func (s *source) Check(ctx context.Context) error {
	path := "profiles/me"
	if s.token {
		path = "profiles/" + s.Profile
	}
	var profile struct {
		ID string `json:"id"`
	}
	body, err := s.get(ctx, path, url.Values{})
	if err == nil {
		err = fetch.Decode(body, &profile)
	}
	switch {
	case err != nil:
		return fmt.Errorf("profile %s could not be checked: %w", s.Profile, err)
	case !profileID.MatchString(profile.ID):
		return fmt.Errorf("profile %s could not be checked: the reply is not a Mollie profile", s.Profile)
	case profile.ID != s.Profile:
		return fmt.Errorf(`the key leads to profile %s, not to %s; correct "api_key" or "profile"`, profile.ID, s.Profile)
	}
	return nil
}

func (s *source) List(ctx context.Context, span scan.Span, cursor string) (scan.Page, error) {
	query := url.Values{"limit": {strconv.Itoa(pageSize)}, "sort": {"desc"}}
	if s.token {
		query.Set("profileId", s.Profile)
	}
	if cursor != "" {
		query.Set("from", cursor)
	}
	body, err := s.get(ctx, s.kind.path, query)
	if err != nil {
		return scan.Page{}, err
	}
	page, err := s.readPage(body)
	if err != nil {
		return scan.Page{}, err
	}
	if !slices.IsSortedFunc(page.Effects, newestFirst) {
		s.unordered = true
	}
	if !s.unordered && reachesBefore(page, span.From) {
		page.Next = ""
	}
	return page, nil
}

func newestFirst(a, b dossier.Effect) int { return b.CreatedAt.Compare(a.CreatedAt) }

// reachesBefore reports whether a page that is newest first has gone back past a date.
// A page of one date shows no order, and so proves nothing.
func reachesBefore(page scan.Page, second int64) bool {
	if len(page.Effects) == 0 {
		return false
	}
	newest := page.Effects[0].CreatedAt
	oldest := page.Effects[len(page.Effects)-1].CreatedAt
	return oldest.Unix() < second && newest.After(oldest)
}

func (s *source) Get(ctx context.Context, id string) (dossier.Effect, bool, error) {
	if !paymentID.MatchString(id) {
		return dossier.Effect{}, false, nil
	}
	body, err := s.get(ctx, "payments/"+id, url.Values{})
	if isNotFound(err) {
		return dossier.Effect{}, false, nil
	}
	var one payment
	if err == nil {
		err = fetch.Decode(body, &one)
	}
	if err != nil {
		return dossier.Effect{}, false, err
	}
	if one.ProfileID != "" && one.ProfileID != s.Profile {
		return dossier.Effect{}, false, nil // a token sees the organisation's other profiles too
	}
	effect, err := s.read(&one)
	effect.Placement = s.Filter.PlaceJSON(body)
	return effect, err == nil, err
}

// isNotFound reports whether err is Mollie's own 404, and not that of a proxy or of a wrong address.
func isNotFound(err error) bool {
	var refusal struct {
		Status int `json:"status"`
	}
	failure, answered := errors.AsType[*fetch.StatusError](err)
	return answered && failure.Status == http.StatusNotFound &&
		fetch.Decode(failure.Body, &refusal) == nil && refusal.Status == http.StatusNotFound
}
