package statement

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/lookalike"
)

var errInterrupted = errors.New("the look-up was interrupted")

// session reads the files again only when they have changed, or for a reference that is new to it.
type session struct {
	*provider
	// extract was made from the files as they were then. It is nil before the first look-up.
	extract *extract
	files   []fs.FileInfo
}

// Requests is 0: reading a file spends nothing at the provider.
func (s *session) Requests() int { return 0 }

func (s *session) LookUp(ctx context.Context, questions providers.Questions) providers.Answers {
	at := s.clock.Now()
	batches, err := s.prepare(ctx, questions)
	var dues providers.Dues
	if err == nil {
		dues, err = questions.Due.Read(ctx, s.extract.namedTogether)
	}
	if err != nil {
		failed := &dossier.Coverage{At: at, Fixed: true, Failure: err.Error()}
		return func(int) dossier.Answer { return dossier.Answer{Coverage: failed} }
	}
	inside, outside := s.coverages(at, questions.DatabaseSkew)
	return func(i int) dossier.Answer {
		q := questions.At(i)
		answer, failure, gap := s.extract.answer(q)
		dues.Price(answer.Effects)
		switch {
		case failure != "":
			answer.Coverage = &dossier.Coverage{At: at, Fixed: true, Failure: failure}
			return answer
		case gap != "":
			answer.Coverage = &dossier.Coverage{At: at, Fixed: true, Gap: gap}
		case q.FirstTry.Before(inside.Period.From) || q.LastTry.Add(q.QuietPeriod).After(inside.Period.To):
			answer.Coverage = outside
		default:
			answer.Coverage = inside
		}
		if !slices.ContainsFunc(answer.Effects, dossier.Effect.HoldsMoney) {
			s.extract.lookAlikes.Answer(s.extract.query(q), &answer)
			batches.addTo(&answer, q, s.extract.bookingPeriod(q))
		}
		return answer
	}
}

// prepare reads all that the answers need, from the files and from the application.
func (s *session) prepare(ctx context.Context, questions providers.Questions) (batches, error) {
	if err := s.load(ctx, questions); err != nil {
		return nil, err
	}
	found, err := s.findBatches(ctx, questions)
	if err != nil {
		return nil, err
	}
	unpaid := func(yield func(*lookalike.Query) bool) {
		for _, q := range questions.All {
			if !s.extract.showsMoney(q) && !yield(s.extract.query(q)) {
				return
			}
		}
	}
	return found, s.extract.lookAlikes.Account(ctx, questions.Owners, "", unpaid)
}

// coverages gives the coverage of the tries that fall inside the export's period, and that of the others.
func (s *session) coverages(at time.Time, databaseSkew time.Duration) (inside, outside *dossier.Coverage) {
	// A file holds nothing from after it was written, whatever period is declared.
	newest := slices.MaxFunc(s.files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	period := s.period
	period.To = slices.MinFunc([]time.Time{period.To, newest.ModTime(), at}, time.Time.Compare)
	from := period.From.Format(time.RFC3339)
	to := period.To.In(period.From.Location()).Format(time.RFC3339)

	gap := s.extract.gap()
	age := at.Add(max(databaseSkew, 0)).Sub(period.To)
	if gap == "" && period.From.Before(period.To) && age > s.maxAge {
		gap = fmt.Sprintf(`the statement ends at %s, more than "max_age" ago, and hides what was paid since; `+
			`export a new one, and correct "covers"`, to)
	}
	if gap != "" {
		none := &dossier.Coverage{At: at, Fixed: true, Gap: gap}
		return none, none
	}
	inside = &dossier.Coverage{At: at, Fixed: true, Period: period}
	outside = &dossier.Coverage{At: at, Fixed: true, Period: period}
	outside.Gap = fmt.Sprintf("the statement covers only %s to %s; export a longer one", from, to)
	return inside, outside
}

// load makes sure that the extract is of today's files, and answers these questions.
func (s *session) load(ctx context.Context, questions providers.Questions) error {
	if ctx.Err() != nil {
		return errInterrupted
	}
	files, err := s.statFiles()
	if err != nil {
		return err
	}
	if slices.EqualFunc(files, s.files, isSameFile) && s.extract.answersAll(questions) {
		return nil
	}
	next := newExtract(s.provider)
	if s.extract != nil {
		next.wantAllOf(s.extract)
	}
	for _, q := range questions.All {
		next.want(q)
	}
	for i, path := range s.paths {
		if err := next.readPath(ctx, s.File[i], path); err != nil {
			return err
		}
	}
	next.indexLookAlikes()
	s.extract = next
	s.files = files
	return nil
}

func (s *session) statFiles() ([]fs.FileInfo, error) {
	var files []fs.FileInfo
	for _, path := range s.paths {
		file, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf(`the statement cannot be read; check "file": %w`, err)
		}
		if !file.Mode().IsRegular() {
			return nil, fmt.Errorf(`%s is not a file; check "file"`, path)
		}
		files = append(files, file)
	}
	return files, nil
}

func isSameFile(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
