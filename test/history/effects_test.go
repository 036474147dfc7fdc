package history

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// An action is what the application asks of the provider. Whatever it is, the model speaks of paying an order.
type action uint8

const (
	// The zero action is a charge. It creates a payment that carries the order's reference.
	_ action = iota
	// capture takes the money of an authorisation, whose id the row stores from the start.
	capture
	// refund gives back part of a payment, and carries no reference.
	refund
)

var captureLane = &lane{
	name: "capture", action: capture,
	provider:      func(url string) string { return stripeProvider(url, "reference: metadata.order, action: capture") },
	provesAbsence: true, seesThePast: true,
	lag: time.Minute,
	// A list of recent payments would not show the capture of an old one.
	wouldShow: func(r *http.Request, o *order, _ time.Time) bool {
		return strings.HasSuffix(r.URL.Path, "/"+o.payment) || listsFromTheStart(r)
	},
}

// listsFromTheStart reports whether a Stripe list reaches back to the authorisations.
func listsFromTheStart(r *http.Request) bool {
	return r.URL.Path == "/v1/payment_intents" && !r.URL.Query().Has("created[gte]")
}

var refundLane = &lane{
	name: "refund", action: refund,
	provider:      func(url string) string { return stripeProvider(url, "object: refund") },
	provesAbsence: true,
	wouldShow: func(r *http.Request, o *order, now time.Time) bool {
		parent := r.URL.Query().Get("payment_intent")
		return r.URL.Path == "/v1/refunds" && (parent == "" || parent == o.payment) && listsThePresent(r, now)
	},
}

// preparePayments gives each order the payment that is captured or refunded.
func (w *world) preparePayments() {
	made := w.now().Add(-3 * day)
	for n, o := range w.orders {
		switch {
		case w.shop.lane.action == capture:
			o.payment = w.sim.Seed(simulator.Object{
				Reference: o.reference, Amount: o.amount, Status: simulator.Authorized, Created: made,
			})
		case w.shop.has(onePayment) && n > 0:
			o.payment = w.orders[0].payment
		case w.shop.lane.action == refund:
			o.payment = w.sim.Seed(simulator.Object{Amount: 100_000, Created: made})
		}
	}
}

// A reply says whether the application heard back from the provider.
type reply bool

const (
	replyLost     reply = false
	replyReceived reply = true
)

// produce makes the effect of one of the application's requests.
func (w *world) produce(o *order, at time.Time, key string, heard reply) *effect {
	object := simulator.Object{Created: at}
	if !w.shop.has(sendsNoKey) {
		object.Key = key
	}
	object.Untagged = w.shop.has(tagsAfterSuccess) && heard == replyLost
	if w.shop.has(misspeltTags) {
		object.Tag = o.misspelt()
	}
	return w.addEffect(o, object)
}

func (w *world) addEffect(o *order, object simulator.Object) *effect {
	added := &effect{tagged: !object.Untagged && object.Tag == ""}
	switch {
	case w.shop.lane.action != capture:
		added.id = w.seed(o, object)
	case len(o.effects) > 0:
		return o.effects[0] // an authorisation is captured once
	default:
		added.id = o.payment
		w.sim.SetStatus(o.payment, simulator.Paid)
	}
	o.effects = append(o.effects, added)
	if len(o.effects) > 1 {
		o.doubt = "it was paid twice"
	}
	if !added.tagged {
		w.doubtLookAlikes(o, "a payment of its amount lacks its reference")
	}
	if w.shop.has(onePayment) {
		added.tagged = false
		w.doubtLookAlikes(o, "its payment has several refunds")
	}
	return added
}

// seed gives the provider a new payment or refund for an order.
func (w *world) seed(o *order, object simulator.Object) string {
	object.Reference = o.reference
	object.Amount = o.amount
	if w.shop.lane.action == refund {
		object.Kind = simulator.Refund
		object.Of = o.payment
		object.Untagged = true
	}
	return w.seedAmongOthers(object)
}

// seedAmongOthers adds an object and, in the same second, another customer's payment that is tagged as it should be.
func (w *world) seedAmongOthers(object simulator.Object) string {
	if !w.shop.has(quietAccount) {
		w.others++
		w.sim.Seed(simulator.Object{Reference: fmt.Sprint("OTHER-", w.others), Amount: 55, Created: object.Created})
	}
	return w.sim.Seed(object)
}

func (w *world) decline(o *order) {
	o.doubt = "it was declined"
	if w.shop.lane.action == capture {
		o.lapsed = true
		if len(o.effects) == 0 {
			w.sim.SetStatus(o.payment, simulator.Declined)
		}
		return
	}
	w.seed(o, simulator.Object{Status: simulator.Declined})
	if w.shop.has(onePayment) {
		w.doubtLookAlikes(o, "its payment has several refunds")
	}
}

// addLookAlike is a stranger's payment of the order's amount, or a refund of something else on its payment.
func (w *world) addLookAlike(o *order) {
	object := simulator.Object{Amount: o.amount}
	if w.shop.lane.action == refund {
		object = simulator.Object{Kind: simulator.Refund, Of: o.payment, Amount: 123}
	}
	o.lookAlikes = append(o.lookAlikes, w.idAtProvider(&effect{id: w.seedAmongOthers(object)}))
	w.doubtLookAlikes(o, "a stranger's payment looks like its own")
}

// doubtLookAlikes marks an order, and the others for which its effect could be taken.
func (w *world) doubtLookAlikes(of *order, why string) {
	for _, o := range w.orders {
		if o.amount == of.amount || w.shop.has(onePayment) || w.shop.has(quietAccount) {
			o.doubt = why
		}
	}
}

// refundsAreAlike means that nothing but a stored id tells one order's refund from another's.
func (s shop) refundsAreAlike() bool { return s.has(onePayment) && s.has(samePrices) }
