// Package byparent finds refunds that carry no reference. It lists the refunds of the payment that a dossier gives
// back, its parent, and works out which intention each one answers.
//
// A refund belongs to an intention, in this order:
//
//  1. if the intention stores its id;
//  2. if the provider says that it was made with the intention's idempotency key;
//  3. if amounts and dates pair it with the intention, and leave no refund and no intention of that group over.
//
// A dossier that has no refund is absent only if every refund since its first try belongs to someone else.
// Any other refund, whatever its amount, may be the same refund made by hand, and is a look-alike.
//
// The pairing uses the application's rows, never the selection, so an answer does not depend on what else is asked.
package byparent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
	"github.com/reprise/reprise/internal/providers/scan"
)

// MaxRefunds bounds the refunds of one payment, and the intentions that name it.
const MaxRefunds = 1000

// ErrUnknownParent means that the provider knows no payment by that id.
var ErrUnknownParent = errors.New("the provider knows no such payment")

// Source is one account at the provider. It may also be a scan.KeyReader.
type Source interface {
	// Check fails unless the credentials lead to this account.
	Check(ctx context.Context) error
	// Refunds returns one page of a payment's refunds, or ErrUnknownParent. It is called concurrently.
	Refunds(ctx context.Context, parent, cursor string) (scan.Page, error)
}

// Session is a providers.Session. Each look-up costs a request for each payment that it is about.
type Session struct {
	open func(account string) (Source, error)
	link *fetch.Link
	// sources holds the accounts that have been checked.
	sources map[string]Source
	// keyOf gives the idempotency key of each refund whose key was looked for, or "".
	keyOf map[string]string
}

// NewSession starts with no knowledge. open returns the source of a connected account, or of the pinned one for "".
func NewSession(open func(account string) (Source, error), link *fetch.Link) *Session {
	return &Session{open: open, link: link, sources: map[string]Source{}, keyOf: map[string]string{}}
}

// Requests counts what the session has spent.
func (s *Session) Requests() int { return s.link.Requests() }

// Skew implements providers.Clock.
func (s *Session) Skew() time.Duration { return s.link.Skew() }

// LookUp reads each payment that the questions name.
func (s *Session) LookUp(ctx context.Context, questions providers.Questions) providers.Answers {
	s.link.Begin()
	tracker := s.link.Track()
	defer tracker.Done()
	accounts := map[string]map[string]*payment{}
	for _, q := range questions.All {
		if accounts[q.Account] == nil {
			accounts[q.Account] = map[string]*payment{}
		}
		if accounts[q.Account][q.Parent] == nil {
			accounts[q.Account][q.Parent] = &payment{id: q.Parent, at: s.link.Now()}
		}
		if q.Key != "" {
			accounts[q.Account][q.Parent].hasKeys = true
		}
	}
	for account, payments := range accounts {
		if err := s.read(ctx, account, payments, questions, tracker); err != nil {
			for _, p := range payments {
				p.err = err
			}
		}
	}
	return func(i int) dossier.Answer {
		q := questions.At(i)
		return accounts[q.Account][q.Parent].answer(q)
	}
}

// read learns all that the answers about one account need.
func (s *Session) read(
	ctx context.Context, account string, payments map[string]*payment, questions providers.Questions,
	tracker *fetch.Tracker,
) error {
	// A connected account is believed only once the key is known to be the platform's.
	if _, err := s.source(ctx, ""); err != nil {
		return err
	}
	source, err := s.source(ctx, account)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(fetch.Parallel)
	left := len(payments)
	for _, p := range payments {
		tracker.Left(left)
		left--
		if p.id != "" {
			group.Go(func() error {
				p.at = s.link.Now()
				p.refunds, p.err = listRefunds(ctx, source, p.id)
				return nil
			})
		}
	}
	_ = group.Wait() // each payment keeps its own error
	// The rows are read after the provider: a refund that the list shows then has its row, however new it is.
	if err := readRecords(ctx, account, payments, questions); err != nil {
		return fmt.Errorf("the application's records could not be compared with the provider's refunds: %w", err)
	}
	for _, p := range payments {
		p.slack = clockSlack + (s.link.Skew() - questions.DatabaseSkew).Abs()
		p.attribute(s.keyOf)
	}
	if reader, canRead := source.(scan.KeyReader); canRead {
		s.readKeys(ctx, reader, payments)
	}
	return nil
}

func (s *Session) source(ctx context.Context, account string) (Source, error) {
	if checked := s.sources[account]; checked != nil {
		return checked, nil
	}
	source, err := s.open(account)
	if err != nil {
		return nil, err
	}
	if err := source.Check(ctx); err != nil {
		return nil, err
	}
	s.sources[account] = source
	return source, nil
}

// listRefunds reads every page. A list that repeats itself ends at the limit too.
func listRefunds(ctx context.Context, source Source, parent string) ([]dossier.Effect, error) {
	var refunds []dossier.Effect
	seen := map[string]bool{}
	cursor := ""
	for read := 0; read <= MaxRefunds; {
		page, err := source.Refunds(ctx, parent, cursor)
		if err != nil {
			return nil, err
		}
		for _, refund := range page.Effects {
			if refund.Parent != parent && refund.ParentAlias != parent {
				return nil, fmt.Errorf("the list of %.80q holds %s, which refunds another payment", parent, refund.ID)
			}
			if !seen[refund.ID] && refund.Placement != dossier.LeftOut {
				refunds = append(refunds, refund)
			}
			seen[refund.ID] = true
		}
		if page.Next == "" {
			return refunds, nil
		}
		cursor = page.Next
		read += max(len(page.Effects), MaxRefunds/20)
	}
	return nil, fmt.Errorf("the list of %.80q does not end within %d refunds", parent, MaxRefunds)
}
