package stripe

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/scan"
)

// longestHold is how long before an action its PaymentIntent is always looked for: an extended authorisation lasts
// 30 days. Further back, it is found by its stored id or by search.
const longestHold = 31 * 24 * time.Hour

// partlyCaptured is our word for a PaymentIntent that has received money and can be captured again.
const partlyCaptured = "partly captured"

// actionSession answers about a confirmation, a capture or a cancellation, from a scan of the PaymentIntents.
type actionSession struct {
	*scan.Session
	action providers.Action
}

func (s actionSession) LookUp(ctx context.Context, questions providers.Questions) providers.Answers {
	widened := questions
	widened.At = func(i int) providers.Question {
		q := questions.At(i)
		if q.FirstShown.IsZero() {
			q.FirstShown = q.FirstTry
		}
		q.FirstTry = q.FirstTry.Add(-longestHold)
		return q
	}
	answers := s.Session.LookUp(ctx, widened)
	return func(i int) dossier.Answer {
		answer := answers(i)
		for n := range answer.Effects {
			readAction(&answer.Effects[n], s.action)
		}
		return providers.OnExisting(questions.At(i), answer, s.action)
	}
}

// List implements providers.Lister. Like a look-up, it shows what became of the action, and not of the payment.
func (s actionSession) List(
	ctx context.Context, account string, period dossier.Period, visit func([]dossier.Effect) error,
) error {
	return s.Session.List(ctx, account, period, func(page []dossier.Effect) error {
		for i := range page {
			readAction(&page[i], s.action)
		}
		return visit(page)
	})
}

// Object implements providers.Lister, in the same way.
func (s actionSession) Object(ctx context.Context, account, id string) (dossier.Effect, bool, error) {
	object, known, err := s.Session.Object(ctx, account, id)
	if known {
		readAction(&object, s.action)
	}
	return object, known, err
}

// readAction changes what a PaymentIntent shows of a payment into what it shows of the action.
func readAction(intent *dossier.Effect, action providers.Action) {
	intent.Remark = ""
	if action != providers.Capture {
		intent.ExpiresAt = time.Time{}
	}
	untried := intent.Evidence == dossier.Pending && intent.Status == "requires_payment_method"
	switch action {
	case providers.Capture:
		switch intent.Status {
		case "requires_capture":
			intent.Evidence = dossier.Absent
		case "canceled":
			intent.Remark = "The authorisation has lapsed or was cancelled, so the customer must pay again."
		case partlyCaptured:
			intent.Remark = "Part of it is captured, and nothing shows whether this job or another did that."
		}
	case providers.Confirm:
		if intent.Status == "requires_capture" {
			intent.Evidence = dossier.Produced
		} else if intent.Status == "requires_confirmation" || untried {
			intent.Evidence = dossier.Absent
		}
	case providers.Cancel:
		intent.Final = false
		switch intent.Status {
		case "canceled":
			intent.Evidence = dossier.Produced
		case "succeeded":
			// Too late. It is not marked final, so that the dossier stays open until a person has seen the money.
			intent.Evidence = dossier.Refused
			intent.Remark = "The payment went through before it could be cancelled, so it may need a refund."
		case "processing":
		default:
			intent.Evidence = dossier.Absent
		}
	}
}

// readCapture adds what only a flow of captures needs to know of a PaymentIntent. It returns the amount.
func readCapture(o *object, effect *dossier.Effect, amount *int64) *int64 {
	switch {
	case o.Status == "requires_capture" && o.AmountReceived == nil:
		effect.Evidence = ""
	case o.Status == "requires_capture" && *o.AmountReceived > 0:
		// Nothing says whether that was this capture or an earlier one, so it stays pending.
		effect.Status = partlyCaptured
		return o.AmountReceived
	case effect.Evidence == dossier.Reversed && o.LatestCharge.onlyReleasedTheRest():
		effect.Evidence = dossier.Produced
	}
	return amount
}
