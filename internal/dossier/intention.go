package dossier

import "time"

// State is the state of an intention.
type State string

// The states of an intention.
const (
	InProgress      State = "in_progress"
	Succeeded       State = "succeeded"
	FailedRetryable State = "failed_retryable"
	FailedFinal     State = "failed_final"
	Unknown         State = "unknown"
)

// States lists every state.
var States = []State{InProgress, Succeeded, FailedRetryable, FailedFinal, Unknown}

// Final reports whether the application is done with an intention in this state.
func (s State) Final() bool { return s == Succeeded || s == FailedFinal }

// Intention is the application's idempotency record.
type Intention struct {
	Scope, Key, Match string
	Params
	State       State  // "" when Stored is not mapped
	Stored      string // the state as the application spells it
	ExternalID  string
	Error       string
	Traceparent string
	// CreatedAt is the earliest reading of the creation date, and TouchedAt the latest reading
	// of the creation and update dates: an hour that occurs twice has two.
	CreatedAt, TouchedAt time.Time
	// TouchedSpan is how long before TouchedAt the earliest reading of the update date is. It is mostly 0.
	TouchedSpan    time.Duration
	HasUpdatedAt   bool
	Abandoned      bool // it meets the flow's "abandoned"
	HasCommand     bool
	ExternalIDNull bool   // NULL rather than empty, which a rollback must restore
	Invalid        string // which value is missing or senseless
}
