package dossier

import "slices"

// Decisions add up. One is in force from when it is recorded until a person withdraws it. While in force, it stands
// as long as the facts that it rests on hold, and has lapsed otherwise. This file says when a decision stands.

// Latest is the last decision that is in force, whether or not it stands, or nil.
func (h *History) Latest() *Decision {
	return h.last(func(*Decision) bool { return true })
}

// Last is the last decision in force with this ruling, whether or not it stands, or nil.
func (h *History) Last(ruling Ruling) *Decision {
	return h.last(func(decision *Decision) bool { return decision.Ruling == ruling })
}

// Closing is the last decision in force that closed the dossier, whether or not it stands, or nil.
func (h *History) Closing() *Decision {
	return h.last(func(decision *Decision) bool { return decision.Ruling.Closes() })
}

func (h *History) last(matches func(*Decision) bool) *Decision {
	for _, decision := range slices.Backward(h.Decisions) {
		if matches(decision) {
			return decision
		}
	}
	return nil
}

// Said is the decision with this ruling that stands, or nil.
func (d *Dossier) Said(ruling Ruling) *Decision {
	if decision := d.Past().Last(ruling); d.Stands(decision) {
		return decision
	}
	return nil
}

// Standing is the decision that says most about the dossier: the one that closes it, or else the last that stands.
// It is nil when none stands.
func (d *Dossier) Standing() *Decision {
	if closing := d.Past().Closing(); d.Stands(closing) {
		return closing
	}
	return d.Past().last(func(decision *Decision) bool { return !decision.Ruling.Closes() && d.Stands(decision) })
}

// Ruling is the ruling of the Standing decision, or "".
func (d *Dossier) Ruling() Ruling {
	if decision := d.Standing(); decision != nil {
		return decision.Ruling
	}
	return ""
}

// Stands reports whether the facts that a decision rests on still hold. It is false of nil.
// A provider that has not answered changes no fact: what may be done meanwhile is for classification to say.
func (d *Dossier) Stands(decision *Decision) bool {
	switch {
	case decision == nil:
		return false
	case decision.Ruling == RulingNotOurs:
		return true // whose an object is does not change
	case decision.Ruling.Closes():
		return d.rowsStayClosed(decision) && d.showsNothingNew(decision)
	}
	now := d.Facts()
	if d.Answer.Reached() && decision.Facts.Provider != now.Provider {
		return false
	}
	if decision.Vouches() {
		// It is about an object that the provider shows, so it outlives the recording of that object in the rows.
		return decision.Params.Reference == d.Reference && decision.Params.Amount == d.Amount
	}
	if decision.Ruling == RulingAbsent && !d.stillAbsent(decision) {
		return false
	}
	return decision.Facts.Local == now.Local
}

// stillAbsent is false once there is a try or a look-alike that the person cannot have checked.
func (d *Dossier) stillAbsent(absent *Decision) bool {
	unchecked := func(l LookAlike) bool { return !slices.Contains(absent.Objects, l.ID) }
	if absent.TriedSince || slices.ContainsFunc(d.Answer.LookAlikes, unchecked) {
		return false
	}
	// An undated try that is still running has a doubt of its own, which no decision lifts.
	running := d.State() == InProgress && !d.Intention.HasUpdatedAt
	return running || !d.Past().ShowsNewTry(d.State())
}

// rowsStayClosed is true while the rows are as a closing decision left them, and also once they have been tidied up.
func (d *Dossier) rowsStayClosed(closing *Decision) bool {
	ended := d.Intention == nil || d.State() == FailedFinal ||
		(d.State() == Succeeded && closing.Ruling == RulingCompensated)
	if ended && len(d.Failed) == 0 {
		return true
	}
	triedAgain := closing.TriedSince || d.Past().ShowsNewTry(d.State())
	return !triedAgain && closing.Facts.Local == d.Facts().Local
}

// showsNothingNew reports whether each of the dossier's own objects that holds money is as a closing decision saw it.
func (d *Dossier) showsNothingNew(closing *Decision) bool {
	if !d.Answer.Reached() || closing.Facts.Provider == d.Facts().Provider {
		return true
	}
	for _, now := range d.OwnEffects() {
		same := func(then Effect) bool {
			return then.ID == now.ID && then.Evidence == now.Evidence && then.Amount == now.Amount && then.HoldsMoney()
		}
		if now.HoldsMoney() && !slices.ContainsFunc(closing.Effects, same) {
			return false
		}
	}
	return true
}

// ShowsNewTry reports whether a row's state can only come from a try made since the journal last saw the row.
// Without updated_at, nothing else shows such a try.
func (h *History) ShowsNewTry(state State) bool {
	return h.LastState != "" && state != h.LastState && (state == InProgress || state == Unknown)
}

// Vouches reports whether the decision is a "produced" that names an object which the provider showed, and that may
// therefore overrule a doubt about that object.
func (decision *Decision) Vouches() bool {
	named := func(e Effect) bool { return e.ID == decision.ExternalID }
	return decision.Ruling == RulingProduced && decision.Version >= 2 && slices.ContainsFunc(decision.Effects, named)
}

// Unnamed stands for the id of an effect that has none, as in a statement with no such column.
const Unnamed = "unnamed"

// LostEffects lists the effects that the journal has seen or been told of, and that the provider's answer lacks.
func (d *Dossier) LostEffects() []string {
	var lost []string
	for _, id := range d.Past().SeenIDs {
		shown := slices.ContainsFunc(d.Answer.Effects, func(e Effect) bool { return e.ID == id })
		if !shown && !slices.Contains(d.Past().Disowned, id) && !slices.Contains(d.OthersIDs(), id) {
			lost = append(lost, id)
		}
	}
	if d.Past().SawUnnamed && len(d.Answer.Effects) == 0 && !slices.Contains(d.Past().Disowned, Unnamed) {
		lost = append(lost, Unnamed)
	}
	return lost
}

// ClaimedID is the effect that the dossier's row stores, or else the one that a person has given it, or "".
func (d *Dossier) ClaimedID() string {
	if produced := d.Past().Last(RulingProduced); produced != nil && d.ExternalID() == "" {
		return produced.ExternalID
	}
	return d.ExternalID()
}
