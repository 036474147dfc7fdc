package statement

import (
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/providers"
)

// Type describes "type: statement".
var Type = providers.Type{
	Name:    "statement",
	Summary: "statement is a CSV export, as from Adyen, PayPal or a bank.",
	Options: Options{},
	New:     New,
	Draft:   draft,
}

func draft(page *form.Page, _ providers.Site) {
	page.Answer("file", form.Question{
		Title:   "Where is the export?",
		Help:    "The CSV export, from this file's folder.",
		Example: "exports/payments.csv",
	})
	page.Under("columns:", func() {
		page.Answer("reference", form.Question{
			Title:   "Which of its columns holds the reference?",
			Help:    "The heading of the column that holds the reference.",
			Example: "Merchant Reference",
		})
		page.Comment("Also: id, amount_decimal or amount_minor, currency, created_at.")
		page.Set("status", "", `The heading of the status. Remove this line and "statuses" if every row is a success.`)
	})
	page.Set("statuses", "", "The export's words: "+
		"{produced: [Settled], pending: [Authorised], refused: [Refused], reversed: [Refunded]}.")
	page.Comment("Lets the export prove an absence: the period of which it holds every payment.")
	page.Line("# covers: {from: 2026-12-01, to: 2026-12-20}")
}
