package stripe

import (
	"cmp"

	"github.com/reprise/reprise/internal/dossier"
)

// The values of "object".
const (
	paymentIntent   = "payment_intent"
	charge          = "charge"
	refund          = "refund"
	checkoutSession = "checkout_session"
	invoice         = "invoice"
	transfer        = "transfer"
	payout          = "payout"
)

// The places, besides metadata, where an object can carry its reference.
const (
	description       = "description"
	clientReferenceID = "client_reference_id"
	transferGroup     = "transfer_group"
)

// kind is what differs between Stripe's objects.
type kind struct {
	// name is the "object" field of a reply, and path the collection's address below /v1.
	name, path string
	// idPrefix starts each id.
	idPrefix string
	// expand is where the charge is, for an object that shows refunds and disputes only there.
	expand string
	// fields lists the places for a reference, besides metadata.
	fields []string
	// searchable says that Stripe can search its metadata, and announced that a "created" event names its key.
	searchable, announced bool
	// byHand says that staff also make these in the Dashboard, at any later time.
	byHand bool
	// paidLater says that the object is made first and paid afterwards, so "done_when" chooses between the two.
	paidLater bool
	// read sets what the object's own fields show. It returns the amount, in Stripe's units, or nil.
	// It leaves the evidence empty for a status that it does not know.
	read func(o *object, effect *dossier.Effect) (amount *int64)
}

var kinds = map[string]kind{
	paymentIntent: {
		name: "payment_intent", path: "payment_intents", idPrefix: "pi_", expand: "latest_charge",
		fields: []string{description, transferGroup}, searchable: true, announced: true, read: readPaymentIntent,
	},
	charge: {
		name: "charge", path: "charges", idPrefix: "ch_",
		fields: []string{description, transferGroup}, searchable: true, read: readCharge,
	},
	refund: {
		name: "refund", path: "refunds", idPrefix: "re_",
		fields: []string{description}, announced: true, byHand: true, read: readRefund,
	},
	checkoutSession: {
		name: "checkout.session", path: "checkout/sessions", idPrefix: "cs_", expand: "payment_intent.latest_charge",
		fields: []string{clientReferenceID}, paidLater: true, read: readSession,
	},
	invoice: {
		name: "invoice", path: "invoices", idPrefix: "in_",
		fields: []string{description}, searchable: true, announced: true, paidLater: true, read: readInvoice,
	},
	transfer: {
		name: "transfer", path: "transfers", idPrefix: "tr_",
		fields: []string{description, transferGroup}, announced: true, byHand: true, read: readTransfer,
	},
	payout: {
		name: "payout", path: "payouts", idPrefix: "po_",
		fields: []string{description}, announced: true, byHand: true, read: readPayout,
	},
}

// producedUnless is the evidence for an object that went through.
func producedUnless(reversed bool) dossier.Evidence {
	if reversed {
		return dossier.Reversed
	}
	return dossier.Produced
}

func refuseForGood(effect *dossier.Effect) {
	effect.Evidence = dossier.Refused
	effect.Final = true
}

// awaitPayer marks an object that holds no money, and waits for the customer or the application.
func awaitPayer(effect *dossier.Effect) {
	effect.Evidence = dossier.Pending
	effect.Unfunded = true
}

func readPaymentIntent(o *object, effect *dossier.Effect) *int64 {
	switch o.Status {
	case "succeeded":
		effect.Evidence = producedUnless(o.LatestCharge.isReversed())
		return cmp.Or(o.AmountReceived, o.Amount)
	case "processing":
		effect.Evidence = dossier.Pending
	case "requires_capture":
		effect.Evidence = dossier.Pending
		effect.ExpiresAt = o.LatestCharge.captureBefore(effect.CreatedAt)
		effect.Remark = `If this flow's job is to capture it, give the provider "action: capture".`
	case "requires_confirmation":
		awaitPayer(effect)
		effect.Remark = `If this flow's job is to confirm it, give the provider "action: confirm".`
	case "requires_action":
		awaitPayer(effect)
	case "requires_payment_method":
		if o.LastError == nil {
			awaitPayer(effect)
		} else {
			effect.Evidence = dossier.Refused // not for good: the customer can still pay it
		}
	case "canceled":
		refuseForGood(effect)
	}
	return o.Amount
}

func readCharge(o *object, effect *dossier.Effect) *int64 {
	switch o.Status {
	case "succeeded":
		effect.Evidence = producedUnless(o.AmountRefunded > 0 || o.Refunded || o.Disputed)
		if effect.Evidence == dossier.Produced && (o.Captured == nil || !*o.Captured) {
			effect.Evidence = dossier.Pending
		}
	case "pending":
		effect.Evidence = dossier.Pending
	case "failed":
		refuseForGood(effect)
	}
	if o.AmountCaptured > 0 {
		return &o.AmountCaptured
	}
	return o.Amount
}

func readRefund(o *object, effect *dossier.Effect) *int64 {
	effect.Parent = cmp.Or(o.PaymentIntent.ID, o.Charge)
	effect.ParentAlias = o.Charge
	switch o.Status {
	case "succeeded":
		effect.Evidence = dossier.Produced
	case "pending", "requires_action":
		effect.Evidence = dossier.Pending
	case "failed", "canceled":
		refuseForGood(effect)
	}
	return o.Amount
}

func readSession(o *object, effect *dossier.Effect) *int64 {
	switch o.Status {
	case "complete":
		effect.Status += ", " + o.PaymentStatus
		switch o.PaymentStatus {
		case "paid", "no_payment_required":
			effect.Evidence = producedUnless(o.PaymentIntent.LatestCharge.isReversed())
		case "unpaid":
			effect.Evidence = dossier.Pending // a bank debit on its way
		}
	case "open":
		awaitPayer(effect)
	case "expired":
		refuseForGood(effect)
	}
	return o.AmountTotal
}

func readInvoice(o *object, effect *dossier.Effect) *int64 {
	switch o.Status {
	case "paid":
		effect.Evidence = producedUnless(o.Credited > 0)
	case "draft", "open":
		// Not unfunded: Stripe may collect either by itself.
		effect.Evidence = dossier.Pending
	case "uncollectible":
		effect.Evidence = dossier.Refused // not for good: it can still be paid
	case "void":
		refuseForGood(effect)
	}
	return o.Total
}

// readTransfer needs no status: a transfer that exists was made. Its "reversed" misses a partial reversal.
func readTransfer(o *object, effect *dossier.Effect) *int64 {
	effect.Evidence = producedUnless(o.AmountReversed > 0)
	effect.Status = "created"
	return o.Amount
}

func readPayout(o *object, effect *dossier.Effect) *int64 {
	switch o.Status {
	case "paid":
		effect.Evidence = producedUnless(o.ReversedBy != "")
	case "pending", "in_transit":
		effect.Evidence = dossier.Pending
	case "failed", "canceled":
		refuseForGood(effect)
	}
	return o.Amount
}
