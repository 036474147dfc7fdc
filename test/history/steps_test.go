package history

import (
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// A step is one event, after a wait. It says what to try rather than what came of it, so that any part of a
// sequence is a sequence too: a step that is no longer possible is passed over.
type step struct {
	wait  time.Duration
	event *event
	order int
	// fate is that of the try which the event causes, if it does.
	fate fate
	// meanwhile, if set, happens during a command, just after the provider's answer number atRequest.
	meanwhile *interruption
	atRequest int
}

// An event is a kind of step.
type event struct {
	// name says what happens. A %s stands for the order's key.
	name   string
	weight int
	// fates are those to draw from, for an event that causes a try.
	fates         []fate
	interruptible bool
	// possible keeps the sequence truthful: nobody decides what is false, and the application makes no mistake of its own.
	possible func(w *world, o *order) bool
	// worthwhile, if set, is false when the event would probably do nothing. It is then drawn less often.
	worthwhile func(w *world, o *order) bool
	happen     func(w *world, o *order, s step)
}

// waits are drawn from evenly. Their sums stay clear of the 5 and 15 minutes at which verdicts change.
var waits = []time.Duration{
	2 * time.Second, 2 * time.Second, 2 * time.Second, 2 * time.Second, 70 * time.Second,
	7 * time.Minute, 7 * time.Minute, 7 * time.Minute, 20 * time.Minute, 20 * time.Minute, 4 * time.Hour, 2 * day,
}

func always(*world, *order) bool { return true }

var firstTry = &event{
	name: "the application tries %s", weight: 30,
	worthwhile: func(_ *world, o *order) bool { return o.paidBeforehand || len(o.oldKeys) > 0 },
	fates: []fate{
		lostBefore, lostBefore, lostBefore, lostBefore, lostBefore, lostBefore, lostBefore, lostBefore, lostBefore,
		lostBefore, lostBefore, lostBefore, lostAfter, lostAfter, lostAfter, landsLate, landsLate, errsAndLands,
		errsForGood, errsAndLands, isDeclined, staysPending, throwsAfter, throwsAfter, diesBefore, diesAfter, succeeds,
	},
	possible: func(_ *world, o *order) bool { return !o.tried },
	happen:   ownTry,
}

var paysAnotherWay = &event{
	name: "the customer of %s pays another way", weight: 2,
	possible:   func(w *world, o *order) bool { return w.canPayAnotherWay(o) },
	worthwhile: hasDossier,
	happen:     func(w *world, o *order, _ step) { w.payAnotherWay(o) },
}

func ownTry(w *world, o *order, s step) {
	if w.shop.has(crowded) && !w.hasCrowd {
		w.addCrowd()
	}
	if o.workLeft && w.shop.has(chainedJobs) {
		o.doubt = "nothing shows whether the chain of its first message has run since"
	}
	w.queueFailure(o, s.fate, w.handle(o, s.fate))
}

// shopEvents happen without reprise.
var shopEvents = []*event{
	firstTry,
	paysAnotherWay,
	{
		name: "the application tries %s again, since reprise has released it", weight: 12,
		fates: []fate{lostBefore, lostAfter, landsLate, stillRunning, stillRunning, throwsAfter, succeeds},
		possible: func(w *world, o *order) bool {
			return o.isWanted() && len(o.effects) == 0 && len(o.landings) == 0 && w.state(o) == "failed_retryable"
		},
		happen: ownTry,
	},
	{
		name: "a stranger pays the amount of %s, with no reference", weight: 2, worthwhile: mayBeSent,
		possible: func(w *world, o *order) bool {
			return (w.shop.lane.listsEverything || w.shop.lane.action == refund) && len(o.lookAlikes) == 0
		},
		happen: func(w *world, o *order, _ step) { w.addLookAlike(o) },
	},
	{
		name: "the authorisation of %s lapses", weight: 2, worthwhile: hasDossier,
		possible: func(w *world, o *order) bool {
			return w.shop.lane.action == capture && !o.lapsed && len(o.effects)+len(o.landings) == 0
		},
		happen: func(w *world, o *order, _ step) {
			w.sim.SetStatus(o.payment, simulator.Canceled)
			o.lapsed = true
			o.doubt = "its authorisation lapsed"
		},
	},
	{
		name: "the provider ends its processing of %s", weight: 8,
		possible: func(_ *world, o *order) bool { return len(o.effects) > 0 && o.effects[0].pending },
		happen:   func(w *world, o *order, _ step) { w.endProcessing(o) },
	},
	{
		name: "support refunds %s", weight: 2,
		possible: func(w *world, o *order) bool { return o.paid() != nil && w.shop.lane.action != refund },
		happen: func(w *world, o *order, _ step) {
			paid := o.paid()
			w.sim.Refund(paid.id, o.amount)
			paid.refunded = true
			o.doubt = "it was refunded"
		},
	},
	{
		name: "a webhook tells the application that %s is paid", weight: 4,
		possible: func(w *world, o *order) bool { return o.paid() != nil && w.takesWebhook(o) },
		happen:   func(w *world, o *order, _ step) { w.webhook(o) },
	},
	{
		name: "the application purges the finished row of %s", weight: 12,
		possible: func(w *world, o *order) bool {
			state := w.state(o)
			return (state == "succeeded" || state == "failed_final") && !w.shop.refundsAreAlike()
		},
		happen: func(w *world, o *order, _ step) {
			w.exec("DELETE FROM payments WHERE key = $1", o.key)
			o.purged = true
			o.doubt = "its row was purged"
		},
	},
	{
		name: "the customer cancels %s", weight: 4,
		possible: func(w *world, o *order) bool {
			return w.shop.has(cancellable) && o.tried && !o.cancelled && !o.purged && len(o.effects)+len(o.landings) == 0
		},
		happen: func(w *world, o *order, _ step) {
			w.exec("UPDATE payments SET cancelled = true WHERE key = $1", o.key)
			o.cancelled = true
		},
	},
	{
		name: "the provider stops answering", weight: 1,
		possible: func(w *world, _ *order) bool { return w.outage == noOutage },
		happen:   func(w *world, _ *order, _ step) { w.outage = everythingFails },
	},
	{
		name: "the provider's search fails", weight: 12,
		// Only a search finds a payment from before the first try.
		worthwhile: func(_ *world, o *order) bool { return o.paidBeforehand },
		possible:   func(w *world, _ *order) bool { return w.outage == noOutage && w.shop.lane == stripeLane },
		happen:     func(w *world, _ *order, _ step) { w.outage = searchFails },
	},
	{
		name: "the provider is back", weight: 10,
		possible: func(w *world, _ *order) bool { return w.outage != noOutage },
		happen:   func(w *world, _ *order, _ step) { w.outage = noOutage },
	},
	{
		name: "the flow is renamed", weight: 3,
		possible: func(w *world, _ *order) bool { return w.names == firstName && len(w.runs) > 0 },
		happen:   func(w *world, _ *order, _ step) { w.names = renamed },
	},
	{
		name: `the flow is renamed, with "was"`, weight: 1,
		possible: func(w *world, _ *order) bool { return w.names != renamedWithWas && len(w.runs) > 0 },
		happen:   func(w *world, _ *order, _ step) { w.names = renamedWithWas },
	},
}

// canPayAnotherWay leaves out the payments that docs/safety.md says no look-up can find.
func (w *world) canPayAnotherWay(o *order) bool {
	lane := w.shop.lane
	findable := !lane.hidesPayments && !w.shop.refundsAreAlike() && (o.tried || lane.seesThePast)
	return findable && len(o.effects) == 0 && !o.lapsed
}

func (w *world) payAnotherWay(o *order) {
	w.addEffect(o, simulator.Object{Created: w.now()})
	if !o.tried {
		o.paidBeforehand = true
		o.doubt = "it was paid before its first try"
	}
	if w.shop.lane.action == refund {
		o.doubt = "staff made the refund by hand"
	}
}

func (w *world) endProcessing(o *order) {
	for _, e := range o.effects {
		if e.pending {
			e.pending = false
			w.sim.SetStatus(e.id, simulator.Paid)
		}
	}
}

func (w *world) takesWebhook(o *order) bool {
	state := w.state(o)
	return state != "" && state != "succeeded" && state != "failed_final" && !o.cancelled
}

// An interruption happens while a command runs.
type interruption struct {
	name   string
	happen func(w *world, o *order)
}

var interruptions = []*interruption{slowAnswer, webhookComes}

var (
	slowAnswer = &interruption{"the answer takes 40 seconds to arrive, and the customer pays another way", func(w *world, o *order) {
		if o.tried && w.canPayAnotherWay(o) {
			w.payAnotherWay(o)
		}
		w.pass(40 * time.Second)
	}}
	webhookComes = &interruption{"the order is paid, and a webhook tells the application", func(w *world, o *order) {
		if !w.takesWebhook(o) {
			return
		}
		if w.canPayAnotherWay(o) {
			w.payAnotherWay(o)
		}
		if o.paid() != nil {
			w.webhook(o)
		}
	}}
)

func (s step) describe(key string) string {
	text := fmt.Sprintf("%7s later, ", s.wait) + strings.ReplaceAll(s.event.name, "%s", key)
	if s.fate != "" {
		text += fmt.Sprintf("; %s %s", key, s.fate)
	}
	if s.meanwhile != nil {
		text += fmt.Sprintf("; for %s, at request %d %s", key, s.atRequest, s.meanwhile.name)
	}
	return text
}
