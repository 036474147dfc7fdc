package history

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// An order is the truth about one order. Only the test knows it.
type order struct {
	reference string
	amount    int64
	// payment is the id of what is captured or refunded. lapsed means that it can no longer be captured.
	payment string
	lapsed  bool
	// key is that of its present intention. Each decision "replace" gives it a new one.
	key     string
	oldKeys []string
	tried   bool // under the present key

	effects []*effect
	// paidBeforehand means that the customer had paid before the application first tried.
	paidBeforehand bool
	// landings are the tries that are still on their way to the provider.
	landings []landing
	// lookAlikes are the ids of strangers' payments that could be taken for this order's.
	lookAlikes []string

	// closedBy is the run in which a person closed it, or 0. Nothing may be sent while it is closed.
	closedBy int32
	// effectsWhenClosed is how many effects that person knew of.
	effectsWhenClosed int
	// decided means that a decision on the present key was taken.
	decided bool
	// cancelled and purged say what the application has done to its row.
	cancelled, purged bool
	// recorded means that the application itself has recorded the success.
	recorded bool
	shipped  bool
	// workLeft means that only its message can get the order shipped.
	workLeft bool
	// knownByFirstName means that the journal has history for the present key under the flow's first name.
	knownByFirstName bool
	// seen means that reprise has shown an effect for the present key.
	seen bool
	// lastCode is that of its open dossier after the last step, or "". It only guides the dice.
	lastCode dossier.Code
	// answeredAt is when the provider last began an answer that would show a new effect.
	answeredAt time.Time
	// doubt is why reprise may need a person for it, or "" while its evidence is clean.
	doubt string
}

// An effect is money that has moved, or still can.
type effect struct {
	id                string
	pending, refunded bool
	// tagged means that it carries the exact reference.
	tagged bool
}

// A landing is a request that will reach the provider, although the application has given up on it.
type landing struct {
	at  time.Time
	key string
	// veryLate means after the quiet period. Only the provider's own error warns of that.
	veryLate bool
}

func newOrder(n int, s shop) *order {
	o := &order{reference: fmt.Sprint("WEB-", 1041+n), key: fmt.Sprint("pay-", n+1), amount: 4990}
	if !s.has(samePrices) {
		o.amount += int64(n) * 1000
	}
	return o
}

func (o *order) isWanted() bool { return o.closedBy == 0 && !o.cancelled }

// paid returns an effect that stands, or nil.
func (o *order) paid() *effect {
	for _, e := range o.effects {
		if !e.pending && !e.refunded {
			return e
		}
	}
	return nil
}

// willLand reports whether a try under the present key is still on its way.
func (o *order) willLand() bool {
	return slices.ContainsFunc(o.landings, func(l landing) bool { return l.key == o.key })
}

func (o *order) willLandVeryLate() bool {
	return slices.ContainsFunc(o.landings, func(l landing) bool { return l.veryLate })
}

func (o *order) misspelt() string { return strings.TrimPrefix(o.reference, "WEB-") }

// command is the order as JSON: a message's payload, and the body that the application's endpoint takes.
func (o *order) command() string {
	return fmt.Sprintf(`{"key": %q, "order": %q, "amount": %d, "currency": "EUR"}`, o.key, o.reference, o.amount)
}

// laravelJob is the order as Laravel queues it, with or without a shipment chained to it.
func (o *order) laravelJob(chained bool) string {
	text := func(s string) string { return fmt.Sprintf(`s:%d:"%s";`, len(s), s) }
	chain := "a:0:{}"
	if chained {
		chain = "a:1:{i:0;" + text(`O:4:"Ship":0:{}`) + "}"
	}
	command, _ := json.Marshal(`O:6:"Charge":5:{` + text("key") + text(o.key) + text("order") + text(o.reference) +
		text("amount") + fmt.Sprintf("i:%d;", o.amount) + text("currency") + text("EUR") + text("chained") + chain + "}")
	return fmt.Sprintf(`{"uuid":"job-%s","displayName":"Charge","job":"Illuminate\\Queue\\CallQueuedHandler@call",`+
		`"maxTries":1,"retryUntil":null,"data":{"commandName":"Charge","command":%s}}`, o.key, command)
}
