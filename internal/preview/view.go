package preview

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/preview/packed"
	"github.com/reprise/reprise/internal/providers"
)

// View is what one command has read of the sources. It remembers the queues' rows and what providers
// have covered, so that looking again costs only what is new. One goroutine uses it at a time.
type View struct {
	*Sources
	// Hidden counts the dossiers whose look-up failed, and that a class or a code then left out of a selection.
	Hidden int

	// These are set by options.
	own        audit.RunID
	warn       func(string)
	recall     func(*Case)
	asksAnyway func(*Case) bool
	inWaves    bool

	codec    *packed.Codec
	queues   *queueCaches
	sessions map[providers.Provider]providers.Session
	database *databaseClock
	judged   *judgedCases
	// judgedWhole holds the aggregates of which a second look has judged every open dossier.
	judgedWhole     map[flowAggregate]bool
	warnedOfJournal bool
}

// Option is a way of looking.
type Option func(*View)

// OwnedBy makes the view that of a run, whose open attempts then do not count as another's.
func OwnedBy(run audit.RunID) Option {
	return func(v *View) { v.own = run }
}

// InWaves is for a run that looks again many times, each time at a few dossiers. Such a look then reads only what can
// bear on them, however long their queue or their aggregate is. Its cases do not know all who wait on them.
func InWaves() Option {
	return func(v *View) { v.inWaves = true }
}

// JournalOptional lets the view go on, after one call of warn, when its role may not read the journal.
// It is only for commands that change nothing.
func JournalOptional(warn func(string)) Option {
	return func(v *View) { v.warn = warn }
}

// AnswersFrom asks no provider. Instead, recall gives a case an earlier answer, or leaves it with none.
// It is only for commands that change nothing.
func AnswersFrom(recall func(*Case)) Option {
	return func(v *View) { v.recall = recall }
}

// AskingIf narrows AnswersFrom: the cases that it accepts are put to their provider after all.
func AskingIf(accepts func(*Case) bool) Option {
	return func(v *View) { v.asksAnyway = accepts }
}

// recalls reports whether a case gets an earlier answer instead of a question.
func (v *View) recalls(c *Case) bool {
	return v.recall != nil && (v.asksAnyway == nil || !v.asksAnyway(c))
}

// View starts with no knowledge.
func (s *Sources) View(options ...Option) *View {
	codec := packed.NewCodec()
	empty := View{
		Sources:  s,
		codec:    codec,
		queues:   newQueueCaches(s, codec),
		sessions: map[providers.Provider]providers.Session{},
		database: &databaseClock{},
		judged:   newJudgedCases(),

		judgedWhole: map[flowAggregate]bool{},
	}
	return empty.With(options...)
}

// With returns a view that has further options. It shares all that v has read and will read,
// so one goroutine uses the two at a time.
func (v *View) With(options ...Option) *View {
	derived := *v
	for _, option := range options {
		option(&derived)
	}
	return &derived
}

// Requests counts what the view has spent at a flow's provider.
func (v *View) Requests(flow *Flow) int {
	if session := v.sessions[flow.Provider]; session != nil {
		return session.Requests()
	}
	return 0
}

// tolerate turns the error of a role that may not read the journal into a warning, under JournalOptional.
func (v *View) tolerate(err error) error {
	if v.warn == nil || !errors.Is(err, audit.ErrNoAccess) {
		return err
	}
	if !v.warnedOfJournal {
		v.warnedOfJournal = true
		v.warn("Earlier replays and decisions are left out of these verdicts: " + err.Error())
	}
	return nil
}

// updateQueues reads the flows' queues. It also reads those of other flows that may read the same rows, or that
// ask the same provider and have only messages to show their references.
func (v *View) updateQueues(ctx context.Context, flows []*Flow, list listFunc) error {
	isRead := func(flow *Flow) bool { return slices.Contains(flows, flow) }
	for _, other := range v.Flows {
		showsReferences := other.Records == nil && slices.ContainsFunc(v.sameProvider(other), isRead)
		sharesRows := slices.ContainsFunc(v.sameSource(other), isRead)
		if isRead(other) || (!showsReferences && !sharesRows) {
			continue
		}
		if err := v.queues.update(ctx, []*Flow{other}, list); err != nil && !misconfigured(err) {
			return err
		}
	}
	return v.queues.update(ctx, flows, list)
}
