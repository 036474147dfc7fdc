package history

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/testkit/presettest"
)

// checkoutLane is a preset that filters by reference.
var checkoutLane = presetLane("checkout", lane{seesThePast: true, wouldShow: asksByReference})

// paypalLane is a preset that lists by date.
var paypalLane = presetLane("paypal", lane{
	listsEverything: true,
	wouldShow: func(r *http.Request, _ *order, now time.Time) bool {
		query := r.URL.Query()
		end, err := time.Parse(time.RFC3339, query.Get("end_date"))
		return err == nil && now.Sub(end) <= freshFor && query.Get("page") == "1"
	},
})

// presetLane shows the simulator's ledger through a preset's API.
func presetLane(name string, l lane) *lane {
	api := presettest.APIs[name]
	l.name = name
	l.provesAbsence = true
	l.provider = func(url string) string {
		return fmt.Sprintf("{type: %s, key_lifetime: 1s, %s}", name,
			strings.ReplaceAll(api.Block(url), presettest.Canary, canary))
	}
	l.serve = func(w *world, out http.ResponseWriter, r *http.Request) {
		ledger := func() []presettest.Payment { return presettest.Ledger(w.sim) }
		server := presettest.Server{API: api, Payments: ledger, Clock: w.now}
		server.ServeHTTP(out, r)
	}
	return &l
}
