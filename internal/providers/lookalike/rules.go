// Package lookalike decides, for every provider, which objects may be a dossier's effect although they do not
// carry its exact reference.
//
// The rules are in this file, and an Index applies them to many dossiers at once. A provider uses it in four steps:
//
//  1. Want, for each reference that is asked about.
//  2. Add, for each object that it reads and that is not the effect of one of those references.
//  3. Account, once, for the dossiers that have no effect. It asks the application which objects it knows.
//  4. Answer, for each of those dossiers.
//
// A verdict must not depend on what else is selected. So a Query says which objects would have been read had
// its dossier been asked about alone, and only those count.
package lookalike

import (
	"regexp"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

const (
	// Margin is how long before the first try an object with no reference counts, for clocks that are slightly apart.
	Margin = 5 * time.Minute
	// marginAfter is how long after the quiet period it counts. A row may be dated at the start of its try, and a
	// quiet period may have been set to a few seconds.
	marginAfter = time.Minute
)

// Rules says what kind of objects a provider has.
type Rules struct {
	// ByHand is for what staff also make by hand, at any later time: refunds, transfers and payouts.
	ByHand bool
	// InLabels is for a bank's labels, in which a reference may be cut by a blank or glued to other text.
	InLabels bool
}

// Object is something at the provider.
type Object struct {
	dossier.Effect
	// Label is the text in which a reference is looked for, where that is more than Effect.Reference.
	Label string
}

func (o *Object) text() string {
	if o.Label != "" {
		return o.Label
	}
	return o.Reference
}

// Query is one dossier's question. A provider whose dates are coarse or late widens FirstTry and LastTry.
type Query struct {
	providers.Question
	// Listed reports whether a look-up of this dossier alone would have read an object. Nil means all of them.
	Listed func(*dossier.Effect) bool
}

// period is when an object with no reference must have been made. Its end is zero if it has none.
func (r Rules) period(q *Query) dossier.Period {
	period := dossier.Period{From: q.FirstTry.Add(-Margin)}
	if !r.ByHand {
		period.To = q.LastTry.Add(q.QuietPeriod + marginAfter)
	}
	return period
}

// Resemblance says how an object resembles a dossier's effect, or is "". It does not weigh whether the object
// holds money, nor whether an intention accounts for it.
func (r Rules) Resemblance(q *Query, o *Object) dossier.Resemblance {
	if o.Placement == dossier.LeftOut || o.Amount.Differs(q.Amount) || isAnothers(q, &o.Effect) || q.Disowns(o.ID) {
		return ""
	}
	var resemblance dossier.Resemblance
	switch {
	case o.Reference == q.Reference && o.Placement == dossier.Unmarked:
		resemblance = dossier.NoMark
	case r.Near(q.Reference, o.text()):
		resemblance = dossier.NearReference
	case isBlank(o.Reference) && madeWithin(o, r.period(q)):
		resemblance = dossier.NoReference
	}
	if resemblance == "" || (q.Listed != nil && !q.Listed(&o.Effect)) {
		return ""
	}
	return resemblance
}

// madeWithin gives an object with no date the benefit of the doubt.
func madeWithin(o *Object, period dossier.Period) bool {
	if o.CreatedAt.IsZero() {
		return true
	}
	return o.CreatedAt.Unix() >= period.From.Unix() && (period.To.IsZero() || !o.CreatedAt.After(period.To))
}

// isAnothers reports whether the object belongs to another customer, or gives back another payment.
func isAnothers(q *Query, o *dossier.Effect) bool {
	return Differ(q.Customer, o.Customer) || Differ(q.Parent, o.Parent) || Differ(q.Parent, o.ParentAlias)
}

// Differ reports whether two ids surely name different things: they are Comparable, and not equal.
func Differ(ours, theirs string) bool { return ours != theirs && Comparable(ours, theirs) }

// ulid is the shape of the ids that some shops make for themselves, and prefix as Stripe does: "cus_01H…".
var ulid = regexp.MustCompile(`^[0-7][0-9A-HJKMNP-TV-Z]{25}$`)

// Comparable reports whether the application's value is in the provider's own form: both have the same prefix,
// such as "cus_". Any other value may be the application's own number, which says nothing about the object.
func Comparable(ours, theirs string) bool {
	prefix, rest, _ := strings.Cut(ours, "_")
	theirPrefix, theirRest, _ := strings.Cut(theirs, "_")
	if prefix == "" || prefix != theirPrefix || rest == "" || theirRest == "" {
		return false
	}
	return !ulid.MatchString(rest) && strings.TrimSpace(ours) == ours
}
