package dossier

import (
	"slices"
	"time"
)

// siblingSlack allows for dates in whole seconds, and for clocks slightly apart.
const siblingSlack = 5 * time.Second

// Sibling is a key that uses a dossier's reference, so that an object with that reference may be its effect.
type Sibling struct {
	ID
	State State
	// ExternalID is the id that its row stores, or else the one that a person gave it.
	ExternalID string
	Amount     Money
	// Tries is the period in which its effect can have been made, the quiet period included.
	Tries Period
}

// Siblings lists the keys that use one reference. Their dossiers share it, so it may list the dossier itself.
// It is never changed once it is shared.
type Siblings struct {
	Keys []Sibling
	// Many means that the flow expects several effects under one reference, as with instalments.
	Many bool
}

// OtherKeys yields the dossier's siblings.
func (d *Dossier) OtherKeys(yield func(Sibling) bool) {
	if d.Siblings == nil {
		return
	}
	for _, sibling := range d.Siblings.Keys {
		if sibling.ID != d.ID && !yield(sibling) {
			return
		}
	}
}

// OneOfMany reports whether the dossier shares its reference in a flow that expects that.
func (d *Dossier) OneOfMany() bool { return d.Siblings != nil && d.Siblings.Many }

// GaveUp reports whether the application or a person has ended this key, which frees its reference for another.
func (d *Dossier) GaveUp() bool { return d.State() == FailedFinal || d.Past().Closing() != nil }

// Stores reports whether the dossier's row holds this effect's id.
func (d *Dossier) Stores(e Effect) bool { return e.ID != "" && e.ID == d.ExternalID() }

// OthersIDs lists the objects that siblings store, where that makes them theirs alone. For a key that still wants the
// one effect of its reference it lists none: there, a sibling's object may be the very payment that it asks for.
func (d *Dossier) OthersIDs() []string {
	if !d.OneOfMany() && !d.GaveUp() {
		return nil
	}
	var ids []string
	for sibling := range d.OtherKeys {
		if sibling.ExternalID != "" && sibling.ExternalID != d.ExternalID() {
			ids = append(ids, sibling.ExternalID)
		}
	}
	return ids
}

// OwnEffects is the provider's answer, less the objects that are known to be a sibling's. It is only for reading.
func (d *Dossier) OwnEffects() []Effect {
	if d.Siblings == nil {
		return d.Answer.Effects
	}
	others := map[string]bool{}
	for _, id := range d.OthersIDs() {
		others[id] = true
	}
	own := slices.DeleteFunc(slices.Clone(d.Answer.Effects), func(e Effect) bool { return others[e.ID] })
	if !d.GaveUp() {
		return own
	}
	for sibling := range d.OtherKeys {
		if sibling.ExternalID != "" || sibling.Tries.From.Before(d.FirstTry) {
			continue
		}
		if i := sibling.effectAmong(own); i >= 0 && !d.Stores(own[i]) {
			own = slices.Delete(own, i, i+1)
		}
	}
	return own
}

// effectAmong finds the effect of a sibling that has succeeded: the one that it stores, or else the only one that
// was made during its tries. It returns -1 if there is none.
func (s Sibling) effectAmong(effects []Effect) int {
	if s.State != Succeeded {
		return -1
	}
	if s.ExternalID != "" {
		return slices.IndexFunc(effects, func(e Effect) bool { return e.ID == s.ExternalID })
	}
	found := -1
	for i, e := range effects {
		if !e.HoldsMoney() || !s.Tries.nearlyHolds(e.CreatedAt) {
			continue
		}
		if found >= 0 {
			return -1
		}
		found = i
	}
	return found
}

// Accounts reports whether the sibling has succeeded, with this effect.
func (s Sibling) Accounts(effect Effect) bool { return s.effectAmong([]Effect{effect}) == 0 }

// MadeByReplay finds a sibling whose row appeared while reprise was sending this dossier. Some applications make a
// new key and a new row for each request.
func (d *Dossier) MadeByReplay() (Sibling, bool) {
	for sibling := range d.OtherKeys {
		during := func(send Period) bool { return send.nearlyHolds(sibling.Tries.From) }
		if sibling.Tries.From.After(d.FirstTry) && slices.ContainsFunc(d.Past().Sends, during) {
			return sibling, true
		}
	}
	return Sibling{}, false
}

// nearlyHolds reports whether t is in the period, give or take siblingSlack. A period with no end is still running.
func (p Period) nearlyHolds(t time.Time) bool {
	return !t.Before(p.From.Add(-siblingSlack)) && (p.To.IsZero() || !t.After(p.To.Add(siblingSlack)))
}
