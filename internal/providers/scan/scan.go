// Package scan answers questions from a provider that lists its objects by date and cannot be
// trusted to find one by reference. It decides what to list, and remembers what it has covered.
package scan

import (
	"context"
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

// Source is one account at the provider.
type Source interface {
	// Check fails unless the credentials lead to this account.
	Check(ctx context.Context) error
	// List returns one page of the objects created in span, in any order. It may add others.
	List(ctx context.Context, span Span, cursor string) (Page, error)
	// Get returns one object, or reports that the provider does not know the id.
	Get(ctx context.Context, id string) (effect dossier.Effect, known bool, err error)
}

// Searcher is a Source that can also find objects by reference, with no promise to find them all.
type Searcher interface {
	// Search takes up to SearchBatch references.
	Search(ctx context.Context, references []string, cursor string) (Page, error)
}

// SearchBatch is how many references one search takes.
const SearchBatch = 10

// Page is part of a list. An object that has an id and a date but is otherwise not understood
// stands in it as Unreadable, and then fails only the dossiers that it belongs to.
type Page struct {
	Effects []dossier.Effect
	Next    string // the next page's cursor, or "" on the last
}

// Unreadable marks an effect as not understood.
func Unreadable(effect dossier.Effect, format string, args ...any) dossier.Effect {
	effect.Evidence = dossier.Unreachable
	effect.Status = fmt.Sprintf(format, args...)
	return effect
}

// Provider describes what is scanned.
type Provider struct {
	// Open returns the source of a connected account, or of the pinned one for "". It does no I/O.
	Open func(account string) (Source, error)
	// Field names the place where objects carry their reference.
	Field string
	// PageSize is the number of objects on a full page.
	PageSize int
	// Ranged says that a span in the past is listed without paying for the time since.
	Ranged bool
}

// Session is a providers.Session.
type Session struct {
	provider Provider
	link     *fetch.Link
	accounts map[string]*account
}

// NewSession starts with no knowledge. The provider's sources make their requests through link.
func NewSession(provider Provider, link *fetch.Link) *Session {
	return &Session{provider: provider, link: link, accounts: map[string]*account{}}
}

// Requests counts what the session has spent.
func (s *Session) Requests() int { return s.link.Requests() }

// Skew implements providers.Clock.
func (s *Session) Skew() time.Duration { return s.link.Skew() }

// LookUp looks at each account that the questions name.
func (s *Session) LookUp(ctx context.Context, questions providers.Questions) providers.Answers {
	s.link.Begin()
	at := s.link.Now()
	var names []string
	groups := map[string][]int32{}
	for i, question := range questions.All {
		if question.Reference == "" {
			continue
		}
		if groups[question.Account] == nil {
			names = append(names, question.Account)
		}
		groups[question.Account] = append(groups[question.Account], int32(i))
	}
	looks := map[string]*look{}
	var refusal error
	if len(names) > 0 {
		// A connected account is believed only once the key is known to be the platform's.
		_, refusal = s.open(ctx, "")
	}
	for _, name := range names {
		l := &look{provider: s.provider, at: at}
		err := refusal
		looks[name] = l
		if err == nil {
			l.account, err = s.open(ctx, name)
		}
		if err != nil {
			l.coverage = &dossier.Coverage{At: at, Failure: err.Error()}
			continue
		}
		l.skew = s.link.Skew()
		l.read(ctx, questions, groups[name])
	}
	unnamed := &dossier.Coverage{At: at, Failure: "the dossier has no reference to look for"}
	return func(i int) dossier.Answer {
		question := questions.At(i)
		switch l := looks[question.Account]; {
		case question.Reference == "":
			return dossier.Answer{Coverage: unnamed}
		case l.account == nil:
			return dossier.Answer{Coverage: l.coverage}
		default:
			return l.report(question)
		}
	}
}

func (s *Session) open(ctx context.Context, name string) (*account, error) {
	if known := s.accounts[name]; known != nil {
		return known, nil
	}
	source, err := s.provider.Open(name)
	if err != nil {
		return nil, err
	}
	if err := source.Check(ctx); err != nil {
		return nil, err
	}
	s.accounts[name] = &account{source: source, strays: map[string]dossier.Effect{}, traffic: map[int64]int{}}
	return s.accounts[name], nil
}
