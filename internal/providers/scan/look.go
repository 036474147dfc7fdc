package scan

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

// look is one call of LookUp, on one account.
type look struct {
	*account
	clocks
	provider  Provider
	pool      pool
	questions providers.Questions
	// chosen lists the questions that are about this account.
	chosen []int32

	// fresh lists the references that are not covered yet, and windows is their windows, merged.
	fresh   []string
	windows []Span
	// earliest is the start of the oldest own time among them, or Open.
	earliest int64
	// firstTry is the earliest of all the questions'.
	firstTry time.Time
	// disowning lists the questions that disown an object.
	disowning []providers.Question
	// tried is the earliest try made during the session, or Open.
	tried int64
	// listed holds the spans that this look has listed completely.
	listed []Span
	// unasked counts the objects that it has read and that carry none of the references.
	unasked int
	// until is the date past which the provider shows nothing yet, or Open.
	until int64

	// stale holds each object that may have changed and has not been read again yet.
	stale map[string]sighting
	// justRead holds the changeable objects among the possible look-alikes that this look has read.
	justRead map[string]bool
	// wanted gives the reference of each id that was asked for, and that no list has shown yet.
	wanted map[string]string
	// faults says why an object could not be read by its id, and failedSearches why a reference could not be searched.
	faults, failedSearches map[string]error

	// coverage serves every answer that has no fault of its own. It holds from each question's own first try.
	coverage *dossier.Coverage
}

// sighting is where an object was last seen.
type sighting struct {
	reference string
	created   int64
}

func (s *Session) newLook(account *account, questions providers.Questions, chosen []int32, tracker *fetch.Tracker) *look {
	// The list of the newest period is the look's first request, and every changeable object is read after it.
	// So this one date is the start of the oldest request that any answer rests on.
	at := s.link.Now()
	return &look{
		account:        account,
		clocks:         clocks{at: at, provider: s.link.Skew(), database: questions.DatabaseSkew},
		provider:       s.provider,
		pool:           pool{tracker: tracker},
		questions:      questions,
		chosen:         chosen,
		earliest:       Open,
		firstTry:       at,
		tried:          Open,
		until:          Open,
		stale:          map[string]sighting{},
		justRead:       map[string]bool{},
		wanted:         map[string]string{},
		faults:         map[string]error{},
		failedSearches: map[string]error{},
	}
}

// each yields the look's questions.
func (l *look) each(yield func(providers.Question) bool) {
	for _, i := range l.chosen {
		if !yield(l.questions.At(int(i))) {
			return
		}
	}
}

// run reads what the questions need, and says how far their answers can be trusted.
func (l *look) run(ctx context.Context) {
	if l.places == nil {
		l.places = make(map[string]int32, len(l.chosen))
		l.entries = make([]entry, 0, len(l.chosen))
	}
	if l.provider.Lag > 0 {
		l.until = l.now() - seconds(l.provider.Lag)
	}
	for question := range l.each {
		l.register(question)
	}
	if err := l.read(ctx); err != nil {
		l.coverage = failed(l.at, err.Error())
		return
	}
	end := l.latest()
	if l.until != Open {
		end = l.at.Add(-time.Duration(max(l.now()-l.until, 0)) * time.Second)
	}
	l.coverage = &dossier.Coverage{At: l.at, Period: dossier.Period{From: l.firstTry, To: end}}
}

// read takes the steps of a look.
func (l *look) read(ctx context.Context) error {
	for _, step := range []func(context.Context) error{
		l.listWindows,
		l.refresh, // before the next step, since an object named by id can show that a dossier is paid
		l.coverTheRest,
		l.weighLookAlikes,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// register works out what one question needs.
func (l *look) register(q providers.Question) {
	if q.FirstTry.Before(l.firstTry) {
		l.firstTry = q.FirstTry
	}
	window := l.window(q)
	e := l.entry(q.Reference)
	if e == nil {
		l.places[q.Reference] = int32(len(l.entries))
		l.entries = append(l.entries, entry{window: window})
		e = &l.entries[len(l.entries)-1]
		l.lookAlikes.Want(q.Reference)
	}
	// A try made during the session falls in what each look lists anyway. Any other new try does not.
	// The slack keeps a better reading of the provider's clock from passing for one.
	triedInSession := l.began != 0 && l.late(q.LastTry) >= l.began-appearsWithin
	startsEarlier := window.From < e.window.From-seconds(clockSlack)
	endsLater := window.To > e.window.To+seconds(clockSlack)
	if startsEarlier || (endsLater && !triedInSession) {
		e.covered = false
	}
	if !e.covered {
		e.window = hull(e.window, window)
		l.fresh = append(l.fresh, q.Reference)
		l.earliest = min(l.earliest, l.ownFrom(q))
	}
	if triedInSession {
		l.tried = min(l.tried, l.early(q.LastTry))
	}
	if len(q.Disowned) > 0 {
		l.disowning = append(l.disowning, q)
	}
	l.noteWhatToRead(q, e)
}

// record keeps an object, if it concerns a dossier.
func (l *look) record(effect dossier.Effect) error {
	own := l.entry(effect.Reference)
	if effect.Placement != dossier.Kept {
		own = nil
	}
	// An object whose reference has been edited stays with the dossier that it was seen under.
	if last, stale := l.stale[effect.ID]; stale {
		if earlier := l.entry(last.reference); earlier != nil && earlier != own && earlier.find(effect.ID) >= 0 {
			earlier.put(effect)
		}
	}
	reference, wanted := l.wanted[effect.ID]
	_, named := l.namedByID[effect.ID]
	if named || (wanted && (own == nil || reference != effect.Reference)) {
		l.namedByID[effect.ID] = effect
	}
	delete(l.wanted, effect.ID)
	delete(l.stale, effect.ID)
	if own == nil {
		l.unasked++
		return l.keepIfAlike(effect)
	}
	own.put(effect)
	l.lookAlikes.Remove(effect.ID)
	return nil
}
