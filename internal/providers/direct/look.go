package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// parallel is how many references are asked about at once.
const parallel = 8

// look is one call of LookUp.
type look struct {
	*Session
	questions providers.Questions
	at        time.Time
	// gap says why nothing in this look proves an absence.
	gap string
	// canaries holds, by account, what its canary has shown.
	canaries map[string]canary
	// coverages lets equal coverages be one.
	coverages map[dossier.Coverage]*dossier.Coverage
}

// finding is what the provider has said about one question.
type finding struct {
	dossier.Answer
	// others are the objects that came with the answer, and are not the dossier's effects.
	others []dossier.Effect
	// leftOut says that objects came, and that "only" and "except" kept none.
	leftOut bool
	gap     string
	until   time.Time
	err     error
}

// canary is the date of the reference that is known to exist, or why the provider did not show it.
type canary struct {
	created time.Time
	err     error
}

// LookUp asks about each reference, and about the canary if an answer has to be believed.
func (s *Session) LookUp(ctx context.Context, questions providers.Questions) providers.Answers {
	l := &look{
		Session: s, questions: questions, at: s.provider.Clock.Now(),
		canaries: map[string]canary{}, coverages: map[dossier.Coverage]*dossier.Coverage{},
	}
	if questions.Count == 0 {
		return nil
	}
	var err error
	l.gap, err = s.Begin(ctx)
	if err != nil {
		failed := l.share(dossier.Coverage{Failure: err.Error()})
		return func(int) dossier.Answer { return dossier.Answer{Coverage: failed} }
	}
	findings := l.askAll(ctx)
	l.addLookAlikes(ctx, findings)
	for i, q := range questions.All {
		if l.needsCanary(&findings[i]) {
			l.askCanary(ctx, q.Account)
		}
	}
	answers := make([]dossier.Answer, questions.Count)
	for i, q := range questions.All {
		answers[i] = findings[i].Answer
		answers[i].Coverage = l.share(l.coverage(q, &findings[i]))
		if s.provider.OnExisting {
			answers[i] = providers.OnExisting(q, answers[i], providers.Capture)
		}
	}
	return func(i int) dossier.Answer { return answers[i] }
}

func (l *look) askAll(ctx context.Context) []finding {
	findings := make([]finding, l.questions.Count)
	started := time.Now()
	before := l.Requests()
	tell := func(progress providers.Progress) {
		if l.provider.Hooks.Progress != nil {
			progress.Elapsed = time.Since(started)
			progress.Made = l.Requests() - before
			l.provider.Hooks.Progress(progress)
		}
	}
	var group errgroup.Group
	group.SetLimit(parallel)
	for i, q := range l.questions.All {
		group.Go(func() error {
			findings[i] = l.ask(ctx, q)
			return nil
		})
		tell(providers.Progress{Left: l.questions.Count - i - 1})
	}
	_ = group.Wait() // a failure is an answer
	tell(providers.Progress{Done: true})
	return findings
}

func (l *look) ask(ctx context.Context, q providers.Question) finding {
	if q.Reference == "" {
		return finding{err: errors.New("the dossier has no reference to look for")}
	}
	matches, err := l.Find(ctx, q.Reference, q.Account)
	f := finding{gap: matches.Gap, until: matches.Until, err: err, leftOut: len(matches.Objects) > 0}
	named := slices.Collect(q.IDs)
	for _, object := range matches.Objects {
		f.leftOut = f.leftOut && object.Placement != dossier.Kept
		isExact := object.Reference == q.Reference && object.Placement == dossier.Kept
		switch {
		case object.Placement == dossier.LeftOut || q.Disowns(object.ID):
		case isExact || slices.Contains(named, object.ID):
			f.add(object)
		default:
			f.others = append(f.others, object)
		}
	}
	for _, id := range named {
		if f.err != nil || slices.ContainsFunc(f.Effects, func(e dossier.Effect) bool { return e.ID == id }) {
			continue
		}
		object, known, err := l.Get(ctx, id, q.Account)
		switch {
		case err != nil:
			f.err = err
		case known && object.Placement != dossier.LeftOut:
			f.add(object)
		default:
			f.UnknownID = true
		}
	}
	f.UnknownID = f.UnknownID && f.err == nil
	return f
}

func (f *finding) add(object dossier.Effect) {
	if object.Evidence == dossier.Unreachable {
		f.err = cmp.Or(f.err, errors.New(object.Status))
		return
	}
	f.Effects = append(f.Effects, object)
}

// needsCanary reports whether a verdict rests on the answer being whole. An effect shows by itself that the
// account is the right one, but only the canary's date shows how far back the provider remembers.
func (l *look) needsCanary(f *finding) bool {
	absence := l.provider.Absence
	if f.err != nil || absence == nil || absence.Canary == "" {
		return false
	}
	return len(f.Effects) == 0 || (l.startsAtCanary() && !f.showsMoney())
}

func (f *finding) showsMoney() bool {
	return slices.ContainsFunc(f.Effects,
		func(e dossier.Effect) bool { return e.HoldsMoney() && e.Evidence != dossier.Absent })
}

func (l *look) startsAtCanary() bool {
	absence := l.provider.Absence
	return absence.Retention == 0 && absence.Canary != "" && l.provider.Dated && !l.provider.OnExisting
}

func (l *look) askCanary(ctx context.Context, account string) {
	if _, asked := l.canaries[account]; asked {
		return
	}
	reference := l.provider.Absence.Canary
	matches, err := l.Find(ctx, reference, account)
	found := canary{err: MissingCanary(reference)}
	if err != nil {
		found.err = fmt.Errorf("the canary could not be looked up: %w", err)
	}
	for _, object := range matches.Objects {
		if object.Reference != reference || object.Placement != dossier.Kept {
			continue
		}
		if object.Evidence == dossier.Unreachable && found.err != nil {
			found.err = fmt.Errorf("the canary could not be looked up: %s", object.Status)
		} else if object.Evidence != dossier.Unreachable && (found.err != nil || object.CreatedAt.Before(found.created)) {
			found = canary{created: object.CreatedAt}
		}
	}
	l.canaries[account] = found
}

// MissingCanary is the failure of a provider that does not show what is known to exist.
func MissingCanary(canary string) error {
	return fmt.Errorf("the provider does not show the canary %q, so its empty answers mean nothing; "+
		"check the key, the URL and the canary", canary)
}

// coverage says how far one answer can be trusted.
func (l *look) coverage(q providers.Question, f *finding) dossier.Coverage {
	absence := l.provider.Absence
	canary, asked := l.canaries[q.Account]
	switch {
	case f.err != nil:
		return dossier.Coverage{Failure: f.err.Error()}
	case canary.err != nil && len(f.Effects) == 0:
		return dossier.Coverage{Failure: canary.err.Error()}
	case f.gap != "" || l.gap != "":
		return dossier.Coverage{Gap: cmp.Or(f.gap, l.gap)}
	case absence == nil:
		return dossier.Coverage{Gap: NoAbsence}
	case f.leftOut && absence.Canary == "":
		return dossier.Coverage{Gap: `"only" and "except" keep none of the objects; name a canary, to show that they can`}
	case l.startsAtCanary() && (!asked || canary.err != nil):
		return dossier.Coverage{Gap: "the canary has not shown how far back the provider remembers"}
	}

	clocks := dossier.Clocks{}.With(l.Skew()).With(l.questions.DatabaseSkew)
	lag := time.Duration(absence.Lag)
	coverage := dossier.Coverage{Period: dossier.Period{From: absence.Horizon(clocks.Latest(l.at)), To: l.at.Add(-lag)}}
	if l.startsAtCanary() {
		coverage.Period.From = canary.created
	}
	if !f.until.IsZero() && f.until.Before(coverage.Period.To) {
		coverage.Period.To = f.until
		lag = l.at.Sub(f.until).Round(time.Second)
	}
	switch {
	case q.FirstTry.Before(coverage.Period.From) && l.startsAtCanary():
		coverage.Gap = BeforeCanary(canary.created)
	case q.FirstTry.Before(coverage.Period.From):
		coverage.Gap = BeyondRetention(coverage.Period.From)
	case q.LastTry.After(coverage.Period.To):
		coverage.Gap = fmt.Sprintf("the provider may take %s to show an effect", lag)
	}
	return coverage
}

func (l *look) share(coverage dossier.Coverage) *dossier.Coverage {
	coverage.At = l.at
	if l.coverages[coverage] == nil {
		l.coverages[coverage] = new(coverage)
	}
	return l.coverages[coverage]
}
