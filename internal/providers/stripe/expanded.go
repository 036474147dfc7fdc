package stripe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"
)

// usualHold is how long most card networks keep an authorisation. It stands in where the charge gives no date.
const usualHold = 7 * 24 * time.Hour

// latestCharge is a PaymentIntent's charge. It is zero unless the request expanded it.
type latestCharge struct {
	Created        int64 `json:"created"`
	Amount         int64 `json:"amount"`
	AmountCaptured int64 `json:"amount_captured"`
	AmountRefunded int64 `json:"amount_refunded"`
	Refunded       bool  `json:"refunded"`
	Disputed       bool  `json:"disputed"`
	Details        struct {
		Card        hold `json:"card"`
		CardPresent hold `json:"card_present"`
	} `json:"payment_method_details"`
}

type hold struct {
	CaptureBefore int64 `json:"capture_before"`
}

func isExpanded(data []byte) bool { return bytes.HasPrefix(data, []byte("{")) }

func (c *latestCharge) UnmarshalJSON(data []byte) error {
	if !isExpanded(data) {
		return nil
	}
	type fields latestCharge // without this method
	return json.Unmarshal(data, (*fields)(c))
}

func (c *latestCharge) isReversed() bool { return c.AmountRefunded > 0 || c.Refunded || c.Disputed }

// onlyReleasedTheRest reports whether the charge's one refund is the part that a capture left out.
// Applications on older versions of the API get that release recorded as a refund.
func (c *latestCharge) onlyReleasedTheRest() bool {
	return c.AmountCaptured > 0 && c.AmountRefunded == c.Amount-c.AmountCaptured && !c.Refunded && !c.Disputed
}

// captureBefore is when the authorisation lapses. made is the PaymentIntent's date.
func (c *latestCharge) captureBefore(made time.Time) time.Time {
	isDate := func(second int64) bool { return second > 0 && second <= lastSecond }
	if second := cmp.Or(c.Details.Card.CaptureBefore, c.Details.CardPresent.CaptureBefore); isDate(second) {
		return time.Unix(second, 0).UTC()
	}
	if isDate(c.Created) {
		made = time.Unix(c.Created, 0).UTC()
	}
	return made.Add(usualHold)
}

// linkedPayment is the PaymentIntent that a refund names by its id, or that a session holds expanded.
type linkedPayment struct {
	ID           string       `json:"id"`
	LatestCharge latestCharge `json:"latest_charge"`
}

func (p *linkedPayment) UnmarshalJSON(data []byte) error {
	if !isExpanded(data) {
		return json.Unmarshal(data, &p.ID)
	}
	type fields linkedPayment // without this method
	return json.Unmarshal(data, (*fields)(p))
}
