package simulator

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
)

// MollieProfile is the profile of the Mollie face, which shows the ledger's PaymentIntents and refunds, read-only.
const MollieProfile = "pfl_demo"

var mollieStatuses = [...]string{"paid", "pending", "authorized", "failed", "canceled", "open"}

type mollieLink struct {
	Href string `json:"href"`
	Type string `json:"type"`
}

type mollieAmount struct {
	Currency string `json:"currency"`
	Value    string `json:"value"`
}

type molliePayment struct {
	Resource     string                 `json:"resource"`
	ID           string                 `json:"id"`
	Mode         string                 `json:"mode"`
	ProfileID    string                 `json:"profileId"`
	CreatedAt    string                 `json:"createdAt"`
	Status       string                 `json:"status"`
	Description  string                 `json:"description"`
	CustomerID   string                 `json:"customerId,omitempty"`
	SequenceType string                 `json:"sequenceType"`
	Metadata     map[string]string      `json:"metadata"`
	Amount       *mollieAmount          `json:"amount"`
	Refunded     *mollieAmount          `json:"amountRefunded,omitempty"`
	ChargedBack  *mollieAmount          `json:"amountChargedBack,omitempty"`
	Links        map[string]*mollieLink `json:"_links"`
}

// MollieID is the id under which the Mollie face shows an object.
func MollieID(id string) string { return "tr_" + id[3:] }

func (s *Simulator) mollieRoutes(route func(string, func(call) reply)) {
	for pattern, handle := range map[string]func(call) reply{
		"profiles/{id}": s.mollieProfile, "payments": s.mollieList, "payments/{id}": s.mollieGet,
		"refunds": s.mollieRefunds, "payments/{id}/refunds": s.mollieRefunds,
	} {
		route("GET /v2/"+pattern, func(c call) reply {
			// A profile's key has a mode of its own; an organisation's token is told which.
			key := strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer ")
			mode, _, _ := strings.Cut(key, "_")
			if mode == "access" {
				mode = cmp.Or(only(c.Form.Get("testmode") == "true", "test"), "live")
			} else if c.Form.Has("testmode") || c.Form.Has("profileId") {
				return mollieError(http.StatusUnprocessableEntity)
			}
			if mode != s.mollieMode() {
				return mollieError(http.StatusUnauthorized)
			}
			return handle(c)
		})
	}
}

func (s *Simulator) mollieMode() string { return cmp.Or(only(s.options.Live, "live"), "test") }

func (s *Simulator) mollieLink(path string) *mollieLink {
	return &mollieLink{Href: s.URL + "/v2/" + path, Type: "application/hal+json"}
}

func mollieError(status int) reply {
	return jsonReply(status, struct {
		Status int    `json:"status"`
		Title  string `json:"title"`
		Detail string `json:"detail"`
	}{status, http.StatusText(status), http.StatusText(status)})
}

func (s *Simulator) mollieProfile(c call) reply {
	if id := c.PathValue("id"); id != "me" && id != MollieProfile {
		return mollieError(http.StatusNotFound)
	}
	return jsonReply(http.StatusOK, map[string]string{"resource": "profile", "id": MollieProfile, "mode": s.mollieMode()})
}

func (s *Simulator) mollieFind(id string) *Object {
	return s.visible("", PaymentIntent, "pi_"+strings.TrimPrefix(id, "tr_"))
}

func (s *Simulator) mollieGet(c call) reply {
	o := s.mollieFind(c.PathValue("id"))
	if o == nil {
		return mollieError(http.StatusNotFound)
	}
	return jsonReply(http.StatusOK, s.molliePayment(o))
}

func (s *Simulator) mollieList(c call) reply {
	return molliePage(s, c, "payments", s.oldestFirst("", PaymentIntent), s.mollieFind,
		func(o *Object) (string, molliePayment) { return MollieID(o.ID), s.molliePayment(o) })
}

// molliePage lists objects, newest first. find reads a cursor, and show gives an object's id and its JSON form.
func molliePage[T any](
	s *Simulator, c call, name string, objects []*Object, find func(id string) *Object, show func(*Object) (string, T),
) reply {
	s.counts.Lists++
	limit, err := strconv.Atoi(cmp.Or(c.Form.Get("limit"), "50"))
	_, stray := c.stray("from", "limit", "sort", "profileId", "testmode")
	if err != nil || limit < 1 || limit > 250 || stray || cmp.Or(c.Form.Get("sort"), "desc") != "desc" {
		return mollieError(http.StatusBadRequest)
	}
	if id := c.Form.Get("from"); id != "" {
		cursor := find(id)
		if cursor == nil {
			return mollieError(http.StatusBadRequest)
		}
		at, _ := slices.BinarySearchFunc(objects, cursor, compareAge)
		objects = objects[:at+1] // the cursor is the page's first object
	}
	shown := []T{}
	path := strings.TrimPrefix(c.URL.Path, "/v2/")
	links := map[string]*mollieLink{"self": s.mollieLink(path), "documentation": s.mollieLink(""), "previous": nil,
		"next": nil}
	for _, o := range slices.Backward(objects) {
		id, object := show(o)
		if len(shown) == limit {
			links["next"] = s.mollieLink(path + "?from=" + id + "&limit=" + strconv.Itoa(limit))
			break
		}
		shown = append(shown, object)
	}
	return jsonReply(http.StatusOK, struct {
		Count    int                    `json:"count"`
		Embedded map[string][]T         `json:"_embedded"`
		Links    map[string]*mollieLink `json:"_links"`
	}{len(shown), map[string][]T{name: shown}, links})
}

func mollieMoney(minor int64, code string) *mollieAmount {
	amount, _ := currency.NewAmountFromInt64(minor, strings.ToUpper(code))
	return &mollieAmount{Currency: strings.ToUpper(code), Value: amount.Number()}
}

func (s *Simulator) molliePayment(o *Object) molliePayment {
	money := func(minor int64) *mollieAmount { return mollieMoney(minor, o.Currency) }
	self := s.mollieLink("payments/" + MollieID(o.ID))
	return molliePayment{
		Resource: "payment", ID: MollieID(o.ID), Mode: s.mollieMode(), ProfileID: MollieProfile, SequenceType: "oneoff",
		CreatedAt: o.Created.UTC().Format("2006-01-02T15:04:05-07:00"), Status: mollieStatuses[o.Status], Description: o.tag(),
		Metadata: only(len(o.metadata()) > 0, o.metadata()), CustomerID: o.Customer, Amount: money(o.Amount),
		Refunded: only(o.Status == Paid, money(o.Refunded)), ChargedBack: only(o.Disputed, money(o.Amount)),
		Links: map[string]*mollieLink{"self": self, "dashboard": self},
	}
}
