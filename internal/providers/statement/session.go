package statement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// session reads the files again only when they have changed, or for a reference that is new to it.
type session struct {
	*provider
	last  *pass
	files []fs.FileInfo
}

// Requests is 0: reading a file spends nothing at the provider.
func (s *session) Requests() int { return 0 }

func (s *session) LookUp(ctx context.Context, questions providers.Questions) providers.Answers {
	at := time.Now()
	if err := s.load(ctx, questions); err != nil {
		failed := &dossier.Coverage{At: at, Fixed: true, Failure: err.Error()}
		return func(int) dossier.Answer { return dossier.Answer{Coverage: failed} }
	}
	// A file holds nothing from after it was written, whatever period is declared.
	period := s.period
	written := slices.MaxFunc(s.files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) }).ModTime()
	period.To = slices.MinFunc([]time.Time{period.To, written, at}, time.Time.Compare)
	whole := &dossier.Coverage{At: at, Fixed: true, Period: period}
	outside := &dossier.Coverage{At: at, Fixed: true, Period: period, Gap: fmt.Sprintf("the statement covers only %s to %s; export a longer one",
		period.From.Format(time.RFC3339), period.To.In(period.From.Location()).Format(time.RFC3339))}
	if gap := s.last.gap(); gap != "" {
		whole = &dossier.Coverage{At: at, Fixed: true, Gap: gap}
		outside = whole
	}
	return func(i int) dossier.Answer {
		q := questions.At(i)
		answer, failure, gap := s.last.answer(q)
		switch {
		case failure != "":
			answer.Coverage = &dossier.Coverage{At: at, Fixed: true, Failure: failure}
		case gap != "":
			answer.Coverage = &dossier.Coverage{At: at, Fixed: true, Gap: gap}
		case q.FirstTry.Before(period.From) || q.LastTry.Add(q.QuietPeriod).After(period.To):
			answer.Coverage = outside
		default:
			answer.Coverage = whole
		}
		return answer
	}
}

func (p *pass) answer(q providers.Question) (answer dossier.Answer, failure, gap string) {
	switch {
	case q.Reference == "":
		return answer, "the dossier has no reference to look for", ""
	case q.Account != "":
		return answer, `the dossier names an account, but a statement is of one account only; leave "account" unmapped`, ""
	}
	own := p.references[q.Reference]
	rows := own.rows
	failure = own.failure
	answer.Effects = effects(rows, q.Reference)
	if q.ExternalID != "" && !slices.ContainsFunc(rows, func(r *row) bool { return r.id == q.ExternalID }) {
		stored := p.ids[q.ExternalID]
		failure = cmp.Or(failure, stored.failure)
		if len(stored.rows) > 0 {
			answer.Effects = append(answer.Effects, effects(stored.rows, stored.rows[0].reference)...)
			rows = slices.Concat(rows, stored.rows)
		}
		answer.UnknownID = len(stored.rows) == 0 && failure == ""
	}
	if i := slices.IndexFunc(rows, func(r *row) bool { return r.minor[0] == fractional }); i >= 0 {
		return dossier.Answer{}, fmt.Sprintf("line %d of the statement: the amount is not a whole number of minor units", rows[i].line), ""
	}
	return answer, failure, own.gap
}

func (s *session) load(ctx context.Context, questions providers.Questions) error {
	if ctx.Err() != nil {
		return errors.New("the look-up was interrupted")
	}
	files := make([]fs.FileInfo, len(s.paths))
	for i, path := range s.paths {
		var err error
		files[i], err = os.Stat(path)
		if err != nil {
			return fmt.Errorf(`the statement cannot be read; check "file": %w`, err)
		}
		if !files[i].Mode().IsRegular() {
			return fmt.Errorf(`%s is not a file; check "file"`, path)
		}
	}
	unchanged := slices.EqualFunc(files, s.files, func(a, b fs.FileInfo) bool {
		return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
	})
	for _, q := range questions.All {
		unchanged = unchanged && !s.last.lacks(q)
	}
	if unchanged {
		return nil
	}
	next := newPass(s.provider)
	if s.last != nil {
		for reference := range s.last.references {
			next.want(reference, "")
		}
		for id := range s.last.ids {
			next.want("", id)
		}
	}
	for _, q := range questions.All {
		next.want(q.Reference, q.ExternalID)
	}
	for i, path := range s.paths {
		file, err := os.Open(path)
		if err != nil {
			return fmt.Errorf("the statement cannot be read: %w", err)
		}
		err = next.read(ctx, s.File[i], file)
		_ = file.Close()
		if err != nil {
			return err
		}
	}
	s.last = next
	s.files = files
	return nil
}

func newPass(p *provider) *pass {
	return &pass{provider: p, references: map[string]*findings{}, ids: map[string]*findings{}, near: map[string][]*findings{}}
}

func (p *pass) want(reference, id string) {
	if reference != "" && p.references[reference] == nil {
		f := &findings{}
		p.references[reference] = f
		if key := loose(reference); key != "" {
			p.near[key] = append(p.near[key], f)
		}
	}
	if id != "" && p.ids[id] == nil {
		p.ids[id] = &findings{}
	}
}

// lacks reports whether a question needs another pass. An id that is among its reference's rows does not.
func (p *pass) lacks(q providers.Question) bool {
	own := p.references[q.Reference]
	if own == nil {
		return q.Reference != ""
	}
	return q.ExternalID != "" && p.ids[q.ExternalID] == nil && !slices.ContainsFunc(own.rows, func(r *row) bool { return r.id == q.ExternalID })
}
