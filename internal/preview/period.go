package preview

import (
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// This file decides which tries a provider is asked about.

// firstShown is the earliest date that the records of a dossier with no intention show. Its first try is then only
// a guess, lookback before that. It is zero for a dossier whose first try is known.
func firstShown(d *dossier.Dossier, lookback time.Duration) time.Time {
	if d.Intention != nil || d.FirstTry.IsZero() {
		return time.Time{}
	}
	shown := d.FirstTry.Add(lookback)
	// The journal remembers the first try of an intention that has since been purged.
	if remembered := d.Past().FirstTry; remembered.After(d.FirstTry) && remembered.Before(shown) {
		return remembered
	}
	return shown
}

// triesThatMayHavePaid is when an intention could have paid its order without that being known. It is zero for one
// that has stored the id of its success, and for a dossier that has no intention or no sound dates.
func triesThatMayHavePaid(d *dossier.Dossier) dossier.Period {
	in := d.Intention
	if in == nil || in.CreatedAt.Year() < 2000 || (in.State == dossier.Succeeded && in.ExternalID != "") {
		return dossier.Period{}
	}
	return dossier.Period{}.Including(in.CreatedAt).Including(in.TouchedAt).Including(d.Past().LastSend)
}

// includeTries widens a dossier's OtherTries.
func includeTries(d *dossier.Dossier, tries dossier.Period) {
	d.OtherTries = d.OtherTries.Including(tries.From).Including(tries.To)
}

// spanOtherTries gives each case, of one flow, the tries of all the intentions that have its reference.
// An earlier key that the application gave up on may have paid the order all the same.
func spanOtherTries(cases []*Case) {
	first := make(map[effectName]*Case, len(cases))
	shared := map[effectName]dossier.Period{}
	for _, c := range cases {
		name := effectName{c.Account, c.Reference}
		if first[name] == nil {
			first[name] = c
			continue
		}
		for _, user := range []*Case{first[name], c} {
			tries := triesThatMayHavePaid(&user.Dossier)
			shared[name] = shared[name].Including(tries.From).Including(tries.To)
		}
	}
	if len(shared) == 0 {
		return
	}
	for _, c := range cases {
		includeTries(&c.Dossier, shared[effectName{c.Account, c.Reference}])
	}
}

// setPeriod tells a question about the dossier's tries, and about those of the other keys of its reference.
func setPeriod(q *providers.Question, d *dossier.Dossier) {
	tries := d.OtherTries.Including(d.FirstTry).Including(d.LastTry)
	q.FirstTry = tries.From
	q.LastTry = tries.To
	if !d.FirstShown.IsZero() {
		q.FirstShown = d.OtherTries.Including(d.FirstShown).From
	}
}
