//go:build medusa

package medusa

import (
	"net/http"
	"sync"

	"github.com/reprise/reprise/internal/testkit/clitest"
)

// button is something that staff do to an order. A refund is partial.
type button string

const (
	capture button = "capture"
	refund  button = "refund"
	cancel  button = "cancel"
)

// Every order and every partial refund is for these amounts, in cents.
const (
	whole = 5000
	part  = 1250
)

type step struct {
	button button
	fault  fault
}

// story is what happens to one order.
type story struct {
	name  string
	steps []step
	// wanted is what staff meant to happen.
	wanted totals
	// listed is the flow and code under which preview lists the order, with the trigger. A sound order has none.
	listed string
}

var (
	captured = step{capture, healthy}

	untouched    = totals{}
	paid         = totals{captured: whole}
	partRefunded = totals{captured: whole, refunded: part}
	allRefunded  = totals{captured: whole, refunded: whole}
	released     = totals{released: true}
)

// The two stories that need a person.
const (
	chargedThoughCancelled = "capture lost, then cancelled"
	mendedByStaff          = "refund unsent, then made by staff"
)

var stories = []story{
	{"sound: not captured yet", nil, untouched, ""},
	{"sound: refunded in part", []step{captured, {refund, healthy}}, partRefunded, ""},
	{"sound: cancelled before capture", []step{{cancel, healthy}}, released, ""},
	{"sound: cancelled after capture", []step{captured, {cancel, healthy}}, allRefunded, ""},

	{"capture lost", []step{{capture, lost}}, paid, "captures effect-confirmed"},
	{"capture unsent", []step{{capture, unsent}}, paid, "captures effect-absent"},
	{"capture killed after Stripe acted", []step{{capture, killedAfter}}, paid, "captures effect-confirmed"},
	{"capture killed before", []step{{capture, killedBefore}}, paid, "captures effect-absent"},

	{"refund lost", []step{captured, {refund, lost}}, partRefunded, "refunds effect-confirmed"},
	{"refund unsent", []step{captured, {refund, unsent}}, partRefunded, "refunds effect-absent"},
	{"refund killed after Stripe acted", []step{captured, {refund, killedAfter}}, partRefunded, "refunds effect-confirmed"},
	{"refund killed before", []step{captured, {refund, killedBefore}}, partRefunded, "refunds effect-absent"},
	{"refund lost, then tried again and unsent", []step{captured, {refund, lost}, {refund, unsent}},
		partRefunded, "refunds effect-confirmed"},
	{"refund unsent twice", []step{captured, {refund, unsent}, {refund, unsent}}, partRefunded, "refunds effect-absent"},
	{"second equal refund lost", []step{captured, {refund, healthy}, {refund, lost}},
		totals{captured: whole, refunded: 2 * part}, "refunds effect-confirmed"},

	{"cancelled, release lost", []step{{cancel, lost}}, released, "cancellations effect-confirmed"},
	{"cancelled, release unsent", []step{{cancel, unsent}}, released, "cancellations effect-absent"},
	{"cancelled, refund lost", []step{captured, {cancel, lost}}, allRefunded, "refunds effect-confirmed"},
	{"cancelled, refund unsent", []step{captured, {cancel, unsent}}, allRefunded, "refunds effect-absent"},
	{"capture unsent, then cancelled", []step{{capture, unsent}, {cancel, unsent}}, released, "cancellations effect-absent"},

	{chargedThoughCancelled, []step{{capture, lost}, {cancel, healthy}},
		allRefunded, "cancellations provider-refused"},
	{mendedByStaff, []step{captured, {refund, unsent}, {refund, healthy}},
		partRefunded, "refunds look-alike"},
}

// order is a story in one shop.
type order struct {
	story
	id, payment, paymentIntent string
}

// outage plays every story, kills Medusa in the middle of its calls, and starts it again with Stripe well.
func (s *shop) outage() []*order {
	s.t.Helper()
	var orders []*order
	kills := map[*order]button{}
	for _, story := range stories {
		o := s.checkOut(story)
		orders = append(orders, o)
		for _, step := range story.steps {
			s.network.set(o.paymentIntent, step.fault)
			if step.fault == killedAfter || step.fault == killedBefore {
				kills[o] = step.button
				break
			}
			// Medusa cancels an order whatever Stripe says.
			succeeds := step.fault == healthy || step.button == cancel
			if status := s.click(o, step.button); (status == http.StatusOK) != succeeds {
				s.t.Fatalf("%s: %s answered %d", o.name, step.button, status)
			}
		}
	}
	var calls sync.WaitGroup
	for o, button := range kills {
		calls.Go(func() { s.click(o, button) })
	}
	clitest.Eventually(s.t, "the calls to be under way", func() bool { return s.network.held.Load() == int64(len(kills)) })
	s.kill()
	calls.Wait()

	for _, o := range orders {
		s.network.set(o.paymentIntent, healthy)
	}
	// From now on, whatever is sent twice shows in the ledger.
	s.stripe.Deduplicate(false)
	s.start()
	return orders
}
