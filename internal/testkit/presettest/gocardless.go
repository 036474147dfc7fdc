package presettest

import (
	"net/http"
	"strings"
)

func init() { APIs["gocardless"] = gocardless }

var gocardless = API{
	Keys:     "account: '" + Account + "', reference: metadata.order, api_key: " + Secret,
	ByDate:   true,
	ListMark: "creditor=",
	Lies: []string{
		`{"payments": []}`,
		`{"payments": [], "meta": {"cursors": {"before": null}}}`,
		`{"payments": [], "meta": {"cursors": {"after": "PM1"}}}`,
		`{"meta": {"cursors": {"after": null}}}`,
		`{"error": {"type": "gocardless", "code": 500}}`,
	},
	serve: serveGoCardless,
}

func serveGoCardless(c *call) (int, object) {
	write := func(p Payment) object {
		metadata := object{}
		if p.Reference != "" {
			metadata["order"] = p.Reference
		}
		return object{
			"id": p.ID, "created_at": p.date(), "amount": p.Cents, "amount_refunded": p.refunded(), "currency": "EUR",
			"status": p.status("paid_out", "submitted", "cancelled"), "metadata": metadata,
			"links": object{"creditor": c.account},
		}
	}
	failure := func(code int) (int, object) { return code, object{"error": object{"code": code}} }
	id, isByID := strings.CutPrefix(c.URL.Path, "/payments/")
	period, valid := c.period("created_at[gte]", "created_at[lte]")
	switch {
	case !c.hasBearer(Secret) || c.Header.Get("GoCardless-Version") != "2015-07-06":
		return failure(http.StatusUnauthorized)
	case c.URL.Path == "/creditors/"+c.account:
		return http.StatusOK, object{"creditors": object{"id": c.account}}
	case isByID && len(c.withID(id)) > 0:
		return http.StatusOK, object{"payments": write(c.withID(id)[0])}
	case c.URL.Path != "/payments":
		return failure(http.StatusNotFound)
	case !valid || !c.hasOnly("creditor", "created_at[gte]", "created_at[lte]", "limit", "after"):
		return failure(http.StatusUnprocessableEntity)
	}
	found := c.during(period)
	size := c.size(c.number("limit"))
	page, more := cut(found, after(found, c.parameter("after")), size)
	cursors := object{"before": nil, "after": nil}
	if more {
		cursors["after"] = page[len(page)-1].ID
	}
	return http.StatusOK, object{"payments": each(page, write), "meta": object{"cursors": cursors, "limit": size}}
}
