// Package presettest plays the API of each preset on loopback, over a list of payments. Its replies are written from
// the providers' schemas, with the fields that a preset reads. It knows nothing of a real provider's delays.
package presettest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/clock"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
)

// Payment is an object at the provider, in euros.
type Payment struct {
	ID, Reference string
	Cents         int64
	Evidence      dossier.Evidence
	Created       time.Time
}

// The values that a configuration needs.
const (
	Account = "4242"
	Secret  = "s3cret"
	// Canary is the reference of a payment that the test must add, for an API that NeedsCanary.
	Canary = "OLD-7"
)

// API is one provider's.
type API struct {
	// Keys are those of its block, besides type, mode, base_url and absence.
	Keys string
	// Declare is what "absence" needs besides the lag.
	Declare string
	ByDate  bool
	// Lacks lists what its list never shows.
	Lacks []dossier.Evidence
	// ListMark is in the address or the body of each request for the list of reference "A", and of no other.
	ListMark string
	// Lies are 200 replies to a list that show no payment, and must not be believed.
	Lies  []string
	serve func(*call) (status int, reply object)
}

// APIs has one for each preset, by type. Each file adds its own.
var APIs = map[string]API{}

// Block is a provider's block on one line, less its type. It proves absences, with no lag.
func (a API) Block(address string) string {
	return fmt.Sprintf("mode: test, base_url: %q, rate: 1000000, %s, absence: {lag: 0s, %s}", address, a.Keys, a.Declare)
}

// Server is an http.Handler.
type Server struct {
	API API
	// Payments gives the account's payments, in any order.
	Payments func() []Payment
	// Account is the one that the keys open. Default: the pinned one.
	Account string
	// PageSize, if set, makes pages shorter than was asked for.
	PageSize int
	Clock    clock.Clock
}

// Ledger gives a simulator's payments, as it shows them.
func Ledger(s *simulator.Simulator) []Payment {
	var payments []Payment
	for _, o := range s.Payments() {
		payment := Payment{ID: o.ID, Reference: o.ShownReference(), Cents: o.Amount, Created: o.Created}
		switch {
		case o.Refunded > 0 || o.Disputed:
			payment.Evidence = dossier.Reversed
		case o.Status == simulator.Paid:
			payment.Evidence = dossier.Produced
		case o.Status == simulator.Declined || o.Status == simulator.Canceled:
			payment.Evidence = dossier.Refused
		default:
			payment.Evidence = dossier.Pending
		}
		payments = append(payments, payment)
	}
	return payments
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &call{Server: s, Request: r, account: s.Account, now: s.Clock.Now()}
	if c.account == "" {
		c.account = Account
	}
	status, reply := s.API.serve(c)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Date", c.now.UTC().Format(http.TimeFormat))
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply)
}

// object is a JSON object.
type object = map[string]any

// call is one request.
type call struct {
	*Server
	*http.Request
	account string
	now     time.Time
}

func (c *call) parameter(name string) string { return c.URL.Query().Get(name) }

func (c *call) number(name string) int {
	n, _ := strconv.Atoi(c.parameter(name))
	return n
}

// hasOnly reports whether the request has no other parameter than these, and none that is empty.
func (c *call) hasOnly(names ...string) bool {
	for name := range c.URL.Query() {
		if !slices.Contains(names, name) || c.parameter(name) == "" {
			return false
		}
	}
	return true
}

func (c *call) hasBearer(token string) bool { return c.Header.Get("Authorization") == "Bearer "+token }

func (c *call) hasBasic(user, password string) bool {
	gotUser, gotPassword, _ := c.BasicAuth()
	return gotUser == user && gotPassword == password
}

// period reads two parameters as dates.
func (c *call) period(from, to string) (period dossier.Period, valid bool) {
	start, startErr := time.Parse(time.RFC3339, c.parameter(from))
	end, endErr := time.Parse(time.RFC3339, c.parameter(to))
	return dossier.Period{From: start, To: end}, startErr == nil && endErr == nil && start.Before(end)
}

// where gives the payments that are wanted, oldest first.
func (c *call) where(wanted func(Payment) bool) []Payment {
	var found []Payment
	for _, p := range c.Payments() {
		if wanted(p) && !slices.Contains(c.API.Lacks, p.Evidence) {
			found = append(found, p)
		}
	}
	slices.SortStableFunc(found, func(a, b Payment) int { return a.Created.Compare(b.Created) })
	return found
}

// during leaves out both ends of the period, as the least helpful API would.
func (c *call) during(period dossier.Period) []Payment {
	return c.where(func(p Payment) bool {
		return p.Created.Unix() > period.From.Unix() && p.Created.Unix() < period.To.Unix()
	})
}

// carrying ignores letter case, as searches do.
func (c *call) carrying(reference string) []Payment {
	return c.where(func(p Payment) bool { return strings.EqualFold(p.Reference, reference) })
}

func (c *call) withID(id string) []Payment {
	return c.where(func(p Payment) bool { return p.ID == id })
}

// size is that of a page.
func (c *call) size(asked int) int {
	if c.PageSize > 0 {
		return min(asked, c.PageSize)
	}
	return asked
}

// cut gives one page, and says whether another follows.
func cut[T any](all []T, skip, size int) (page []T, more bool) {
	return all[min(skip, len(all)):min(skip+size, len(all))], skip+size < len(all)
}

// after gives the position that follows the payment with this id, or 0.
func after(payments []Payment, id string) int {
	return 1 + slices.IndexFunc(payments, func(p Payment) bool { return p.ID == id })
}

func each(payments []Payment, write func(Payment) object) []object {
	objects := []object{}
	for _, p := range payments {
		objects = append(objects, write(p))
	}
	return objects
}

func (p Payment) decimal() string { return fmt.Sprintf("%d.%02d", p.Cents/100, p.Cents%100) }

func (p Payment) date() string { return p.Created.UTC().Format(time.RFC3339) }

// status picks the provider's word. A reversed payment keeps the word of a paid one, which is the trap.
func (p Payment) status(paid, pending, refused string) string {
	switch p.Evidence {
	case dossier.Pending:
		return pending
	case dossier.Refused:
		return refused
	}
	return paid
}

// refunded is one cent for a reversed payment.
func (p Payment) refunded() int {
	if p.Evidence == dossier.Reversed {
		return 1
	}
	return 0
}

// orNull is null for an empty text.
func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
