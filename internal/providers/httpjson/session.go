package httpjson

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

// session remembers nothing: each answer is one request, whatever time it covers.
type session struct {
	*provider
	link *fetch.Link
}

func (s *session) Requests() int { return s.link.Requests() }

// Skew implements providers.Clock.
func (s *session) Skew() time.Duration { return s.link.Skew() }

func (s *session) LookUp(ctx context.Context, questions providers.Questions) providers.Answers {
	s.link.Begin()
	l := &look{session: s, at: time.Now(), coverages: map[dossier.Coverage]*dossier.Coverage{}, canaries: map[string]func() error{}}
	answers := make([]dossier.Answer, questions.Count)
	var group errgroup.Group
	group.SetLimit(fetch.Parallel)
	for i, question := range questions.All {
		group.Go(func() error {
			answer, coverage := l.ask(ctx, question)
			answer.Coverage = l.share(coverage)
			answers[i] = answer
			return nil
		})
	}
	_ = group.Wait() // a failure is an answer
	return func(i int) dossier.Answer { return answers[i] }
}

// look is one call of LookUp.
type look struct {
	*session
	at time.Time

	mu        sync.Mutex
	coverages map[dossier.Coverage]*dossier.Coverage
	canaries  map[string]func() error // by account
}

func (l *look) ask(ctx context.Context, q providers.Question) (dossier.Answer, dossier.Coverage) {
	if q.Account != "" && !strings.Contains(l.URL, "{account}") {
		return dossier.Answer{}, dossier.Coverage{Failure: `the dossier names an account, but the provider's "url" has no {account}`}
	}
	found, err := l.search(ctx, q.Reference, q.Account)
	answer := dossier.Answer{Effects: found.effects}
	if err == nil && q.ExternalID != "" && !slices.ContainsFunc(found.effects, func(e dossier.Effect) bool { return e.ID == q.ExternalID }) {
		var stored []dossier.Effect
		stored, err = l.byID(ctx, q)
		answer.Effects = append(answer.Effects, stored...)
		answer.UnknownID = err == nil && stored == nil
	}
	// An effect shows that the account is the right one. An empty answer needs the canary for that.
	if err == nil && len(answer.Effects) == 0 && l.Absence != nil {
		err = l.canary(ctx, q.Account)
	}
	switch {
	case err != nil:
		return answer, dossier.Coverage{Failure: err.Error()}
	case found.gap != "":
		return answer, dossier.Coverage{Gap: found.gap}
	case l.Absence == nil:
		return answer, dossier.Coverage{Gap: `the provider has no "absence" setting, so an empty answer proves nothing`}
	}
	lag := time.Duration(l.Absence.Lag)
	coverage := dossier.Coverage{Period: dossier.Period{From: time.Unix(0, 0), To: l.at.Add(-lag)}}
	if q.LastTry.After(coverage.Period.To) {
		coverage.Gap = fmt.Sprintf("the provider may take %s to show an effect", lag)
	}
	return answer, coverage
}

func (l *look) share(coverage dossier.Coverage) *dossier.Coverage {
	l.mu.Lock()
	defer l.mu.Unlock()
	coverage.At = l.at
	if l.coverages[coverage] == nil {
		l.coverages[coverage] = new(coverage)
	}
	return l.coverages[coverage]
}

// canary fails unless the provider shows the reference that is known to exist.
func (l *look) canary(ctx context.Context, account string) error {
	l.mu.Lock()
	check := l.canaries[account]
	if check == nil {
		check = sync.OnceValue(func() error {
			found, err := l.search(ctx, l.Absence.Canary, account)
			switch {
			case len(found.effects) > 0:
				return nil
			case err != nil:
				return fmt.Errorf("the canary could not be looked up: %w", err)
			}
			return fmt.Errorf("the provider does not show the canary %q, so its empty answers mean nothing; check the key, the URL and the canary", l.Absence.Canary)
		})
		l.canaries[account] = check
	}
	l.mu.Unlock()
	return check()
}

func (s *session) search(ctx context.Context, reference, account string) (matches, error) {
	body, err := s.get(ctx, s.URL, "{reference}", reference, account)
	if err != nil {
		return matches{}, err
	}
	return s.readMatches(body, reference)
}

// byID returns the object that the application stored the id of, or nothing.
func (s *session) byID(ctx context.Context, q providers.Question) ([]dossier.Effect, error) {
	if s.IDURL == "" {
		return nil, nil
	}
	body, err := s.get(ctx, s.IDURL, "{id}", q.ExternalID, q.Account)
	if status, ok := errors.AsType[*fetch.StatusError](err); ok && status.Status == http.StatusNotFound {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return s.readByID(body, q.ExternalID)
}

func (s *session) get(ctx context.Context, template, name, value, account string) ([]byte, error) {
	var pairs []string
	for _, pair := range [][2]string{{name, value}, {"{account}", account}} {
		// Servers resolve dots in a path, escaped or not.
		if strings.Contains(template, pair[0]) && (pair[1] == "" || pair[1] == "." || pair[1] == "..") {
			return nil, fmt.Errorf("%q cannot stand for %s in the provider's URL", pair[1], pair[0])
		}
		pairs = append(pairs, pair[0], strings.ReplaceAll(url.QueryEscape(pair[1]), "+", "%20"))
	}
	return s.link.Get(ctx, strings.NewReplacer(pairs...).Replace(template), s.header)
}
