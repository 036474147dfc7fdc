package mollie

import (
	"regexp"

	"github.com/reprise/reprise/internal/dossier"
)

// kind is what differs between payments and refunds.
type kind struct {
	// path is the collection's address below /v2, and its name in a list.
	path     string
	id       *regexp.Regexp
	meanings map[string]dossier.Evidence
}

// The values of "object".
const (
	paymentObject = "payment"
	refundObject  = "refund"
)

var kinds = map[string]kind{
	paymentObject: {path: "payments", id: paymentID, meanings: meanings},
	refundObject: {path: "refunds", id: regexp.MustCompile(`^re_[\w.-]{1,250}$`), meanings: map[string]dossier.Evidence{
		"refunded": dossier.Produced,
		"queued":   dossier.Pending, "pending": dossier.Pending, "processing": dossier.Pending,
		"failed": dossier.Refused, "canceled": dossier.Refused,
	}},
}
