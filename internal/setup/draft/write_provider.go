package draft

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
)

// Providers are the answers to the question of that name.
var Providers = []string{"stripe", "mollie", "http", "statement", config.NoProvider}

func (w *writer) providers() {
	q := Question{Name: "provider", Title: "Who can say whether a payment went through?", Options: Providers,
		Help: "http is any JSON API. statement is a CSV export, as from Adyen, PayPal or a bank. none is for an effect that commits with its intention."}
	if w.store == nil {
		q.Options = slices.DeleteFunc(slices.Clone(Providers), func(name string) bool { return name == config.NoProvider })
	} else if w.store.provider != "" {
		q.Options = []string{w.store.provider}
		q.Suggested = w.store.provider
	}
	w.provider = w.ask(q)
	if w.provider == config.NoProvider {
		return
	}
	w.line("")
	if w.provider == "" {
		w.comment(`No table shows who the provider is. Fill in this one, or remove this file and run init again with --provider %s.`, strings.Join(Providers, ", "))
		w.block(`# providers:
#   stripe:
#     type: stripe
#     api_key: ${STRIPE_API_KEY}
#     account: acct_…
#     mode: live
#     reference: metadata.order`)
		return
	}
	w.under("providers:", func() {
		w.under(w.provider+":", func() {
			w.line("type: %s", w.provider)
			map[string]func(){"stripe": w.stripe, "mollie": w.mollie, "http": w.http, "statement": w.statement}[w.provider]()
		})
	})
}

// mode reads the key's own prefix. A wrong one is harmless: a key of the other mode is refused.
func (w *writer) mode(variable string) {
	mode := "live"
	if strings.HasPrefix(strings.TrimLeft(os.Getenv(variable), "rsk_"), "test_") {
		mode = "test"
	}
	w.set("mode", mode, "")
}

func (w *writer) reference(pattern, forms string) {
	holder := "its key"
	if w.store != nil && w.store.columns["reference"] != "" {
		holder = w.store.table.Name + "." + w.store.columns["reference"]
	}
	w.answer("reference", Question{Title: "Where does a payment carry its reference?", Example: "metadata.order", Check: matching(pattern, forms),
		Help: "Where a payment at the provider holds " + holder + ": " + forms + "."})
}

func (w *writer) stripe() {
	w.comment("A restricted key that can only read is enough.")
	w.line("api_key: ${STRIPE_API_KEY}")
	w.answer("account", Question{Title: "Which Stripe account does the application charge on?", Example: "acct_…",
		Help: "The account's id (acct_…). A key that leads to another account or mode is refused.", Check: matching(`^acct_[\w-]{1,250}$`, "an id that starts with acct_")})
	w.mode("STRIPE_API_KEY")
	object := "payment_intent"
	if w.store != nil {
		object = cmp.Or(w.store.object, object)
	}
	w.line("object: %s # payment_intent, charge or refund", object)
	w.reference(`^(?:metadata\..+|description)$`, "metadata.KEY or description")
}

func (w *writer) mollie() {
	w.comment("Prefer an access token with payments.read and profiles.read: a profile's key can also write.")
	w.line("api_key: ${MOLLIE_API_KEY}")
	w.answer("profile", Question{Name: "account", Title: "Which Mollie profile does the application charge on?", Example: "pfl_…",
		Help: "The profile's id (pfl_…). A key that leads to another profile or mode is refused.", Check: matching(`^pfl_[\w-]{1,250}$`, "an id that starts with pfl_")})
	w.mode("MOLLIE_API_KEY")
	w.reference(`^(?:description|metadata(?:\.[^.]+)*)$`, "metadata.KEY, metadata or description")
}

// http asks for no address, which often holds a secret.
func (w *writer) http() {
	w.set("url", "", `The address that lists a reference's payments, in quotes: "https://psp.example/payments?reference={reference}".`)
	w.line(`# headers: {Authorization: "Bearer ${PSP_TOKEN}"}`)
	w.comment("The path of the list in the reply, unless the reply is the list:")
	w.line("# items: data")
	w.set("fields", "", "Paths within one payment: {id: id, reference: reference, status: status, amount_minor: amount, currency: currency}.")
	w.set("statuses", "", "The API's words: {produced: [paid], pending: [open], refused: [failed], reversed: [refunded]}.")
	w.comment("Lets an empty answer prove an absence: the longest that a payment takes to show, and a reference that exists.")
	w.line("# absence: {lag: 1m, canary: CMD-1}")
}

func (w *writer) statement() {
	w.answer("file", Question{Title: "Where is the export?", Example: "exports/payments.csv", Help: "The CSV export, from this file's folder."})
	w.under("columns:", func() {
		w.answer("reference", Question{Title: "Which of its columns holds the reference?", Example: "Merchant Reference",
			Help: "The heading of the column that holds the reference."})
		w.comment("Also: id, amount_decimal or amount_minor, currency, created_at.")
		w.set("status", "", `The heading of the status. Remove this line and "statuses" if every row is a success.`)
	})
	w.set("statuses", "", "The export's words: {produced: [Settled], pending: [Authorised], refused: [Refused], reversed: [Refunded]}.")
	w.comment("Lets the export prove an absence: the period of which it holds every payment.")
	w.line("# covers: {from: 2026-12-01, to: 2026-12-20}")
}
