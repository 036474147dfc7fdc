package presettest

import (
	"encoding/json"
	"net/http"
	"strings"
)

func init() { APIs["mercadopago"] = mercadopago }

var mercadopago = API{
	Keys:     "account: " + Account + ", api_key: " + Secret,
	Declare:  "canary: " + Canary,
	ListMark: "reference=A",
	Lies: []string{
		`{"paging": {"total": 31, "limit": 30, "offset": 0}, "results": []}`,
		`{"paging": {"total": 0, "limit": 30, "offset": 0}}`,
		`{"results": []}`,
		`{"message": "internal_error", "status": 500}`,
	},
	serve: serveMercadoPago,
}

func serveMercadoPago(c *call) (int, object) {
	write := func(p Payment) object {
		return object{
			"id": json.Number(p.ID), "external_reference": p.Reference, "date_created": p.date(),
			"status": p.status("approved", "in_process", "rejected"), "currency_id": "EUR",
			"transaction_amount": json.Number(p.decimal()), "transaction_amount_refunded": float64(p.refunded()) / 100,
			"collector_id": json.Number(c.account), "live_mode": false,
		}
	}
	id, _ := strings.CutPrefix(c.URL.Path, "/v1/payments/")
	switch {
	case !c.hasBearer(Secret):
		return http.StatusUnauthorized, object{"status": http.StatusUnauthorized}
	case len(c.withID(id)) > 0:
		return http.StatusOK, write(c.withID(id)[0])
	case c.URL.Path != "/v1/payments/search":
		return http.StatusNotFound, object{"status": http.StatusNotFound}
	case c.parameter("sort") == "" || c.parameter("criteria") == "",
		!c.hasOnly("external_reference", "sort", "criteria", "limit", "offset"):
		return http.StatusBadRequest, object{"status": http.StatusBadRequest}
	}
	found := c.carrying(c.parameter("external_reference"))
	size := c.size(c.number("limit"))
	page, _ := cut(found, c.number("offset"), size)
	paging := object{"total": len(found), "limit": size, "offset": c.number("offset")}
	return http.StatusOK, object{"paging": paging, "results": each(page, write)}
}
