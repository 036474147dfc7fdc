package dossier

import "time"

// Class says who has to act on a dossier.
type Class string

// The classes.
const (
	Converged   Class = "converged"
	Replayable  Class = "replayable"
	ToFix       Class = "to-fix"
	ToArbitrate Class = "to-arbitrate"
)

// Classes lists every class, in the order in which reports show them.
var Classes = []Class{Converged, Replayable, ToFix, ToArbitrate}

// Code says why a dossier has its class.
type Code string

// Verdict is the result of classifying a dossier.
type Verdict struct {
	Class    Class
	Code     Code
	Evidence Evidence // "" in a local flow
	Why      string   // one sentence
	// RetryAt is set while time alone may settle the verdict.
	RetryAt time.Time
}

// Waiting reports whether time alone may settle the verdict.
func (v Verdict) Waiting() bool { return !v.RetryAt.IsZero() }

// The codes. The table in package classify gives their order.
const (
	ClosedByDecision    Code = "closed-by-decision"
	Undecodable         Code = "undecodable"
	InvalidRecord       Code = "invalid-record"
	InFlight            Code = "in-flight"
	ParameterCollision  Code = "parameter-collision"
	ProviderUnreachable Code = "provider-unreachable"
	DuplicateEffect     Code = "duplicate-effect"
	SharedReference     Code = "shared-reference"
	AmountMismatch      Code = "amount-mismatch"
	EffectReversed      Code = "effect-reversed"
	StateConflict       Code = "state-conflict"
	RowLeftOut          Code = "left-out"
	OrphanEffect        Code = "orphan-effect"
	DecisionLapsed      Code = "decision-lapsed"
	PartlyHandled       Code = "partly-handled"
	EffectConfirmed     Code = "effect-confirmed"
	ProviderPending     Code = "provider-pending"
	AlreadySucceeded    Code = "already-succeeded"
	Superseded          Code = "superseded"
	TooRecent           Code = "too-recent"
	LookAlikeFound      Code = "look-alike"
	IndeterminateError  Code = "indeterminate-error"
	ProviderRefused     Code = "provider-refused"
	FinalError          Code = "final-error"
	Unverifiable        Code = "unverifiable"
	Blocked             Code = "blocked"
	ReplayExhausted     Code = "replay-exhausted"
	NoCommand           Code = "no-command"
	CannotRequeue       Code = "cannot-requeue"
	KeyProtected        Code = "key-protected"
	EffectAbsent        Code = "effect-absent"
	WorkLeft            Code = "work-left"
	FormerFlow          Code = "former-flow"
	FinishFailed        Code = "finish-failed"
	ResumeDecided       Code = "resume-decided"
)
