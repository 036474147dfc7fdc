package dossier

import "time"

// Evidence is what the provider shows of an effect.
type Evidence string

// An Effect has one of the first four; only classify concludes the others.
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
	// Final marks a refusal that can no longer turn into a success.
	Final bool `json:"final,omitempty"`
}

// Period is a span of time, both ends included.
type Period struct{ From, To time.Time }

// Coverage is how much a look-up can be trusted. Answers may share one.
type Coverage struct {
	// At is when the look-up started.
	At time.Time
	// Period was covered completely: an effect created in it would be in the answer.
	// For a provider that lags, it ends before At. It is zero when absence cannot be proven.
	Period Period
	// Fixed means that asking again later does not extend Period, as with an exported statement.
	Fixed bool
	// Gap says why absence cannot be proven, when it cannot.
	Gap string
	// Failure says why the look-up failed or was not understood.
	Failure string
}

// Answer is a provider's reply about one dossier. The zero Answer is silence, read as unreachable.
type Answer struct {
	Effects  []Effect
	Coverage *Coverage
	// UnknownID means that the provider does not know the stored external id.
	UnknownID bool
}

// Reached reports whether the provider gave an answer that was understood.
func (a Answer) Reached() bool { return a.Coverage != nil && a.Coverage.Failure == "" }
