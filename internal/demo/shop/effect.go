package shop

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/sqldb"
)

// Effect is what the shop's handler asks of the provider.
type Effect string

// The effects. For the last two, each Order names its Payment.
const (
	// Charge creates a payment that carries the order's reference.
	Charge Effect = ""
	// Capture takes the order's amount from an authorisation, whose id the intention stores from the start.
	Capture Effect = "capture"
	// Refund gives back the order's amount from a payment. Like most real refunds, it carries no reference.
	Refund Effect = "refund"
)

// storedID is the provider's id that an intention holds before any reply.
func (s *Shop) storedID(o Order) string {
	if s.options.Effect == Capture {
		return o.Payment
	}
	return ""
}

// withPayment completes a command from the table of orders, as a handler loads its entity.
func (s *Shop) withPayment(o Order) (Order, error) {
	if s.options.Effect == Charge {
		return o, nil
	}
	err := s.insist(func(tx sqldb.Tx) (err error) {
		const query = `SELECT payment_id FROM orders WHERE ref = @ref`
		o.Payment, err = sqldb.Value(s.alive, tx, query, sqldb.Args{"ref": sqldb.Text(o.Reference)})
		return err
	})
	return o, err
}

// request is the one call to the provider that makes the effect, with the order's key.
func (s *Shop) request(o Order) (*http.Request, error) {
	amount := strconv.FormatInt(o.Amount, 10)
	var path string
	var form url.Values
	switch s.options.Effect {
	case Capture:
		path = "payment_intents/" + url.PathEscape(o.Payment) + "/capture"
		form = url.Values{"amount_to_capture": {amount}}
	case Refund:
		path = "refunds"
		form = url.Values{"amount": {amount}, "payment_intent": {o.Payment}}
	default:
		path = "payment_intents"
		form = url.Values{"amount": {amount}, "currency": {strings.ToLower(o.Currency)}, "confirm": {"true"}}
		form.Set("metadata["+simulator.MetadataKey+"]", o.Reference)
	}
	address := s.options.Provider + "/v1/" + path
	request, err := http.NewRequestWithContext(s.alive, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+simulator.APIKey)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Idempotency-Key", o.Key)
	if s.options.Effect == Refund {
		request.Header.Set(simulator.LedgerHeader, o.Reference)
	}
	return request, nil
}
