package stripe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers/fetch"
	"github.com/reprise/reprise/internal/providers/scan"
)

const (
	// apiVersion fixes the shape of replies, whatever the account's own version is.
	apiVersion = "2026-05-27.dahlia"
	pageSize   = 100
)

var (
	objectID = regexp.MustCompile(`^[\w-]{1,255}$`)
	// A restricted key may not read its own account, but the refusal names it.
	refusedOn = regexp.MustCompile(`required permissions for this endpoint on account '(acct_[\w-]{1,250})'`)
)

// source is the pinned account or a connected one.
type source struct {
	*provider
	link    *fetch.Link
	account string
	header  http.Header
	// knownParents holds the ids of the payments that are known to exist.
	knownParents sync.Map
}

func newSource(p *provider, link *fetch.Link, account string) *source {
	header := http.Header{"Authorization": {"Bearer " + p.APIKey}, "Stripe-Version": {apiVersion}}
	if account != p.Account {
		header.Set("Stripe-Account", account)
	}
	return &source{provider: p, link: link, account: account, header: header}
}

func (s *source) Check(ctx context.Context) error {
	var account struct {
		ID string `json:"id"`
	}
	body, err := s.link.Get(ctx, s.BaseURL+"/v1/account", s.header)
	if err == nil {
		err = fetch.Decode(body, &account)
	} else if named := refusedOn.FindStringSubmatch(refusalOf(err, http.StatusForbidden).Message); named != nil {
		account.ID = named[1]
		err = nil
	}
	switch {
	case err != nil:
		return fmt.Errorf("account %s could not be checked: %w", s.account, err)
	case !accountID.MatchString(account.ID):
		return fmt.Errorf("account %s could not be checked: the reply is not a Stripe account", s.account)
	case account.ID != s.account:
		return fmt.Errorf(`the key leads to account %s, not to %s; correct "api_key" or "account"`, account.ID, s.account)
	}
	return nil
}

func (s *source) List(ctx context.Context, span scan.Span, cursor string) (scan.Page, error) {
	query := url.Values{"limit": {strconv.Itoa(pageSize)}, "created[gte]": {strconv.FormatInt(span.From, 10)}}
	if span.To != scan.Open {
		query.Set("created[lte]", strconv.FormatInt(span.To, 10))
	}
	if cursor != "" {
		query.Set("starting_after", cursor)
	}
	body, err := s.get(ctx, "", query, "data.")
	if err != nil {
		return scan.Page{}, err
	}
	return s.readPage(body, false)
}

func (s *source) Get(ctx context.Context, id string) (dossier.Effect, bool, error) {
	if !objectID.MatchString(id) {
		return dossier.Effect{}, false, nil
	}
	body, err := s.get(ctx, "/"+id, url.Values{}, "")
	if refusalOf(err, http.StatusNotFound).Code == "resource_missing" {
		return dossier.Effect{}, false, nil
	}
	var o object
	if err == nil {
		err = fetch.Decode(body, &o)
	}
	if err != nil {
		return dossier.Effect{}, false, err
	}
	effect, err := s.read(&o)
	effect.Placement = s.Filter.PlaceJSON(body)
	return effect, err == nil, err
}

// get asks below the object's collection. Where refunds and disputes show only on a charge, that is expanded,
// at the place that prefix names.
func (s *source) get(ctx context.Context, path string, query url.Values, prefix string) ([]byte, error) {
	if s.kind.expand != "" {
		query.Set("expand[]", prefix+s.kind.expand)
	}
	return s.link.Get(ctx, strings.TrimSuffix(s.BaseURL+"/v1/"+s.kind.path+path+"?"+query.Encode(), "?"), s.header)
}

// searcher is a source whose objects Stripe can search.
type searcher struct{ *source }

// CanSearch is false of what would need an escape: Stripe documents one for quotes only.
func (s searcher) CanSearch(reference string) bool {
	needsEscape := func(r rune) bool { return r == '\\' || unicode.IsControl(r) }
	return !strings.ContainsFunc(s.metadataKey, needsEscape) && !strings.ContainsFunc(reference, needsEscape)
}

func (s searcher) Search(ctx context.Context, references []string, cursor string) (scan.Page, error) {
	clauses := make([]string, len(references))
	for i, reference := range references {
		clauses[i] = "metadata[" + quote(s.metadataKey) + "]:" + quote(reference)
	}
	query := url.Values{"limit": {strconv.Itoa(pageSize)}, "query": {strings.Join(clauses, " OR ")}}
	if cursor != "" {
		query.Set("page", cursor)
	}
	body, err := s.get(ctx, "/search", query, "data.")
	if err != nil {
		return scan.Page{}, err
	}
	return s.readPage(body, true)
}

func quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `\"`) + `"` }

type refusal struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// refusalOf is Stripe's own error, when err is a reply with that status.
func refusalOf(err error, status int) refusal {
	var reply struct {
		Error refusal `json:"error"`
	}
	if failure, ok := errors.AsType[*fetch.StatusError](err); !ok || failure.Status != status || fetch.Decode(failure.Body, &reply) != nil {
		return refusal{}
	}
	return reply.Error
}
