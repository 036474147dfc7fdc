package httpjson

import (
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/providers"
)

// Type describes "type: http".
var Type = providers.Type{
	Name:          "http",
	Summary:       "http is any JSON API.",
	Options:       Options{},
	New:           New,
	Draft:         draft,
	IgnoredFilter: config.Advice{Key: "url", Fix: `correct "url", and map "reference" under "fields"`},
}

// draft does not ask for the address, which often holds a secret.
func draft(page *form.Page, _ providers.Site) {
	page.Set("url", "", "The address that lists a reference's payments, in quotes: "+
		`"https://psp.example/payments?reference={reference}".`)
	page.Line(`# headers: {Authorization: "Bearer ${PSP_TOKEN}"}`)
	page.Comment("The path of the list in the reply, unless the reply is the list:")
	page.Line("# items: data")
	page.Set("fields", "", "Paths within one payment: "+
		"{id: id, reference: reference, status: status, amount_minor: amount, currency: currency}.")
	page.Set("statuses", "", "The API's words: "+
		"{produced: [paid], pending: [open], refused: [failed], reversed: [refunded]}.")
	page.Comment("Lets an empty answer prove an absence: " +
		"the longest that a payment takes to show, and a reference that exists.")
	page.Line("# absence: {lag: 1m, canary: CMD-1}")
}
