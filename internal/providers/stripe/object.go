package stripe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers/fetch"
	"github.com/reprise/reprise/internal/providers/scan"
)

// object is the part of a PaymentIntent, Charge or Refund that matters. Pointers tell a missing field from a zero.
type object struct {
	ID             string            `json:"id"`
	Object         string            `json:"object"`
	Created        int64             `json:"created"`
	Livemode       *bool             `json:"livemode"`
	Status         string            `json:"status"`
	Amount         *int64            `json:"amount"`
	AmountReceived *int64            `json:"amount_received"`
	AmountCaptured int64             `json:"amount_captured"`
	AmountRefunded int64             `json:"amount_refunded"`
	Currency       string            `json:"currency"`
	Description    string            `json:"description"`
	Metadata       map[string]string `json:"metadata"`
	Captured       *bool             `json:"captured"`
	Refunded       bool              `json:"refunded"`
	Disputed       bool              `json:"disputed"`
	LastError      *struct{}         `json:"last_payment_error"`
	LatestCharge   reversal          `json:"latest_charge"`
	// These name other objects. reprise does not expand them, so each is an id or null.
	Customer      string `json:"customer"`
	PaymentIntent string `json:"payment_intent"`
	Charge        string `json:"charge"`
}

// reversal says whether an expanded charge was refunded or disputed.
type reversal bool

func (r *reversal) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return nil
	}
	var latest struct {
		AmountRefunded int64 `json:"amount_refunded"`
		Refunded       bool  `json:"refunded"`
		Disputed       bool  `json:"disputed"`
	}
	err := json.Unmarshal(data, &latest)
	*r = latest.AmountRefunded > 0 || reversal(latest.Refunded || latest.Disputed)
	return err
}

// lastSecond is the end of year 9999.
const lastSecond = 253402300799

// readPage reads a list or a search result.
func (p *provider) readPage(body []byte, searched bool) (scan.Page, error) {
	var list struct {
		Data     []object `json:"data"`
		HasMore  *bool    `json:"has_more"`
		NextPage string   `json:"next_page"`
	}
	if err := fetch.Decode(body, &list); err != nil {
		return scan.Page{}, err
	}
	if list.Data == nil || list.HasMore == nil {
		return scan.Page{}, errors.New(`the reply is not a Stripe list: it lacks "data" or "has_more"`)
	}
	page := scan.Page{Effects: make([]dossier.Effect, len(list.Data))}
	for i := range list.Data {
		var err error
		page.Effects[i], err = p.read(&list.Data[i])
		if err != nil {
			return scan.Page{}, err
		}
	}
	if err := p.place(body, page.Effects); err != nil {
		return scan.Page{}, err
	}
	switch {
	case !*list.HasMore:
	case searched && list.NextPage != "":
		page.Next = list.NextPage
	case !searched && len(list.Data) > 0:
		page.Next = list.Data[len(list.Data)-1].ID
	default:
		return scan.Page{}, errors.New("the reply announces another page and gives no way to it")
	}
	return page, nil
}

// place applies "only" and "except" to the objects of a page. They can name any field, so the page is read again.
func (p *provider) place(body []byte, effects []dossier.Effect) error {
	if p.Filter.IsZero() {
		return nil
	}
	var list struct {
		Data []json.RawMessage `json:"data"`
	}
	if err := fetch.Decode(body, &list); err != nil {
		return err
	}
	for i, raw := range list.Data {
		effects[i].Placement = p.PlaceJSON(raw)
	}
	return nil
}

// read fails for an object that casts doubt on the whole reply.
func (p *provider) read(o *object) (dossier.Effect, error) {
	switch {
	case !objectID.MatchString(o.ID) || o.Created <= 0 || o.Created > lastSecond:
		return dossier.Effect{}, errors.New(`the reply holds an object with no valid "id" or "created"`)
	case o.Object != "" && o.Object != p.Object:
		return dossier.Effect{}, fmt.Errorf("the reply holds a %.40q where a %s was asked for", o.Object, p.Object)
	case o.Livemode != nil && *o.Livemode != (p.Mode == "live"):
		return dossier.Effect{}, fmt.Errorf(`the key leads to objects that are not in %s mode; correct "api_key" or "mode"`, p.Mode)
	}
	effect := dossier.Effect{
		ID: o.ID, Status: o.Status, Reference: o.Description, Customer: o.Customer,
		CreatedAt: time.Unix(o.Created, 0).UTC(),
	}
	if p.metadataKey != "" {
		effect.Reference = o.Metadata[p.metadataKey]
	}
	amount := o.Amount
	switch p.Object {
	case paymentIntent:
		effect.Evidence, effect.Final = o.asPaymentIntent()
		effect.Unfunded = effect.Evidence == dossier.Pending && o.Status != "processing" && o.Status != "requires_capture"
		if o.Status == "succeeded" {
			amount = cmp.Or(o.AmountReceived, amount)
		}
	case charge:
		if o.Status == "succeeded" && o.Captured == nil {
			return scan.Unreadable(effect, `it lacks "captured"`), nil
		}
		effect.Evidence, effect.Final = o.asCharge()
		if o.AmountCaptured > 0 {
			amount = &o.AmountCaptured
		}
	case refund:
		effect.Evidence, effect.Final = o.asRefund()
		effect.Parent = cmp.Or(o.PaymentIntent, o.Charge)
		effect.ParentAlias = o.Charge
	}
	if effect.Evidence == "" {
		return scan.Unreadable(effect, "its status %.40q is not one that reprise knows", o.Status), nil
	}
	if amount == nil {
		return scan.Unreadable(effect, `it lacks "amount"`), nil
	}
	var ok bool
	effect.Amount, ok = money(*amount, o.Currency)
	if !ok {
		return scan.Unreadable(effect, "%d %.10q is not an amount in a known currency", *amount, o.Currency), nil
	}
	return effect, nil
}

func (o *object) asPaymentIntent() (evidence dossier.Evidence, final bool) {
	switch o.Status {
	case "succeeded":
		if o.LatestCharge {
			return dossier.Reversed, false
		}
		return dossier.Produced, false
	case "processing", "requires_capture", "requires_action", "requires_confirmation":
		return dossier.Pending, false
	case "requires_payment_method":
		if o.LastError != nil {
			return dossier.Refused, false // the customer can still pay it
		}
		return dossier.Pending, false
	case "canceled":
		return dossier.Refused, true
	}
	return "", false
}

func (o *object) asCharge() (evidence dossier.Evidence, final bool) {
	switch o.Status {
	case "succeeded":
		if o.AmountRefunded > 0 || o.Refunded || o.Disputed {
			return dossier.Reversed, false
		}
		if *o.Captured {
			return dossier.Produced, false
		}
		return dossier.Pending, false
	case "pending":
		return dossier.Pending, false
	case "failed":
		return dossier.Refused, true
	}
	return "", false
}

func (o *object) asRefund() (evidence dossier.Evidence, final bool) {
	switch o.Status {
	case "succeeded":
		return dossier.Produced, false
	case "pending", "requires_action":
		return dossier.Pending, false
	case "failed", "canceled":
		return dossier.Refused, true
	}
	return "", false
}
