package history

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// A lane is one provider and one kind of effect. To add one, add it to lanes: the zero value of each field is a
// provider that shows little, and of which little is asked.
type lane struct {
	name   string
	action action
	// provider is its block in the configuration, on one line, given the simulator's address.
	provider func(url string) string
	// provesAbsence means that an empty answer counts, so that a clean order must finish with no decision.
	provesAbsence bool
	// listsEverything means that a payment shows even when its reference is missing or misspelt.
	listsEverything bool
	// seesThePast means that a payment shows even when it was made long before the first try.
	seesThePast bool
	// lag is how long an object stays hidden from a search, and from a look-up by reference.
	lag time.Duration
	// hidesPayments means that the lag is so long that only a person can tell what happened.
	hidesPayments bool
	// wouldShow reports whether a request would show an effect that was made just now for the order.
	// It is nil if the provider makes no requests, and the age of its answers is then not measured.
	wouldShow func(r *http.Request, o *order, now time.Time) bool
	// serve, if set, answers in place of the simulator.
	serve func(w *world, out http.ResponseWriter, r *http.Request)
	// id, if set, turns the id of the simulator's ledger into the one that the provider shows.
	id func(ledgerID string) string
	// beforeLooking, if set, runs before reprise does. It can write an export into the stage's folder.
	beforeLooking func(w *world)
}

// lanes may list a lane several times, to draw it more often.
var lanes = []*lane{
	stripeLane, stripeLane, stripeLane, stripeLane, captureLane, refundLane, mollieLane, byReferenceLane, blindLane,
	checkoutLane, paypalLane,
}

// No provider here recognises a key, so every second send is a second effect.
const commonKeys = `key_lifetime: 1s, rate: 1000000`

var stripeLane = &lane{
	name:          "stripe",
	provider:      func(url string) string { return stripeProvider(url, "reference: metadata.order") },
	provesAbsence: true, listsEverything: true, seesThePast: true,
	lag: time.Minute,
	wouldShow: func(r *http.Request, _ *order, now time.Time) bool {
		return r.URL.Path == "/v1/payment_intents" && listsThePresent(r, now)
	},
}

func stripeProvider(url, keys string) string {
	return fmt.Sprintf(`{type: stripe, base_url: %q, api_key: %s, account: %s, mode: test, %s, %s}`,
		url, simulator.APIKey, simulator.Account, keys, commonKeys)
}

// listsThePresent reports whether a request is for the first page of a Stripe list that reaches the present.
func listsThePresent(r *http.Request, now time.Time) bool {
	query := r.URL.Query()
	for _, bound := range []string{"created[lt]", "created[lte]"} {
		second, err := strconv.ParseInt(query.Get(bound), 10, 64)
		if err == nil && now.Sub(time.Unix(second, 0)) > freshFor {
			return false
		}
	}
	return !query.Has("starting_after")
}

var mollieLane = &lane{
	name: "mollie",
	provider: func(url string) string {
		return fmt.Sprintf(`{type: mollie, base_url: %q, api_key: test_demo, profile: pfl_demo, mode: test,
			reference: metadata.order, %s}`, url, commonKeys)
	},
	provesAbsence: true, listsEverything: true,
	id: simulator.MollieID,
	wouldShow: func(r *http.Request, _ *order, _ time.Time) bool {
		return strings.HasSuffix(r.URL.Path, "/payments") && !r.URL.Query().Has("from")
	},
}

var byReferenceLane = &lane{
	name:          "http",
	provider:      func(url string) string { return httpProvider(url, "absence: {lag: 0s, canary: "+canary+"}, ") },
	provesAbsence: true, seesThePast: true,
	wouldShow: asksByReference,
}

var blindLane = &lane{
	name:     "blind",
	provider: func(url string) string { return httpProvider(url, "") },
	lag:      48 * time.Hour, hidesPayments: true,
	wouldShow: asksByReference,
}

func httpProvider(url, absence string) string {
	return fmt.Sprintf(`{type: http, url: "%s/payments?reference={reference}", items: data, %s%s,
		fields: {id: id, reference: reference, status: status, amount_minor: amount, currency: currency, created_at: created},
		statuses: {produced: paid, pending: open, refused: failed, reversed: refunded}}`, url, absence, commonKeys)
}

func asksByReference(r *http.Request, o *order, _ time.Time) bool {
	return r.URL.Query().Get("reference") == o.reference
}
