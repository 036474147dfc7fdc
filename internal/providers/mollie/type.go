package mollie

import (
	"os"
	"strings"

	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/words"
)

// Type describes "type: mollie".
var Type = providers.Type{Name: "mollie", Options: Options{}, New: New, Recognise: recognise, Draft: draft}

// recognise goes by the column's name alone: Mollie's ids start with tr_, but so do those of Stripe's transfers.
func recognise(site providers.Site) bool {
	return strings.Contains(words.Plain(site.IDColumn), "mollie")
}

func draft(page *form.Page, site providers.Site) {
	page.Comment("Prefer an access token with payments.read and profiles.read: a profile's key can also write.")
	page.Line("api_key: ${MOLLIE_API_KEY}")
	if site.BaseURL != "" {
		page.Set("base_url", site.BaseURL, "")
	}
	page.Answer("profile", form.Question{
		Name:    "account",
		Title:   "Which Mollie profile does the application charge on?",
		Help:    "The profile's id (pfl_…). A key that leads to another profile or mode is refused.",
		Example: "pfl_…",
		Check:   form.Matching(profileID, "an id that starts with pfl_"),
	})
	// A wrong guess is harmless: a key of the other mode is refused.
	mode := "live"
	if strings.HasPrefix(os.Getenv("MOLLIE_API_KEY"), "test_") {
		mode = "test"
	}
	page.Set("mode", mode, "")
	if site.HasParent {
		page.Comment(`With no "reference", each refund is looked for among those of its payment.`)
		page.Line("object: refund")
		return
	}
	page.Answer("reference", site.ReferenceQuestion(reference, "metadata.KEY, metadata or description"))
}
