package simulator

import "encoding/json"

// Checkout Sessions, invoices, transfers and payouts are seeded, and then only read.

// Their words, by Status. A transfer has none.
var (
	sessionStatuses = [...]string{"complete", "complete", "complete", "open", "expired", "open"}
	invoiceStatuses = [...]string{"paid", "open", "open", "uncollectible", "void", "draft"}
	payoutStatuses  = [...]string{"paid", "in_transit", "pending", "failed", "canceled", "pending"}
)

// header is what these four have in common.
type header struct {
	ID       string            `json:"id"`
	Object   string            `json:"object"`
	Created  int64             `json:"created"`
	Currency string            `json:"currency"`
	Livemode bool              `json:"livemode"`
	Metadata map[string]string `json:"metadata"`
}

type sessionJSON struct {
	header
	Status            string          `json:"status"`
	PaymentStatus     string          `json:"payment_status"`
	AmountTotal       int64           `json:"amount_total"`
	ClientReferenceID *string         `json:"client_reference_id"`
	Customer          *string         `json:"customer"`
	PaymentIntent     json.RawMessage `json:"payment_intent"` // an id, a PaymentIntent or null
}

type invoiceJSON struct {
	header
	Status      string  `json:"status"`
	Description *string `json:"description"`
	Customer    *string `json:"customer"`
	Total       int64   `json:"total"`
	AmountPaid  int64   `json:"amount_paid"`
	Credited    int64   `json:"post_payment_credit_notes_amount"`
}

type transferJSON struct {
	header
	Description    *string `json:"description"`
	TransferGroup  *string `json:"transfer_group"`
	Amount         int64   `json:"amount"`
	AmountReversed int64   `json:"amount_reversed"`
	Reversed       bool    `json:"reversed"`
}

type payoutJSON struct {
	header
	Status      string  `json:"status"`
	Description *string `json:"description"`
	Amount      int64   `json:"amount"`
	ReversedBy  *string `json:"reversed_by"`
}

// renderDocument shows one of the four. expand asks for a session's PaymentIntent, with its charge.
func (s *Simulator) renderDocument(o *Object, expand bool) json.RawMessage {
	head := header{
		ID: o.ID, Object: kinds[o.Kind].name, Created: o.Created.Unix(), Currency: o.Currency,
		Livemode: s.options.Live, Metadata: o.metadata(),
	}
	tag := only(o.tag() != "", new(o.tag()))
	customer := only(o.Customer != "", &o.Customer)
	switch o.Kind {
	case CheckoutSession:
		session := sessionJSON{
			header: head, Status: sessionStatuses[o.Status], PaymentStatus: "unpaid", AmountTotal: o.Amount,
			ClientReferenceID: tag, Customer: customer, PaymentIntent: json.RawMessage("null"),
		}
		if o.Status == Paid {
			session.PaymentStatus = "paid"
			session.PaymentIntent = s.sessionPayment(o, expand)
		}
		return encode(session)
	case Invoice:
		return encode(invoiceJSON{
			header: head, Status: invoiceStatuses[o.Status], Description: tag, Customer: customer,
			Total: o.Amount, AmountPaid: only(o.Status == Paid, o.Amount), Credited: o.Refunded,
		})
	case Transfer:
		return encode(transferJSON{
			header: head, Description: tag, TransferGroup: tag,
			Amount: o.Amount, AmountReversed: o.Refunded, Reversed: o.Refunded >= o.Amount,
		})
	}
	return encode(payoutJSON{
		header: head, Status: payoutStatuses[o.Status], Description: tag,
		Amount: o.Amount, ReversedBy: only(o.Refunded > 0, new(o.ID+"_reversal")),
	})
}

// sessionPayment is the PaymentIntent of a paid session. Like Stripe's, it does not get the session's metadata.
func (s *Simulator) sessionPayment(session *Object, expand bool) json.RawMessage {
	payment := *session
	payment.Kind = PaymentIntent
	payment.ID = session.idAs(PaymentIntent)
	payment.Untagged = true
	payment.Metadata = nil
	if !expand {
		return encode(payment.ID)
	}
	return s.render(&payment, PaymentIntent, true)
}
