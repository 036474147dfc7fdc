package presettest

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// shipmentsWait is how much older than its label each shipment is.
const shipmentsWait = 30 * time.Minute

func init() { APIs["easypost"] = easypost }

var easypost = API{
	Keys:     "api_key: " + Secret,
	Declare:  "canary: " + Canary + ", reach_back: 1h",
	ByDate:   true,
	Lacks:    []dossier.Evidence{dossier.Pending, dossier.Refused},
	ListMark: "page_size",
	Lies: []string{
		`{"shipments": []}`,
		`{"shipments": [], "has_more": true}`,
		`{"has_more": false}`,
		`{"error": {"code": "INTERNAL_SERVER_ERROR"}}`,
	},
	serve: serveEasyPost,
}

func serveEasyPost(c *call) (int, object) {
	write := func(p Payment) object {
		return object{
			"id": p.ID, "object": "Shipment", "mode": "test", "reference": orNull(p.Reference), "status": "unknown",
			"created_at":    p.Created.Add(-shipmentsWait).UTC().Format(time.RFC3339),
			"postage_label": object{"created_at": p.date()},
			"selected_rate": object{"rate": p.decimal(), "currency": "EUR"},
			"refund_status": orNull(strings.Repeat("submitted", p.refunded())),
		}
	}
	failure := func(code string) object { return object{"error": object{"code": code}} }
	id, isByID := strings.CutPrefix(c.URL.Path, "/v2/shipments/")
	period, valid := c.period("start_datetime", "end_datetime")
	switch {
	case !c.hasBasic(Secret, ""):
		return http.StatusUnauthorized, failure("APIKEY.INACTIVE")
	case isByID && len(c.withID(id)) > 0:
		return http.StatusOK, write(c.withID(id)[0])
	case c.URL.Path != "/v2/shipments":
		return http.StatusNotFound, failure("NOT_FOUND")
	case !valid || !c.hasOnly("purchased", "start_datetime", "end_datetime", "page_size", "before_id"):
		return http.StatusUnprocessableEntity, failure("PARAMETER.INVALID")
	}
	found := c.during(dossier.Period{From: period.From.Add(shipmentsWait), To: period.To.Add(shipmentsWait)})
	slices.Reverse(found)
	page, more := cut(found, after(found, c.parameter("before_id")), c.size(c.number("page_size")))
	return http.StatusOK, object{"shipments": each(page, write), "has_more": more}
}
