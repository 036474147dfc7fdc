package stripe

import (
	"regexp"
	"slices"
	"strings"
)

// signs of a 500, as SDKs and HTTP clients word it. stripe-php, stripe-python and stripe-node put
// only Stripe's own sentence in the message.
var signs = []string{
	"internal server error", "internalservererror", "internal_server_error", "an unknown error occurred",
	"an unknown error has occurred", "something went wrong on stripe", "we've already been notified",
	"one of our backends", "been notified of the problem",
}

// apiErrors are the error's type, and the SDKs' classes for it.
var apiErrors = []string{
	"api_error", "unknownapierrorexception", "stripeapierror", "stripe::apierror", "stripe.apierror",
	"error.apierror", "stripe.exception.apiexception",
}

var quoted = regexp.MustCompile(`(?i)stripe|api_?error|an unknown error`)

// status matches a number as a status, and not as an amount, a duration or part of a reference:
// "HTTP/1.1 500", "status":500, "response code was 500", "answered with a 500 error".
func status(number string) *regexp.Regexp {
	afterNoun := `(?:http(?:/[\d.]+)?(?: response)?|status|code(?: was| of)?|error|exception|stripe)\W{0,4}` +
		number + `(?:$|[^\w.,]|[.,](?:\D|$))`
	afterVerb := `(?:answered|returned|responded|replied|failed|received|got)(?: with)?(?: an?)? ` +
		number + `(?:$|[:)]|[.,](?:\D|$)| (?:[^a-z]|[a-z]{4}))`
	atStart := `^` + number + `:? (?:api_error|service)`
	return regexp.MustCompile(afterNoun + "|" + afterVerb + "|" + atStart)
}

var status500, status503 = status("500"), status("503")

// indeterminate reports whether a recorded error is a 500, which Stripe stores under the key and may
// still complete. A 503 can have the type api_error too, but nothing has run then.
func indeterminate(text string) bool {
	text = strings.ToLower(text)
	has := func(part string) bool { return strings.Contains(text, part) }
	if slices.ContainsFunc(signs, has) || (has("500") && status500.MatchString(text)) {
		return true
	}
	return slices.ContainsFunc(apiErrors, has) && !has("service unavailable") && !status503.MatchString(text)
}
