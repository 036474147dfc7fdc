package stripe

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
	"github.com/reprise/reprise/internal/providers/scan"
)

// object is the part that matters of any of Stripe's objects. Pointers tell a missing field from a zero.
type object struct {
	ID       string `json:"id"`
	Object   string `json:"object"`
	Created  int64  `json:"created"`
	Livemode *bool  `json:"livemode"`
	Status   string `json:"status"`
	Amount   *int64 `json:"amount"`
	Currency string `json:"currency"`
	// Customer and Charge are ids, or null: reprise does not expand them.
	Customer      string        `json:"customer"`
	Charge        string        `json:"charge"`
	PaymentIntent linkedPayment `json:"payment_intent"`

	// The places for a reference.
	Metadata          map[string]string `json:"metadata"`
	Description       string            `json:"description"`
	ClientReferenceID string            `json:"client_reference_id"`
	TransferGroup     string            `json:"transfer_group"`

	// A PaymentIntent's.
	AmountReceived *int64       `json:"amount_received"`
	LastError      *struct{}    `json:"last_payment_error"`
	LatestCharge   latestCharge `json:"latest_charge"`
	// A charge's.
	AmountCaptured int64 `json:"amount_captured"`
	AmountRefunded int64 `json:"amount_refunded"`
	Captured       *bool `json:"captured"`
	Refunded       bool  `json:"refunded"`
	Disputed       bool  `json:"disputed"`
	// A Checkout Session's.
	AmountTotal   *int64 `json:"amount_total"`
	PaymentStatus string `json:"payment_status"`
	// An invoice's.
	Total    *int64 `json:"total"`
	Credited int64  `json:"post_payment_credit_notes_amount"`
	// A transfer's, and a payout's.
	AmountReversed int64  `json:"amount_reversed"`
	ReversedBy     string `json:"reversed_by"`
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
		effects[i].Placement = p.Filter.PlaceJSON(raw)
	}
	return nil
}

// read fails for an object that casts doubt on the whole reply.
func (p *provider) read(o *object) (dossier.Effect, error) {
	switch {
	case !objectID.MatchString(o.ID) || o.Created <= 0 || o.Created > lastSecond:
		return dossier.Effect{}, errors.New(`the reply holds an object with no valid "id" or "created"`)
	case o.Object != "" && o.Object != p.kind.name:
		return dossier.Effect{}, fmt.Errorf("the reply holds a %.40q where a %s was asked for", o.Object, p.Object)
	case o.Livemode != nil && *o.Livemode != (p.Mode == "live"):
		return dossier.Effect{}, fmt.Errorf(`the key leads to objects that are not in %s mode; correct "api_key" or "mode"`, p.Mode)
	}
	effect := dossier.Effect{
		ID: o.ID, Status: o.Status, Reference: p.referenceOf(o), Customer: o.Customer,
		CreatedAt: time.Unix(o.Created, 0).UTC(),
	}
	amount := p.kind.read(o, &effect)
	if p.action() == providers.Capture {
		amount = readCapture(o, &effect, amount)
	}
	switch {
	case p.Object == charge && o.Status == "succeeded" && o.Captured == nil:
		return scan.Unreadable(effect, `it lacks "captured"`), nil
	case effect.Evidence == "":
		return scan.Unreadable(effect, "its status %.40q is not one that reprise knows", effect.Status), nil
	case p.DoneWhen == whenCreated:
		effect.Evidence = dossier.Produced
		effect.Final = false
		effect.Unfunded = false
	}
	switch {
	case amount == nil && p.Object == checkoutSession:
		return effect, nil // a session that only saves a card has no amount
	case amount == nil:
		return scan.Unreadable(effect, `it lacks "amount"`), nil
	}
	var ok bool
	effect.Amount, ok = money(*amount, o.Currency)
	if !ok {
		return scan.Unreadable(effect, "%d %.10q is not an amount in a known currency", *amount, o.Currency), nil
	}
	return effect, nil
}

func (p *provider) referenceOf(o *object) string {
	switch p.Reference {
	case "":
		return ""
	case description:
		return o.Description
	case clientReferenceID:
		return o.ClientReferenceID
	case transferGroup:
		return o.TransferGroup
	}
	return o.Metadata[p.metadataKey]
}
