package faults

import (
	"slices"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
)

// A past is what the outage did to one payment, capture or refund.
type past uint8

const (
	absent      past = iota
	absentTwice      // with two failed messages
	charged
	chargedTwoMessages
	pending
	declined
	// chargedUntagged needs a provider that lists its payments. Only a person can tell that this one is the order's.
	chargedUntagged
)

// seed adds orders, numbered from 1 and oldest first.
func (tr *trial) seed(pasts ...past) {
	var leftovers []shop.Leftover
	for _, p := range pasts {
		n := len(tr.orders) + 1
		o := tr.newOrder(n)
		if p == chargedUntagged {
			o.Amount += int64(n) // or it could be any order's
		}
		tr.pasts[o.Key] = p
		tr.orders = append(tr.orders, o)
		leftover := shop.Leftover{Order: o, Age: shop.DefaultAge - time.Duration(n)*time.Minute}
		leftovers = append(leftovers, leftover)
		if p == absentTwice || p == chargedTwoMessages {
			leftover.NoIntention = true
			leftovers = append(leftovers, leftover)
		}
		if p >= charged {
			tr.untouchable[o.Key] = true
			tr.makeEffect(o, simulator.Object{
				Created:  time.Now().Add(-leftover.Age),
				Status:   map[past]simulator.Status{pending: simulator.Pending, declined: simulator.Declined}[p],
				Untagged: p == chargedUntagged,
			})
		}
	}
	tr.Seed(leftovers...)
	tr.originals = tr.Messages()
}

// seedUsual makes a replay go in two waves, of one and of two.
func (tr *trial) seedUsual() {
	tr.seed(absent, absent, absentTwice, charged, chargedTwoMessages, pending)
}

// newOrder gives the provider the payment that the order captures or refunds, if that is what the shop does.
func (tr *trial) newOrder(n int) shop.Order {
	o := order(n)
	switch tr.effect {
	case shop.Capture:
		o = tr.Authorised(o)
	case shop.Refund:
		o.Payment = tr.Refundable()
	}
	return o
}

// makeEffect is the provider doing what the order asks, with no request from the shop.
func (tr *trial) makeEffect(o shop.Order, object simulator.Object) {
	object.Reference = o.Reference
	object.Amount = o.Amount
	switch tr.effect {
	case shop.Capture:
		tr.Sim.SetStatus(o.Payment, object.Status)
		return
	case shop.Refund:
		object.Kind = simulator.Refund
		object.Of = o.Payment
		object.Untagged = true
	}
	tr.Sim.Seed(object)
}

// paysElsewhere is a customer who pays by another route. Nothing may be sent for them afterwards.
func (tr *trial) paysElsewhere(n int) { tr.makeEffect(tr.orders[n-1], simulator.Object{}) }

func (tr *trial) isPaid(o shop.Order) bool {
	return slices.ContainsFunc(tr.Sim.Objects(o.Reference), func(object simulator.Object) bool {
		return object.Status == simulator.Paid
	})
}

// reachedProvider reports whether the provider has carried out or refused what the order asks.
func (tr *trial) reachedProvider(o shop.Order) bool {
	return slices.ContainsFunc(tr.Sim.Objects(o.Reference), func(object simulator.Object) bool {
		return object.Status != simulator.Authorized
	})
}

// idAtProvider is the id of an order's paid object, as the stack's provider writes it.
func (tr *trial) idAtProvider(o shop.Order) string {
	objects := tr.Sim.Objects(o.Reference)
	id := objects[slices.IndexFunc(objects, simulator.Object.IsEffect)].ID
	if tr.provider == "mollie" {
		return simulator.MollieID(id)
	}
	return id
}
