package presettest

import (
	"maps"
	"net/http"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

const paypalDate = "2006-01-02T15:04:05-0700"

func init() { APIs["paypal"] = paypal }

var paypal = API{
	Keys:     "account: '" + Account + "', client_id: client, secret: " + Secret,
	ByDate:   true,
	ListMark: "page_size",
	Lies: []string{
		`{"name": "INVALID_REQUEST", "message": "Data for the given start date is not available."}`,
		`{"account_number": "4242", "transaction_details": [], "total_items": 0, "total_pages": 0}`,
		`{"account_number": "4242", "total_items": 3, "total_pages": 1,
		  "end_date": "2999-01-01T00:00:00+0000", "last_refreshed_datetime": "2999-01-01T00:00:00+0000"}`,
		`{"account_number": "4242", "transaction_details": [], "total_items": 0,
		  "end_date": "2999-01-01T00:00:00+0000", "last_refreshed_datetime": "2999-01-01T00:00:00+0000"}`,
	},
	serve: servePayPal,
}

func servePayPal(c *call) (int, object) {
	if c.URL.Path == "/v1/oauth2/token" && c.hasBasic("client", Secret) &&
		c.PostFormValue("grant_type") == "client_credentials" {
		return http.StatusOK, object{"access_token": "token", "token_type": "Bearer", "expires_in": 32400}
	}
	period, valid := c.period("start_date", "end_date")
	switch {
	case !c.hasBearer("token"):
		return http.StatusUnauthorized, object{"error": "invalid_token"}
	case c.URL.Path != "/v1/reporting/transactions":
		return http.StatusNotFound, object{"name": "RESOURCE_NOT_FOUND"}
	case !valid, period.To.Sub(period.From) > 31*24*time.Hour, period.From.Before(c.now.AddDate(-3, 0, 0)),
		!c.hasOnly("start_date", "end_date", "balance_affecting_records_only", "page_size", "page", "transaction_id"):
		return http.StatusBadRequest, object{"name": "INVALID_REQUEST"}
	}
	var rows []object
	for _, p := range c.during(period) {
		if p.Evidence != dossier.Produced && c.parameter("balance_affecting_records_only") != "N" {
			continue
		}
		for _, row := range paypalRows(p) {
			if id := c.parameter("transaction_id"); id == "" || id == row["transaction_id"] {
				rows = append(rows, object{"transaction_info": row})
			}
		}
	}
	size := c.size(max(c.number("page_size"), 100))
	number := max(c.number("page"), 1)
	page, _ := cut(rows, (number-1)*size, size)
	reply := object{
		"account_number": c.account, "page": number, "total_items": len(rows), "total_pages": (len(rows) + size - 1) / size,
		"start_date": period.From.Format(paypalDate), "end_date": period.To.Format(paypalDate),
		"last_refreshed_datetime": c.now.Format(paypalDate),
	}
	if len(page) > 0 {
		reply["transaction_details"] = page
	}
	return http.StatusOK, reply
}

// paypalRows writes a payment with the rows that come with it, which repeat its invoice id.
func paypalRows(p Payment) []object {
	sale := object{
		"transaction_id": p.ID, "transaction_event_code": "T0006", "transaction_status": p.status("S", "P", "D"),
		"transaction_initiation_date": p.Created.Format(paypalDate),
		"transaction_amount":          object{"currency_code": "EUR", "value": p.decimal()},
	}
	if p.Reference != "" {
		sale["invoice_id"] = p.Reference
	}
	following := func(code, value string) object {
		row := maps.Clone(sale)
		row["transaction_id"] = code + p.ID
		row["transaction_event_code"] = code
		row["paypal_reference_id"] = p.ID
		row["paypal_reference_id_type"] = "TXN"
		row["transaction_amount"] = object{"currency_code": "EUR", "value": value}
		return row
	}
	switch p.Evidence {
	case dossier.Produced:
		return []object{following("T2103", "-"+p.decimal()), sale}
	case dossier.Reversed:
		return []object{following("T1107", "-0.01"), sale}
	}
	return []object{sale}
}
