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

var draftedReference = regexp.MustCompile(`^(?:metadata\..+|description)$`)

func recognise(site providers.Site) bool {
	return strings.Contains(words.Plain(site.IDColumn), "stripe") || site.AllIDsStartWith("pi_")
}

func draft(page *form.Page, site providers.Site) {
	page.Comment("A restricted key that can only read is enough.")
	page.Line("api_key: ${STRIPE_API_KEY}")
	page.Answer("account", form.Question{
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
	page.Line("object: %s # payment_intent, charge or refund", storedObject(site))
	page.Answer("reference", site.ReferenceQuestion(draftedReference, "metadata.KEY or description"))
}

// storedObject is the kind of object whose ids the application stores.
func storedObject(site providers.Site) string {
	switch {
	case site.AllIDsStartWith("ch_"):
		return charge
	case site.AllIDsStartWith("re_"):
		return refund
	}
	return paymentIntent
}
