package join

import (
	"cmp"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// futureSlack allows for clocks that are a little apart. A wrong time zone is at least 15 minutes.
const futureSlack = 5 * time.Minute

// Rules is what Complete needs to know about a flow.
type Rules struct {
	// Local means that the flow has no provider.
	Local bool
	// MapsReference means that the provider knows the flow's effects by another name than their key.
	MapsReference bool
	// Lookback is how long before its first known date a message with no intention may have been tried.
	Lookback time.Duration
}

// Complete derives the expected effect and the period of the tries from a dossier's rows and history.
func Complete(d *dossier.Dossier, rules Rules, now time.Time) {
	slices.SortFunc(d.Failed, oldestFirst)
	slices.SortFunc(d.Live, oldestFirst)
	d.Params = Expected(d)
	d.Reference = cmp.Or(d.Reference, keyAsSent(d))
	d.FirstTry, d.LastTry = tries(d, rules.Lookback)
	if d.Intention != nil {
		d.Invalid = cmp.Or(d.Invalid, d.Intention.Invalid)
	}
	d.Invalid = cmp.Or(d.Invalid, whyInvalid(d, rules, now))
	if !dossier.Storable(d.Reference) {
		d.Reference = dossier.CleanError(d.Reference)
	}
	d.NoReference = rules.MapsReference && d.Reference == keyAsSent(d) && !givesReference(d)
}

// keyAsSent is the key as the application gave it to the provider, which stands in for a missing reference.
func keyAsSent(d *dossier.Dossier) string {
	for _, m := range d.Failed {
		if m.KeyAsSpelt != "" {
			return m.KeyAsSpelt
		}
	}
	return d.Key
}

func oldestFirst(a, b *dossier.Message) int {
	// Ids are often numbers, of which the shorter is the older.
	return cmp.Or(a.FailedAt.Compare(b.FailedAt), cmp.Compare(a.Queue, b.Queue),
		len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID))
}

// Expected is the intention's values, completed from the messages, or else as the journal last saw them.
func Expected(d *dossier.Dossier) dossier.Params {
	var params dossier.Params
	if d.Intention != nil {
		params = d.Intention.Params
	}
	for _, m := range d.Failed {
		params = params.Or(m.Params)
	}
	for _, m := range d.Live {
		params = params.Or(m.Params)
	}
	if d.History != nil && len(d.Failed) == 0 {
		params = params.Or(d.History.Params)
	}
	return params
}

func givesReference(d *dossier.Dossier) bool {
	if d.Intention != nil && d.Intention.Reference != "" {
		return true
	}
	hasOne := func(m *dossier.Message) bool { return m.Reference != "" }
	return slices.ContainsFunc(d.Failed, hasOne) || slices.ContainsFunc(d.Live, hasOne)
}

// tries bounds the period in which an effect could have been asked for.
func tries(d *dossier.Dossier, lookback time.Duration) (first, last time.Time) {
	past := d.Past()
	var known dossier.Period
	for _, m := range d.Failed {
		// One that failed before its row was created shows that there were earlier tries.
		known = known.Including(m.FailedAt)
	}
	known = known.Including(past.LastSend)
	known = known.Including(d.SharedRow.Tries.From).Including(d.SharedRow.Tries.To)
	if in := d.Intention; in != nil {
		known = known.Including(in.CreatedAt).Including(in.TouchedAt)
		return known.From, known.To
	}
	known = known.Including(past.LastTry)
	if !known.From.IsZero() {
		first = known.From.Add(-lookback)
	}
	// A replay renews the message's dates; the earlier tries stay in view.
	if !past.FirstTry.IsZero() && past.FirstTry.Before(first) {
		first = past.FirstTry
	}
	return first, known.To
}

// whyInvalid says which derived value cannot be right, or returns "".
func whyInvalid(d *dossier.Dossier, rules Rules, now time.Time) string {
	const noDate = "it has no date, or one before the year 2000"
	switch {
	case d.LastTry.After(now.Add(futureSlack)):
		return "its last try is dated " + d.LastTry.Format(time.RFC3339) + `, in the future; check "timezone"`
	case d.Intention != nil && d.FirstTry.Year() < 2000:
		return noDate
	case len(d.Failed) > 0 && d.LastTry.Year() < 2000:
		return noDate
	case d.LastTry.IsZero() && len(d.Live) == 0 && !d.IsOrphan():
		return "no intention or message has this key yet"
	case !dossier.Storable(d.Reference):
		return "its reference is binary or too long"
	case d.Amount.Minor < 0 && !rules.Local:
		return "its amount is negative"
	}
	return ""
}
