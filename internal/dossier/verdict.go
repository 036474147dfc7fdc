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
