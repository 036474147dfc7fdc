package scan

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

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
	tracker := s.link.Track()
	defer tracker.Done()
	unnamed := failed(s.link.Now(), "the dossier has no reference to look for")
	names, groups := groupByAccount(questions)
	var refusal error
	if len(names) > 0 {
		// A connected account is believed only once the key is known to be the platform's.
		_, refusal = s.open(ctx, "")
	}
	answerers := map[string]func(providers.Question) dossier.Answer{}
	for _, name := range names {
		var account *account
		err := refusal
		if err == nil {
			account, err = s.open(ctx, name)
		}
		if err != nil {
			answer := dossier.Answer{Coverage: failed(s.link.Now(), err.Error())}
			answerers[name] = func(providers.Question) dossier.Answer { return answer }
			continue
		}
		l := s.newLook(account, questions, groups[name], tracker)
		l.run(ctx)
		answerers[name] = l.answer
	}
	return func(i int) dossier.Answer {
		question := questions.At(i)
		if question.Reference == "" {
			return dossier.Answer{Coverage: unnamed}
		}
		return answerers[question.Account](question)
	}
}

func failed(at time.Time, why string) *dossier.Coverage {
	return &dossier.Coverage{At: at, Failure: why}
}

// groupByAccount lists the accounts in the order of their first question, and the questions of each.
func groupByAccount(questions providers.Questions) (names []string, groups map[string][]int32) {
	groups = map[string][]int32{}
	for i, question := range questions.All {
		if question.Reference == "" {
			continue
		}
		if groups[question.Account] == nil {
			names = append(names, question.Account)
		}
		groups[question.Account] = append(groups[question.Account], int32(i))
	}
	return names, groups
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
	s.accounts[name] = newAccount(name, source, s.provider)
	return s.accounts[name], nil
}
