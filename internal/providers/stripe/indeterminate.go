package stripe

// The parts of a text that does not report a 503. Stripe gives a 503 the type api_error too, but
// nothing has run then. A number that follows a word such as "order" or "amount" is not a status.
const (
	letter   = `[\w#./-]`
	blank    = `[^\w#./-]`
	notA503  = `(?:` + letter + `{4,}|` + letter + `{1,2}|[0-46-9A-Za-z_#./-]` + letter + `{2}|5[1-9A-Za-z_#./-]` + letter + `|50[0-24-9A-Za-z_#./-])`
	aNumber  = letter + `*(?i:amount|cents|total|order|invoice|payment|charge|customer|ref|reference|key|id|line)` + blank + `+503`
	harmless = `(?:` + notA503 + `|` + aNumber + `)`
)

// indeterminate matches a 500, which Stripe stores under the key and may still complete, as SDKs and
// HTTP clients word it. Every recorded error is tried on these, so all but the last start with
// literal text, which is found at the speed of a string search.
var indeterminate = []string{
	// "HTTP 500", "HTTP/1.1 500", "status":500, "Status 500", http_status=500, "response code was 500".
	`HTTP(?:/[\d.]+)?(?i: error| response)?\W{0,4}` + status500,
	`http\W{0,4}` + status500,
	`tatus\W{0,4}` + status500,
	`ode(?: was| of)?\W{0,4}` + status500,
	`rror\W{0,4}` + status500,
	`tripe\W{0,4}` + status500,
	`ed(?: with)?(?: an?)? 500(?:$|[:)]|[.,](?:\D|$)| [a-z]{4})`, // "returned 500", "responded with a 500 error"
	`nternal(?:[ _]?[Ss]erver[ _]?[Ee]rror)`,
	`INTERNAL[ _]SERVER[ _]ERROR`,
	// Stripe's own sentences, which are all that stripe-php, stripe-python and stripe-node put in the message.
	`n unknown error (?:has )?occurred`,
	`omething went wrong(?: on Stripe|\W+We.ve already been notified)`,
	// The error's type, or the SDKs' classes for it.
	`^` + blank + `*(?:` + harmless + blank + `+)*` + letter + `*(?:api_error|UnknownApiErrorException|StripeAPIError|` +
		`[Ss]tripe(?:::|\.error\.|\._error\.|\.)APIError|stripe\.exception\.ApiException)` + letter + `*(?:` + blank + `+` + harmless + `)*` + blank + `*$`,
}

// status500 ends a pattern with the number 500 itself, and not 5000 or 500.00.
const status500 = `500(?:$|[^\w.,]|[.,](?:\D|$))`
