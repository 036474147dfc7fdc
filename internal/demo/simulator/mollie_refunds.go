package simulator

import (
	"net/http"
	"slices"
	"time"
)

var mollieRefundStatuses = [...]string{"refunded", "processing", "queued", "failed", "canceled", "queued"}

type mollieRefund struct {
	Resource    string            `json:"resource"`
	ID          string            `json:"id"`
	Mode        string            `json:"mode"`
	PaymentID   string            `json:"paymentId"`
	CreatedAt   string            `json:"createdAt"`
	Status      string            `json:"status"`
	Description string            `json:"description"`
	Metadata    map[string]string `json:"metadata"`
	Amount      *mollieAmount     `json:"amount"`
}

// mollieRefunds lists every refund or, under a payment's address, that payment's.
func (s *Simulator) mollieRefunds(c call) reply {
	refunds := s.oldestFirst("", Refund)
	if id := c.PathValue("id"); id != "" {
		payment := s.mollieFind(id)
		if payment == nil {
			return mollieError(http.StatusNotFound)
		}
		if _, stray := c.stray("from", "limit", "testmode"); stray {
			return mollieError(http.StatusBadRequest)
		}
		refunds = slices.DeleteFunc(slices.Clone(refunds), func(o *Object) bool { return o.Of != payment.ID })
	}
	find := func(id string) *Object { return s.visible("", Refund, id) }
	return molliePage(s, c, "refunds", refunds, find, func(o *Object) (string, mollieRefund) {
		refund := mollieRefund{
			Resource: "refund", ID: o.ID, Mode: s.mollieMode(), CreatedAt: o.Created.UTC().Format(time.RFC3339),
			Status: mollieRefundStatuses[o.Status], Description: o.tag(), Amount: mollieMoney(o.Amount, o.Currency),
			Metadata: only(len(o.metadata()) > 0, o.metadata()),
		}
		if o.Of != "" {
			refund.PaymentID = MollieID(o.Of)
		}
		return o.ID, refund
	})
}
