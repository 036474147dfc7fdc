package presettest

import (
	"net/http"
	"strings"
)

func init() { APIs["checkout"] = checkout }

var checkout = API{
	Keys:     "api_key: " + Secret,
	Declare:  "canary: " + Canary,
	ListMark: "reference=A",
	Lies: []string{
		`{"limit": 100, "skip": 0, "total_count": 11, "data": []}`,
		`{"limit": 100, "skip": 0, "total_count": 1}`,
		`{"limit": 100, "skip": 0, "data": []}`,
		`{"request_id": "1", "error_type": "request_invalid"}`,
	},
	serve: serveCheckout,
}

func serveCheckout(c *call) (int, object) {
	write := func(p Payment) object {
		return object{
			"id": p.ID, "reference": p.Reference, "requested_on": p.date(), "amount": p.Cents, "currency": "EUR",
			"status": p.status("Captured", "Authorized", "Declined"), "balances": object{"total_refunded": p.refunded()},
		}
	}
	id, isByID := strings.CutPrefix(c.URL.Path, "/payments/")
	switch {
	case !c.hasBearer(Secret):
		return http.StatusUnauthorized, nil
	case isByID && len(c.withID(id)) > 0:
		return http.StatusOK, write(c.withID(id)[0])
	case c.URL.Path != "/payments":
		return http.StatusNotFound, nil
	case !c.hasOnly("reference", "limit", "skip") || c.number("limit") > 100:
		return http.StatusUnprocessableEntity, object{"error_type": "request_invalid"}
	}
	found := c.carrying(c.parameter("reference"))
	size := c.size(c.number("limit"))
	page, _ := cut(found, c.number("skip"), size)
	return http.StatusOK, object{"limit": size, "skip": c.number("skip"), "total_count": len(found),
		"data": each(page, write)}
}
