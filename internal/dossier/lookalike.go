package dossier

import "slices"

// LookAlike is an object at the provider that took or holds money, that no intention accounts for, and that may
// be a dossier's effect. While there is one, the effect is not proven absent.
type LookAlike struct {
	// Effect is shared between the dossiers that the object resembles, and never changed.
	*Effect
	Resemblance Resemblance `json:"resemblance"`
}

// MaxLookAlikes bounds the look-alikes that one answer names.
const MaxLookAlikes = 25

// Without takes the objects with these ids out of an answer's effects and look-alikes.
func (a Answer) Without(ids []string) Answer {
	if len(ids) == 0 {
		return a
	}
	a.Effects = slices.DeleteFunc(slices.Clone(a.Effects), func(e Effect) bool { return slices.Contains(ids, e.ID) })
	a.LookAlikes = slices.DeleteFunc(slices.Clone(a.LookAlikes), func(o LookAlike) bool { return slices.Contains(ids, o.ID) })
	// Those that did not fit in the answer are still there, and nothing is known of them.
	if a.MoreLookAlikes && len(a.LookAlikes) == 0 && a.Reached() {
		a.Coverage = &Coverage{At: a.Coverage.At, Failure: "it has further look-alikes, which a new look-up will show"}
	}
	return a
}

// Resemblance says why an object is a look-alike.
type Resemblance string

// The kinds of look-alike.
const (
	// NearReference is an object whose reference is nearly the dossier's.
	NearReference Resemblance = "near-reference"
	// NoReference is an object that carries no reference, and was made around the dossier's tries.
	NoReference Resemblance = "no-reference"
	// NoMark is an object that has the exact reference, but lacks a value that the provider's "only" asks for.
	NoMark Resemblance = "no-mark"
	// SameParent is a refund of the dossier's payment, made since its first try, that no intention accounts for.
	SameParent Resemblance = "same-parent"
	// InBatch is a statement's row that may book several effects at once.
	InBatch Resemblance = "batch"
)

// Placement is what a provider's "only" and "except" make of an object.
type Placement uint8

// The placements.
const (
	// Kept can be an effect.
	Kept Placement = iota
	// Unmarked lacks a value that "only" asks for. Unless it is named by its id, it is at most a look-alike.
	Unmarked
	// LeftOut is someone else's. It is never an effect, and never a look-alike.
	LeftOut
)
