package presettest

import (
	"net/http"
	"strings"
)

func init() { APIs["square"] = square }

var square = API{
	Keys:     "account: '" + Account + "', location: L2, api_key: " + Secret,
	ByDate:   true,
	ListMark: "begin_time",
	Lies: []string{
		`{"errors": [{"category": "API_ERROR", "code": "INTERNAL_SERVER_ERROR"}]}`,
		`{"message": "Maintenance"}`,
		`{"payments": null}`,
		`{"cursor": "again"}`,
	},
	serve: serveSquare,
}

func serveSquare(c *call) (int, object) {
	write := func(p Payment) object {
		payment := object{
			"id": p.ID, "created_at": p.date(), "location_id": "L2", "status": p.status("COMPLETED", "APPROVED", "FAILED"),
			"amount_money": object{"amount": p.Cents, "currency": "EUR"},
		}
		if p.Reference != "" {
			payment["reference_id"] = p.Reference
		}
		if p.refunded() > 0 {
			payment["refunded_money"] = object{"amount": p.refunded(), "currency": "EUR"}
		}
		return payment
	}
	failure := func(code string) object { return object{"errors": []object{{"category": "API_ERROR", "code": code}}} }
	id, isByID := strings.CutPrefix(c.URL.Path, "/v2/payments/")
	period, valid := c.period("begin_time", "end_time")
	switch {
	case !c.hasBearer(Secret) || c.Header.Get("Square-Version") == "":
		return http.StatusUnauthorized, failure("UNAUTHORIZED")
	case c.URL.Path == "/v2/locations/L2":
		return http.StatusOK, object{"location": object{"id": "L2", "merchant_id": c.account}}
	case isByID && len(c.withID(id)) > 0:
		return http.StatusOK, object{"payment": write(c.withID(id)[0])}
	case c.URL.Path != "/v2/payments":
		return http.StatusNotFound, failure("NOT_FOUND")
	case !valid || !c.hasOnly("location_id", "begin_time", "end_time", "limit", "cursor"):
		return http.StatusBadRequest, failure("BAD_REQUEST")
	case c.parameter("location_id") != "L2":
		return http.StatusOK, object{} // the main location has no payment
	}
	found := c.during(period)
	page, more := cut(found, after(found, c.parameter("cursor")), c.size(c.number("limit")))
	reply := object{}
	if len(page) > 0 {
		reply["payments"] = each(page, write)
	}
	if more {
		reply["cursor"] = page[len(page)-1].ID
	}
	return http.StatusOK, reply
}
