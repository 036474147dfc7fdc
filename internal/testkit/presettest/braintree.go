package presettest

import (
	"encoding/json"
	"net/http"
	"slices"
)

const braintreeViewer = `"viewer": {"merchant": {"id": "4242"}}`

func init() { APIs["braintree"] = braintree }

var braintree = API{
	Keys:     "account: '" + Account + "', public_key: public, private_key: " + Secret,
	ListMark: `"A"`,
	Lies: []string{
		`{"errors": [{"message": "An error occurred."}], "data": {` + braintreeViewer + `,
		  "search": {"transactions": {"edges": [], "pageInfo": {"hasNextPage": false}}}}}`,
		`{"data": {` + braintreeViewer +
			`, "search": {"transactions": {"edges": null, "pageInfo": {"hasNextPage": false}}}}}`,
		`{"data": {` + braintreeViewer +
			`, "search": {"transactions": {"edges": [null], "pageInfo": {"hasNextPage": false}}}}}`,
		`{"data": {` + braintreeViewer + `, "search": {"transactions": {"edges": [], "pageInfo": {"hasNextPage": true}}}}}`,
		`{"data": {` + braintreeViewer + `, "search": {"transactions": {"edges": []}}}}`,
		`{"data": {` + braintreeViewer + `, "search": null}}`,
	},
	serve: serveBraintree,
}

func serveBraintree(c *call) (int, object) {
	var request struct {
		Query     string
		Variables struct {
			Input struct{ OrderID, ID *struct{ Is string } }
			After string
		}
	}
	err := json.NewDecoder(c.Body).Decode(&request)
	failure := func(class string) (int, object) {
		return http.StatusOK, object{"errors": []object{{"extensions": object{"errorClass": class}}}}
	}
	var found []Payment
	input := request.Variables.Input
	switch {
	case !c.hasBasic("public", Secret):
		return failure("AUTHENTICATION")
	case err != nil || c.Method != http.MethodPost || c.URL.Path != "/graphql" || c.Header.Get("Braintree-Version") == "":
		return failure("VALIDATION")
	case input.OrderID != nil:
		found = c.carrying(input.OrderID.Is)
	case input.ID != nil:
		found = c.withID(input.ID.Is)
	default:
		return failure("VALIDATION")
	}
	page, more := cut(found, after(found, request.Variables.After), c.size(50))
	pageInfo := object{"hasNextPage": more, "endCursor": nil}
	if len(page) > 0 {
		pageInfo["endCursor"] = page[len(page)-1].ID
	}
	edges := each(page, func(p Payment) object {
		return object{"node": object{
			"legacyId": p.ID, "orderId": orNull(p.Reference), "createdAt": p.date(),
			"status":  p.status("SETTLED", "AUTHORIZED", "PROCESSOR_DECLINED"),
			"amount":  object{"value": p.decimal(), "currencyCode": "EUR"},
			"refunds": slices.Repeat([]object{{"id": "refund"}}, p.refunded()), "disputes": nil,
		}}
	})
	return http.StatusOK, object{"data": object{
		"viewer": object{"merchant": object{"id": c.account}},
		"search": object{"transactions": object{"edges": edges, "pageInfo": pageInfo}},
	}}
}
