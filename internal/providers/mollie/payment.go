package mollie

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers/fetch"
	"github.com/reprise/reprise/internal/providers/scan"
)

var paymentID = regexp.MustCompile(`^tr_[\w.-]{1,250}$`)

// payment is the part that matters of a payment or a refund.
type payment struct {
	ID          string          `json:"id"`
	Mode        string          `json:"mode"`
	ProfileID   string          `json:"profileId"`
	CustomerID  string          `json:"customerId"`
	PaymentID   string          `json:"paymentId"` // a refund's
	CreatedAt   string          `json:"createdAt"`
	Status      string          `json:"status"`
	Description string          `json:"description"`
	Metadata    json.RawMessage `json:"metadata"` // any JSON value
	Amount      amount          `json:"amount"`
	Captured    amount          `json:"amountCaptured"`
	Refunded    amount          `json:"amountRefunded"`
	ChargedBack amount          `json:"amountChargedBack"`
}

type amount struct {
	Value    string `json:"value"`
	Currency string `json:"currency"`
}

func (a amount) isZero() bool { return strings.Trim(a.Value, "0.") == "" }

var meanings = map[string]dossier.Evidence{
	"paid": dossier.Produced,
	"open": dossier.Pending, "pending": dossier.Pending, "authorized": dossier.Pending,
	"canceled": dossier.Refused, "expired": dossier.Refused, "failed": dossier.Refused,
}

func (p *provider) readPage(body []byte) (scan.Page, error) {
	var list struct {
		Count    *int                 `json:"count"`
		Embedded map[string][]payment `json:"_embedded"`
		Links    struct {
			Next json.RawMessage `json:"next"`
		} `json:"_links"`
	}
	if err := fetch.Decode(body, &list); err != nil {
		return scan.Page{}, err
	}
	payments := list.Embedded[p.kind.path]
	if list.Links.Next == nil || list.Count == nil || *list.Count != len(payments) {
		return scan.Page{}, errors.New(`the reply is not a Mollie list: ` +
			`it lacks "_links.next", or "count" is not the number of its payments`)
	}
	page := scan.Page{Effects: make([]dossier.Effect, len(payments))}
	for i := range payments {
		var err error
		page.Effects[i], err = p.read(&payments[i])
		if err != nil {
			return scan.Page{}, err
		}
	}
	if err := p.place(body, page.Effects); err != nil {
		return scan.Page{}, err
	}
	// Only the cursor is taken from the link, so that the key goes nowhere but to the configured host.
	if next := gjson.ParseBytes(list.Links.Next); next.Type != gjson.Null {
		if link, err := url.Parse(next.Get("href").Str); err == nil {
			page.Next = link.Query().Get("from")
		}
		if !p.kind.id.MatchString(page.Next) {
			return scan.Page{}, errors.New("the reply announces another page and gives no way to it")
		}
	}
	return page, nil
}

// place applies "only" and "except" to the payments of a page. They can name any field, so the page is read again.
func (p *provider) place(body []byte, effects []dossier.Effect) error {
	if p.Filter.IsZero() {
		return nil
	}
	var list struct {
		Embedded map[string][]json.RawMessage `json:"_embedded"`
	}
	if err := fetch.Decode(body, &list); err != nil {
		return err
	}
	for i, raw := range list.Embedded[p.kind.path] {
		effects[i].Placement = p.Filter.PlaceJSON(raw)
	}
	return nil
}

// read fails for a payment that casts doubt on the whole reply.
func (p *provider) read(o *payment) (dossier.Effect, error) {
	created, err := time.Parse(time.RFC3339, o.CreatedAt)
	switch {
	case err != nil || created.Unix() <= 0 || !p.kind.id.MatchString(o.ID):
		return dossier.Effect{}, errors.New(`the reply holds a payment with no valid "id" or "createdAt"`)
	case (o.Mode != "" && o.Mode != p.Mode) || (o.ProfileID != "" && o.ProfileID != p.Profile):
		return dossier.Effect{}, fmt.Errorf(`the key leads to payments that are not those of %s in %s `+
			`mode; correct "api_key"`, p.Profile, p.Mode)
	}
	effect := dossier.Effect{
		ID: o.ID, Status: o.Status, Evidence: p.kind.meanings[o.Status], Unfunded: o.Status == "open",
		Reference: p.referenceOf(o), Customer: o.CustomerID, Parent: o.PaymentID, CreatedAt: created.UTC(),
	}
	if effect.Evidence == "" {
		return scan.Unreadable(effect, "its status %.40q is not one that reprise knows", o.Status), nil
	}
	paid := o.Amount
	switch {
	case !o.Refunded.isZero() || !o.ChargedBack.isZero():
		effect.Evidence = dossier.Reversed
	case !o.Captured.isZero() && effect.Evidence != dossier.Pending:
		effect.Evidence = dossier.Produced
		paid = o.Captured // what was captured stays paid when the rest lapses
	}
	effect.Final = effect.Evidence == dossier.Refused
	effect.Amount, err = dossier.ParseDecimal(paid.Value, paid.Currency)
	if err != nil {
		effect = scan.Unreadable(effect, "%.200v", err)
	}
	return effect, nil
}

func (p *provider) referenceOf(o *payment) string {
	switch p.Reference {
	case "":
		return ""
	case "description":
		return o.Description
	}
	value := gjson.ParseBytes(o.Metadata)
	for _, key := range strings.Split(p.Reference, ".")[1:] {
		// Some integrations encode their metadata before the SDK encodes it again.
		if value.Type == gjson.String && json.Valid([]byte(value.Str)) {
			value = gjson.Parse(value.Str)
		}
		value = value.Get(gjson.Escape(key))
	}
	if value.Type == gjson.Number {
		return value.Raw
	}
	return value.Str
}
