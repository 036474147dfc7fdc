package scan

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

const (
	// marginBefore a first try allows for an application whose clock is ahead of the provider's.
	marginBefore = 5 * time.Minute
	// marginAfter a last try allows for a slow request, and for a clock that is behind.
	marginAfter = 15 * time.Minute
)

// look is one call of LookUp, on one account.
type look struct {
	*account
	provider Provider
	at       time.Time
	skew     time.Duration
	// One coverage serves all. It holds for each answer from that question's own first try.
	coverage *dossier.Coverage

	// fresh lists the references that are not covered yet.
	fresh []string
	// unsearched lists those that no search has looked for, until they are too many to be worth it.
	unsearched []string
	// tried is the earliest try made during the session, or Open.
	tried int64
	// stale holds each object that may have changed and has not been read again yet.
	stale map[string]sighting
	// wanted gives the reference of each external id that no scan has shown yet.
	wanted map[string]string
	// faults says why an object could not be read by its id.
	faults map[string]error
}

// sighting is where an object was last seen.
type sighting struct {
	reference string
	created   int64
}

// now is the start of the look, on the provider's clock.
func (l *look) now() int64 { return l.at.Add(l.skew).Unix() }

// early and late put one of the application's dates on the provider's clock, whichever of the two
// clocks the application agrees with.
func (l *look) early(t time.Time) int64 { return max(t.Add(min(l.skew, 0)).Unix(), 0) }
func (l *look) late(t time.Time) int64  { return max(t.Add(max(l.skew, 0)).Unix(), 0) }

// read learns what the chosen questions need.
func (l *look) read(ctx context.Context, questions providers.Questions, chosen []int32) {
	if l.index == nil {
		l.index = make(map[string]int32, len(chosen))
		l.entries = make([]entry, 0, len(chosen))
	}
	l.tried = Open
	l.stale = map[string]sighting{}
	l.wanted = map[string]string{}
	l.faults = map[string]error{}
	l.fresh = make([]string, 0, len(chosen))
	first := l.at
	for _, i := range chosen {
		question := questions.At(int(i))
		l.register(question)
		if question.FirstTry.Before(first) {
			first = question.FirstTry
		}
	}
	err := l.cover(ctx)
	if err == nil {
		err = l.refresh(ctx)
	}
	coverage := &dossier.Coverage{At: l.at}
	switch {
	case err != nil:
		coverage.Failure = err.Error()
	case l.scanned && !l.carried:
		coverage.Gap = fmt.Sprintf(`none of the provider's objects carries %s; check the provider's "reference" setting`, l.provider.Field)
	default:
		coverage.Period = dossier.Period{From: first, To: l.at}
	}
	l.coverage = coverage
	l.fresh = nil
}

// register works out what one question needs.
func (l *look) register(q providers.Question) {
	window := Span{l.early(q.FirstTry.Add(-marginBefore)), l.late(q.LastTry.Add(max(marginAfter, q.QuietPeriod+marginBefore)))}
	window.To = max(window.To, l.late(q.FirstTry.Add(marginAfter)))
	e := l.entry(q.Reference)
	if e == nil {
		l.index[q.Reference] = int32(len(l.entries))
		l.entries = append(l.entries, entry{window: window})
		e = &l.entries[len(l.entries)-1]
	}
	// A try made during the session falls in what each look lists anyway. Any other new try does not.
	// The slack keeps a better reading of the provider's clock from passing for one.
	during := l.began != 0 && l.late(q.LastTry) >= l.began-appearsWithin
	if window.From < e.window.From-clockSlack || (window.To > e.window.To+clockSlack && !during) {
		e.covered = false
	}
	if !e.covered {
		e.window = Span{min(e.window.From, window.From), max(e.window.To, window.To)}
		l.fresh = append(l.fresh, q.Reference)
		e.searched = false
	}
	if !e.searched && len(l.unsearched) <= cheapSearches*SearchBatch {
		l.unsearched = append(l.unsearched, q.Reference)
	}
	if during {
		l.tried = min(l.tried, l.early(q.LastTry))
	}
	for _, o := range e.objects {
		if o.unsettled() {
			l.stale[o.id] = sighting{q.Reference, o.created}
		}
	}
	if q.ExternalID != "" && e.find(q.ExternalID) < 0 {
		if stray, seen := l.strays[q.ExternalID]; !seen {
			l.want(q.ExternalID, q.Reference)
		} else if pack(stray).unsettled() {
			l.stale[stray.ID] = sighting{stray.Reference, stray.CreatedAt.Unix()}
		}
	}
}

// want notes an external id. One that two references claim is a stray for at least one of them.
func (l *look) want(id, reference string) {
	if other, claimed := l.wanted[id]; claimed && other != reference {
		reference = ""
	}
	l.wanted[id] = reference
}

// record keeps an object, if it concerns a dossier.
func (l *look) record(effect dossier.Effect) {
	l.scanned = true
	l.carried = l.carried || effect.Reference != ""
	if e := l.entry(effect.Reference); e != nil {
		e.put(effect)
	}
	// An object whose reference has been edited stays with the dossier that it was seen under.
	if last, stale := l.stale[effect.ID]; stale && last.reference != effect.Reference && l.entry(last.reference) != nil {
		l.entry(last.reference).put(effect)
	}
	reference, wanted := l.wanted[effect.ID]
	if _, stray := l.strays[effect.ID]; stray || (wanted && (reference == "" || reference != effect.Reference)) {
		l.strays[effect.ID] = effect
	}
	delete(l.wanted, effect.ID)
	delete(l.stale, effect.ID)
}

// refresh reads the objects that the scans did not show.
func (l *look) refresh(ctx context.Context) error {
	if err := l.relist(ctx); err != nil {
		return err
	}
	for id := range l.stale {
		known, err := l.get(ctx, id)
		if err != nil {
			return err
		}
		if !known && l.faults[id] == nil {
			l.faults[id] = errors.New("the provider showed it earlier, and no longer knows it")
		}
	}
	for id := range l.wanted {
		if _, err := l.get(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// get reads one object. A request that the provider turns down fails that object alone.
func (l *look) get(ctx context.Context, id string) (bool, error) {
	effect, known, err := l.source.Get(ctx, id)
	if err == nil && known && effect.ID != id {
		return false, errors.New("the provider answered with another object than the one asked for")
	}
	if status, ok := errors.AsType[*fetch.StatusError](err); ok && status.Status < 500 && status.Status != http.StatusTooManyRequests {
		l.faults[id] = err
		return false, nil
	}
	if err == nil && known {
		l.record(effect)
	}
	return known, err
}

// report builds one answer.
func (l *look) report(q providers.Question) dossier.Answer {
	answer := dossier.Answer{Coverage: l.coverage}
	fail := func(format string, args ...any) {
		if answer.Coverage.Failure == "" {
			answer.Coverage = &dossier.Coverage{At: l.at, Failure: fmt.Sprintf(format, args...)}
		}
	}
	add := func(effect dossier.Effect) {
		switch {
		case l.faults[effect.ID] != nil:
			fail("%.80q could not be read: %v", effect.ID, l.faults[effect.ID])
		case effect.Evidence == dossier.Unreachable:
			fail("%.80q was not understood: %s", effect.ID, effect.Status)
		default:
			answer.Effects = append(answer.Effects, effect)
		}
	}
	e := l.entry(q.Reference)
	for _, o := range e.objects {
		add(o.unpack(q.Reference))
	}
	if e.crowded {
		fail("more than %d objects carry this reference; it does not name one effect", maxEffects)
	}
	if id := q.ExternalID; id != "" && e.find(id) < 0 {
		if stray, seen := l.strays[id]; seen || l.faults[id] != nil {
			stray.ID = id
			add(stray)
		} else {
			answer.UnknownID = l.coverage.Failure == ""
		}
	}
	return answer
}
