package simulator

import (
	"cmp"
	"encoding/json"
)

var declined = apiError{Type: "card_error", Code: "card_declined", DeclineCode: "generic_decline",
	Message: "Your card was declined."}

// The words of each kind, by Status.
var (
	intentStatuses = [...]string{"succeeded", "processing", "requires_capture", "requires_payment_method", "canceled",
		"requires_confirmation"}
	chargeStatuses  = [...]string{"succeeded", "pending", "succeeded", "failed", "failed", "pending"}
	refundStatuses  = [...]string{"succeeded", "pending", "requires_action", "failed", "canceled", "pending"}
	genericStatuses = [...]string{"paid", "open", "open", "failed", "failed", "open"}
)

type common struct {
	ID          string            `json:"id"`
	Object      string            `json:"object"`
	Amount      int64             `json:"amount"`
	Currency    string            `json:"currency"`
	Created     int64             `json:"created"`
	Description *string           `json:"description"`
	Metadata    map[string]string `json:"metadata"`
	Status      string            `json:"status"`
}

type intentJSON struct {
	common
	Livemode         bool            `json:"livemode"`
	Customer         *string         `json:"customer"`
	AmountCapturable int64           `json:"amount_capturable"`
	AmountReceived   int64           `json:"amount_received"`
	LastPaymentError *apiError       `json:"last_payment_error"`
	LatestCharge     json.RawMessage `json:"latest_charge"` // an id, a charge or null
}

type chargeJSON struct {
	common
	Livemode       bool          `json:"livemode"`
	Customer       *string       `json:"customer"`
	AmountCaptured int64         `json:"amount_captured"`
	AmountRefunded int64         `json:"amount_refunded"`
	Captured       bool          `json:"captured"`
	Disputed       bool          `json:"disputed"`
	Paid           bool          `json:"paid"`
	Refunded       bool          `json:"refunded"`
	FailureCode    *string       `json:"failure_code"`
	PaymentIntent  *string       `json:"payment_intent"`
	Details        methodDetails `json:"payment_method_details"`
}

type methodDetails struct {
	Card struct {
		CaptureBefore int64 `json:"capture_before,omitempty"`
	} `json:"card"`
}

// Stripe's refunds have no livemode.
type refundJSON struct {
	common
	Charge        *string `json:"charge"`
	PaymentIntent *string `json:"payment_intent"`
}

func encode[T any](value T) json.RawMessage { return jsonReply(0, value).body }

// only gives value when the condition holds, and else the zero value: 0 or null.
func only[T any](condition bool, value T) (zero T) {
	if condition {
		return value
	}
	return zero
}

// render shows an object as Stripe would under a kind.
func (s *Simulator) render(o *Object, kind Kind, expandCharge bool) json.RawMessage {
	if kind >= CheckoutSession {
		return s.renderDocument(o, expandCharge)
	}
	base := common{ID: o.idAs(kind), Object: kinds[kind].name, Amount: o.Amount, Currency: o.Currency,
		Created: o.Created.Unix(), Metadata: o.metadata(), Description: only(o.tag() != "", new(o.tag()))}
	customer := only(o.Customer != "", &o.Customer)
	switch kind {
	case PaymentIntent:
		base.Status = intentStatuses[o.Status]
		charge := encode(only(o.shows(Charge), new(o.idAs(Charge))))
		if expandCharge && o.shows(Charge) {
			charge = s.render(o, Charge, false)
		}
		return encode(intentJSON{common: base, Livemode: s.options.Live, LatestCharge: charge, Customer: customer,
			AmountCapturable: only(o.Status == Authorized, o.Amount), AmountReceived: o.Received(),
			LastPaymentError: only(o.Status == Declined, &declined)})
	case Charge:
		base.Status = chargeStatuses[o.Status]
		captured := o.Status == Paid || o.Status == Pending
		var details methodDetails
		details.Card.CaptureBefore = only(!o.Expires.IsZero(), o.Expires.Unix())
		return encode(chargeJSON{common: base, Details: details,
			Livemode: s.options.Live, Captured: captured, Customer: customer,
			AmountCaptured: only(captured, cmp.Or(o.Captured,
				o.Amount)), AmountRefunded: o.Refunded, Refunded: o.Refunded > 0 && o.Refunded >= o.Amount,
			Disputed: o.Disputed, Paid: o.Status == Paid || o.Status == Authorized,
			FailureCode: only(o.failed(), &declined.Code), PaymentIntent: only(o.Kind == PaymentIntent, &o.ID)})
	}
	base.Status = refundStatuses[o.Status]
	refund := refundJSON{common: base}
	if payment := s.find(o.Of); payment != nil {
		refund.Charge = new(payment.idAs(Charge))
		refund.PaymentIntent = only(payment.Kind == PaymentIntent, &payment.ID)
	}
	return encode(refund)
}
