package simulator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Kind is a type of Stripe object.
type Kind uint8

// The kinds. A PaymentIntent that was tried also shows as a Charge; the two are one effect.
const (
	PaymentIntent Kind = iota
	Charge
	Refund
	CheckoutSession
	Invoice
	Transfer
	Payout
)

var kinds = [...]struct{ name, prefix, path string }{
	PaymentIntent:   {"payment_intent", "pi_", "payment_intents"},
	Charge:          {"charge", "ch_", "charges"},
	Refund:          {"refund", "re_", "refunds"},
	CheckoutSession: {"checkout.session", "cs_", "checkout/sessions"},
	Invoice:         {"invoice", "in_", "invoices"},
	Transfer:        {"transfer", "tr_", "transfers"},
	Payout:          {"payout", "po_", "payouts"},
}

// Status is what became of an object. Each face and kind has its own word for it.
type Status uint8

// The statuses.
const (
	Paid        Status = iota
	Pending            // still processing
	Authorized         // not captured yet
	Declined           // a PaymentIntent can still be paid
	Canceled           // final
	Unconfirmed        // waits for the application or the customer
)

// Object is one entry of the ledger. The zero value of each field is the common case.
type Object struct {
	// ID is given by the simulator.
	ID string
	// Reference is the order that the object really pays, by which the ledger judges. It shows as the
	// description, and in metadata under MetadataKey, unless Untagged or Tag says otherwise.
	Reference string
	// Untagged hides the reference, and Tag shows in its place.
	Untagged bool
	Tag      string
	// Metadata is shown besides the reference.
	Metadata map[string]string
	// Customer is the id of who pays, such as "cus_1".
	Customer string
	// Key is the idempotency key of the request that made the object. Its creation event shows it.
	Key string
	// MetadataKey overrides the package's MetadataKey.
	MetadataKey string
	// Account is a connected account, or "" for the simulator's own.
	Account  string
	Currency string // default "eur"
	Amount   int64  // in Stripe's minor units
	Refunded int64
	// Of is the id of the payment that a refund gives back.
	Of       string
	Created  time.Time // default now
	Kind     Kind
	Status   Status
	Disputed bool
	// Captured is what a capture took, if that is less than Amount.
	Captured int64
	// Expires is when an authorisation lapses. Default: never.
	Expires time.Time
	// CaptureIsTheEffect marks an authorisation that the ledger does not count until it is captured.
	CaptureIsTheEffect bool
	// Repeats counts the requests to confirm, capture or cancel the object that came after that was done.
	// The simulator refuses them, as Stripe does, but the ledger holds each against whoever sent it.
	Repeats int

	serial int
}

// IsEffect reports whether money moved, or still can.
func (o Object) IsEffect() bool {
	awaitsCapture := o.CaptureIsTheEffect && o.Status == Authorized
	return !o.failed() && o.Status != Unconfirmed && !awaitsCapture
}

func (o Object) failed() bool { return o.Status == Declined || o.Status == Canceled }

// Received is the amount that has moved.
func (o Object) Received() int64 { return only(o.Status == Paid, cmp.Or(o.Captured, o.Amount)) }

// effects is how many times the ledger counts the object.
func (o Object) effects() int { return only(o.IsEffect(), 1) + o.Repeats }

// tag is the reference as the provider shows it.
func (o *Object) tag() string {
	if o.Untagged {
		return ""
	}
	return cmp.Or(o.Tag, o.Reference)
}

// metadata is all that the provider shows under that name.
func (o *Object) metadata() map[string]string {
	shown := map[string]string{}
	maps.Copy(shown, o.Metadata)
	if o.tag() != "" {
		shown[o.MetadataKey] = o.tag()
	}
	return shown
}

// shows reports whether the object is visible under a kind's URLs.
func (o *Object) shows(kind Kind) bool {
	tried := o.Status != Canceled && o.Status != Unconfirmed
	return o.Kind == kind || (kind == Charge && o.Kind == PaymentIntent && tried)
}

func (o *Object) idAs(kind Kind) string { return kinds[kind].prefix + o.ID[3:] }

func compareAge(a, b *Object) int {
	return cmp.Or(cmp.Compare(a.Created.Unix(), b.Created.Unix()), cmp.Compare(a.serial, b.serial))
}

type listingName struct {
	account string
	kind    Kind
}

// A listing holds what one list URL shows. It is sorted when read, so that seeding stays linear.
type listing struct {
	objects  []*Object
	unsorted bool
}

type ledger struct {
	objects     []*Object
	listings    map[listingName]*listing
	byReference map[string][]*Object
	byTag       map[string][]*Object // in lower case, as search ignores case
	accounts    map[string]bool
	// holds lists the authorisations that can still lapse.
	holds []*Object
}

func newLedger() ledger {
	return ledger{
		listings:    map[listingName]*listing{},
		byReference: map[string][]*Object{},
		byTag:       map[string][]*Object{},
		accounts:    map[string]bool{},
	}
}

func (l *ledger) add(o Object) *Object {
	o.serial = len(l.objects)
	o.ID = fmt.Sprintf("%ssim%08d", kinds[o.Kind].prefix, o.serial+1)
	o.Currency = strings.ToLower(cmp.Or(o.Currency, "eur"))
	o.MetadataKey = cmp.Or(o.MetadataKey, MetadataKey)
	l.objects = append(l.objects, &o)
	l.accounts[o.Account] = true
	l.byReference[o.Reference] = append(l.byReference[o.Reference], &o)
	folded := strings.ToLower(o.tag())
	l.byTag[folded] = append(l.byTag[folded], &o)
	if !o.Expires.IsZero() {
		l.holds = append(l.holds, &o)
	}
	l.enlist(&o, o.Kind)
	if o.Kind == PaymentIntent {
		l.enlist(&o, Charge)
	}
	return &o
}

func (l *ledger) enlist(o *Object, kind Kind) {
	name := listingName{o.Account, kind}
	s := l.listings[name]
	if s == nil {
		s = &listing{}
		l.listings[name] = s
	}
	if n := len(s.objects); n > 0 && compareAge(s.objects[n-1], o) > 0 {
		s.unsorted = true
	}
	s.objects = append(s.objects, o)
}

// oldestFirst returns a listing's objects.
func (l *ledger) oldestFirst(account string, kind Kind) []*Object {
	s := l.listings[listingName{account, kind}]
	if s == nil {
		return nil
	}
	if s.unsorted {
		slices.SortFunc(s.objects, compareAge)
		s.unsorted = false
	}
	return s.objects
}

// find returns the object that has this id under any kind, or nil.
func (l *ledger) find(id string) *Object {
	_, digits, _ := strings.Cut(id, "_sim")
	n, err := strconv.Atoi(digits)
	if err != nil || n < 1 || n > len(l.objects) {
		return nil
	}
	o := l.objects[n-1]
	if id != o.ID && (o.Kind != PaymentIntent || id != o.idAs(Charge)) {
		return nil
	}
	return o
}

// Seed adds an object, as if it had been created at its date, and returns its id.
func (s *Simulator) Seed(o Object) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o.Created.IsZero() {
		o.Created = s.options.Clock.Now()
	}
	return s.add(o).ID
}

// SetStatus ends, or reopens, the object with this id. It panics on an id that it never gave.
func (s *Simulator) SetStatus(id string, status Status) {
	s.locked(func() { s.find(id).Status = status })
}

// Dispute marks a payment as disputed.
func (s *Simulator) Dispute(id string) { s.locked(func() { s.find(id).Disputed = true }) }

// Refund gives back part of a payment, as a person would in the dashboard, and returns the refund's id.
func (s *Simulator) Refund(id string, amount int64) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	payment := s.find(id)
	payment.Refunded += amount
	return s.add(Object{
		Kind: Refund, Of: payment.ID, Account: payment.Account,
		Amount: amount, Currency: payment.Currency, Created: s.options.Clock.Now(),
	}).ID
}

// Objects lists all that was made for a reference, however it is tagged, refusals too, in the order of creation.
func (s *Simulator) Objects(reference string) []Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lapse()
	var found []Object
	for _, o := range s.byReference[reference] {
		found = append(found, *o)
	}
	return found
}

// Effects counts the objects with this reference that moved money, or still can, and their Repeats.
func (s *Simulator) Effects(reference string) int {
	count := 0
	for _, o := range s.Objects(reference) {
		count += o.effects()
	}
	return count
}

// Tally is the ledger's judgement. Objects with no Reference are left out.
type Tally struct {
	Effects int
	// Seconds counts the effects beyond the first of each reference. Payments and refunds count apart.
	Seconds int
}

// Tally counts the whole ledger.
func (s *Simulator) Tally() Tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	type effect struct {
		account, reference string
		refund             bool
	}
	var tally Tally
	seen := map[effect]bool{}
	for _, o := range s.objects {
		if o.Reference == "" || o.effects() == 0 {
			continue
		}
		tally.Effects += o.effects()
		seen[effect{o.Account, o.Reference, o.Kind == Refund}] = true
	}
	tally.Seconds = tally.Effects - len(seen)
	return tally
}
