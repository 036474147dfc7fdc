package change

import (
	"slices"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

// phase is how far an attempt has come. The package's documentation draws the moves between phases.
type phase int

const (
	planned phase = iota // the caller asked for it; the journal knows nothing yet
	claimed              // the journal has announced it, and no other run can have the dossier
	checked              // the second look showed the same facts
	sent                 // the application may have the command, and the result is not known yet
	ended                // it has an outcome, which settling records
)

// attempt is a change on its way through the phases.
type attempt struct {
	audit.Attempt
	phase phase

	// before is the case that the change relies on, and now is the latest look at it.
	before, now *preview.Case
	// stale means that rows may have changed since now was read.
	stale bool
	// actBy is when the evidence of the second look becomes too old to act on.
	actBy time.Time
	// originals holds the bytes of the failed messages that the change touches, by row.
	originals map[string]queues.Original

	// bundle holds the attempts that send or close a message of several items, this one included. It is nil otherwise.
	bundle wave

	// route is how a send travels. It is nil for a local change.
	route *route
	// message holds the bytes of the message that a send uses. It is nil when it uses none.
	message  queues.Original
	delivery delivery
	reply    Reply
	// finishCall is how far the call to the flow's "finish" got.
	finishCall delivery
	// finished means that the handler, or the call to "finish", was seen to end well.
	finished bool
	// goneSince is when the sent message was first seen in no queue.
	goneSince time.Time
	// effectSince is when the effect of a copy was first seen, while the application had not recorded it.
	effectSince time.Time

	// postponed means that it was skipped only because its turn came too late.
	postponed bool
	// unsendable means that it failed only because one of its own values cannot go into a call.
	unsendable bool
	// recovered marks an attempt of a run that died. Only the journal says what it did.
	recovered bool
}

func (a *attempt) end(outcome dossier.Outcome, detail string) {
	a.phase = ended
	a.Outcome = outcome
	a.Result.Detail = detail
}

func (a *attempt) isSend() bool {
	return a.route != nil
}

// inJournal is false for an attempt that was refused, or whose dossier another run held.
func (a *attempt) inJournal() bool {
	return a.Number != 0
}

// hadMessage reports whether m was in the failure queue at the claim.
func (a *attempt) hadMessage(m *dossier.Message) bool {
	return slices.Contains(a.Intent.Before.Messages, m.Row())
}

// wave is a list of attempts that go through the phases together.
type wave []*attempt

func (w wave) where(keep func(*attempt) bool) wave {
	var kept wave
	for _, a := range w {
		if keep(a) {
			kept = append(kept, a)
		}
	}
	return kept
}

func (w wave) in(p phase) wave {
	return w.where(func(a *attempt) bool { return a.phase == p })
}

// cases gives the latest look at each attempt's dossier.
func (w wave) cases() []*preview.Case {
	cases := make([]*preview.Case, len(w))
	for i, a := range w {
		cases[i] = a.now
	}
	return cases
}

// records gives the attempts as the journal takes them.
func (w wave) records() []*audit.Attempt {
	records := make([]*audit.Attempt, len(w))
	for i, a := range w {
		records[i] = &a.Attempt
	}
	return records
}
