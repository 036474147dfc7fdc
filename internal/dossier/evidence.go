package dossier

import "time"

// Evidence is what the provider shows of an effect.
type Evidence string

// An Effect usually has one of the first four. The others are what classify concludes of a dossier, and how an
// adapter marks an object that shows no such action, that proves nothing, or that it could not read.
const (
	Produced     Evidence = "produced"
	Pending      Evidence = "pending"
	Refused      Evidence = "refused"
	Reversed     Evidence = "reversed"
	Absent       Evidence = "absent"
	Inconclusive Evidence = "inconclusive"
	Unreachable  Evidence = "unreachable"
)

// Effect is one object at the provider.
type Effect struct {
	ID       string   `json:"id"`
	Evidence Evidence `json:"evidence"`
	Status   string   `json:"status"` // the provider's own word
	// Reference is the one that the object carries. It differs from the dossier's only for an
	// object that was found by its stored external id.
	Reference string    `json:"reference,omitempty"`
	Amount    Money     `json:"amount,omitzero"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	// ExpiresAt is when an authorisation lapses, unless it is captured.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Remark is a sentence that the adapter adds to the verdict on a pending or refused object.
	Remark string `json:"remark,omitempty"`
	// Final marks a refusal that can no longer turn into a success.
	Final bool `json:"final,omitempty"`
	// Unfunded marks a pending object that holds no money, and waits for the customer or the application.
	Unfunded bool `json:"unfunded,omitempty"`
	// Customer is the provider's id of who pays.
	Customer string `json:"customer,omitempty"`
	// Parent is the provider's id of the payment that a refund gives back. ParentAlias is a second id of that
	// payment: Stripe names both the PaymentIntent and its charge.
	Parent      string `json:"parent,omitempty"`
	ParentAlias string `json:"parent_alias,omitempty"`
	// ByKey marks an object that the provider says was made with the dossier's idempotency key.
	// It is the dossier's effect, whatever reference it carries.
	ByKey bool `json:"by_key,omitempty"`
	// Joint is set on an object that names other references too, as a bank's label can.
	Joint *Joint `json:"joint,omitempty"`
	// Placement is what the provider's "only" and "except" make of the object.
	Placement Placement `json:"-"`
}

// Joint is the rest of what one object pays for.
type Joint struct {
	References []string `json:"references"`
	// Due is what their intentions add up to. It is not known if the amount of one is not.
	Due Money `json:"due,omitzero"`
}

// HoldsMoney reports whether the object took or holds money. One that was not understood may.
func (e Effect) HoldsMoney() bool { return e.Evidence != Refused && !e.Unfunded }

// WentThrough reports whether the effect was produced, even if it has been reversed since.
func (e Effect) WentThrough() bool { return e.Evidence == Produced || e.Evidence == Reversed }

// Period is a span of time, both ends included.
type Period struct {
	From time.Time `json:"From"`
	To   time.Time `json:"To"`
}

// Including returns the period, widened as needed to hold t. The zero time is no date, and changes nothing.
func (p Period) Including(t time.Time) Period {
	if t.IsZero() {
		return p
	}
	if p.From.IsZero() || t.Before(p.From) {
		p.From = t
	}
	if t.After(p.To) {
		p.To = t
	}
	return p
}

// Coverage is how much a look-up can be trusted. Answers may share one.
type Coverage struct {
	// At is the start of the oldest request that the answer rests on, leaving aside what can no longer change.
	At time.Time `json:"At"`
	// Period was covered completely: an effect created in it would be in the answer.
	// For a provider that lags, it ends before At. It is zero when absence cannot be proven.
	Period Period `json:"Period"`
	// Fixed means that asking again later does not extend Period, as with an exported statement.
	Fixed bool `json:"Fixed"`
	// Gap says why absence cannot be proven, when it cannot.
	Gap string `json:"Gap"`
	// Suspect says that the gap is something that the provider shows, such as another payment of the order.
	// A key that the provider would recognise is no protection against that.
	Suspect bool `json:"Suspect,omitempty"`
	// Failure says why the look-up failed or was not understood.
	Failure string `json:"Failure"`
}

// Answer is a provider's reply about one dossier. The zero Answer is silence, read as unreachable.
// "serve" stores answers as JSON, so the tags here, in Coverage and in Period must not change.
type Answer struct {
	Effects  []Effect  `json:"Effects"`
	Coverage *Coverage `json:"Coverage"`
	// UnknownID means that the provider does not know the stored external id.
	UnknownID bool `json:"UnknownID"`
	// LookAlikes lists, oldest first, objects that may be the dossier's effect although nothing proves it.
	// MoreLookAlikes says that there are more than MaxLookAlikes.
	LookAlikes     []LookAlike `json:"LookAlikes,omitempty"`
	MoreLookAlikes bool        `json:"MoreLookAlikes,omitempty"`
	// Awaiting is the object that still waits for the flow's confirmation, capture or cancellation.
	// It is no effect: it is what shows that the effect is absent.
	Awaiting *Effect `json:"Awaiting,omitempty"`
}

// Failed reports whether the provider was asked, and gave no answer that was understood.
func (a Answer) Failed() bool { return a.Coverage != nil && a.Coverage.Failure != "" }

// Reached reports whether the provider gave an answer that was understood.
func (a Answer) Reached() bool { return a.Coverage != nil && a.Coverage.Failure == "" }

// Deadline is when the authorisation that the dossier has yet to capture lapses. It is zero if there is none.
func (a Answer) Deadline() time.Time {
	if a.Awaiting == nil {
		return time.Time{}
	}
	return a.Awaiting.ExpiresAt
}
