package stripe

import (
	"os"
	"regexp"
	"strings"

	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/words"
)

// Type describes "type: stripe".
var Type = providers.Type{Name: "stripe", Options: Options{}, New: New, Recognise: recognise, Draft: draft}

func recognise(site providers.Site) bool {
	return strings.Contains(words.Plain(site.IDColumn), "stripe") || site.AllIDsStartWith("pi_")
}

func draft(page *form.Page, site providers.Site) {
	page.Comment("A restricted key that can only read is enough.")
	page.Line("api_key: ${STRIPE_API_KEY}")
	if site.BaseURL != "" {
		page.Set("base_url", site.BaseURL, "")
	}
	account := page.Answer("account", form.Question{
		Title:   "Which Stripe account does the application charge on?",
		Help:    "The account's id (acct_…). A key that leads to another account or mode is refused.",
		Example: "acct_…",
		Check:   form.Matching(accountID, "an id that starts with acct_"),
	})
	// A wrong guess is harmless: a key of the other mode is refused.
	mode := "live"
	if key := secretKey.FindStringSubmatch(os.Getenv("STRIPE_API_KEY")); key != nil {
		mode = key[1]
	}
	page.Set("mode", mode, "")
	object := storedObject(site)
	page.Line("object: %s # payment_intent, charge, refund, checkout_session, invoice, transfer or payout", object)
	kind := kinds[object]
	switch {
	case object == paymentIntent:
		page.Comment("If the job acts on a PaymentIntent that exists already, say how: confirm, capture or cancel.")
		page.Line("# action: capture")
	case kind.paidLater:
		page.Comment("If the job only makes it, and the customer pays later:")
		page.Line("# done_when: created")
	case site.HasParent:
		page.Comment(`With no "reference", each refund is looked for among those of its payment.`)
		return
	case object == refund:
		page.Comment(`If refunds carry no reference, remove "reference" here and map "parent" in the flow.`)
	}
	pattern := regexp.MustCompile(`^(?:metadata\..+|` + strings.Join(kind.fields, "|") + `)$`)
	question := site.ReferenceQuestion(pattern, kind.referenceForms())
	if site.Locate == nil {
		page.Answer("reference", question)
		return
	}
	options := Options{Account: account, Mode: mode, Object: object, BaseURL: site.BaseURL}
	askOrCompare(page, question, site, options)
}

// storedObject is the kind of object whose ids the application stores.
func storedObject(site providers.Site) string {
	if site.HasParent {
		return refund
	}
	for object, kind := range kinds {
		if site.AllIDsStartWith(kind.idPrefix) {
			return object
		}
	}
	return paymentIntent
}
