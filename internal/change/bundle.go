package change

import (
	"cmp"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// A message of several items is in the dossier of each. The attempts that send or close it are a bundle: they are
// made in one transaction, all or none, and the message is sent or removed once.

// takeBundles parts the attempts that send or close a shared message, by bundle, from the others.
func takeBundles(attempts wave) (bundles []wave, others wave) {
	places := map[dossier.ID]int{}
	for _, a := range attempts {
		a.bundle = nil
		cases := a.now.Bundle()
		if cases == nil || !a.movesMessages() {
			others = append(others, a)
			continue
		}
		name := slices.MinFunc(cases, func(x, y *preview.Case) int { return x.Compare(y.ID) }).ID
		place, known := places[name]
		if !known {
			place = len(bundles)
			places[name] = place
			bundles = append(bundles, nil)
		}
		bundles[place] = append(bundles[place], a)
	}
	for _, bundle := range bundles {
		slices.SortFunc(bundle, carrierLast)
		for _, a := range bundle {
			a.bundle = bundle
		}
	}
	return bundles, others
}

func (a *attempt) movesMessages() bool { return a.isSend() || a.Intent.Close }

func (a *attempt) restoresSharedMessage() bool {
	return slices.ContainsFunc(a.Intent.Restore, func(message audit.Kept) bool { return message.Items > 1 })
}

// carrierLast orders a bundle. Its last attempt carries the message, and lends its key to a request or a command.
// That should be a key whose effect is still to be made.
func carrierLast(a, b *attempt) int {
	rank := func(a *attempt) int {
		if resumes(a.Intent.Before.Code) {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), a.Compare(b.ID))
}

func (w wave) has(id dossier.ID) bool {
	return slices.ContainsFunc(w, func(a *attempt) bool { return a.ID == id })
}

// whyNotWhole says why a bundle's message cannot be sent or closed by these attempts, or returns "".
func whyNotWhole(bundle wave) string {
	first := bundle[0]
	for _, a := range bundle {
		if a.isSend() != first.isSend() || (a.isSend() && a.Intent.Sent.Row() != first.Intent.Sent.Row()) {
			return "the items of its message are not all given the same change"
		}
	}
	for _, item := range first.now.Bundle() {
		carries := "its message also carries " + item.Name()
		switch {
		case bundle.has(item.ID):
		case first.isSend():
			return carries + ", which is not sent with it"
		case item.Alone().Class != dossier.Converged:
			return carries + ", which is " + string(item.Alone().Code) + "; close them together, each named with --key"
		case item.OwesFinish():
			return carries + `, whose "finish" has not ended`
		}
	}
	return ""
}

// endIfNotWhole ends the attempts of a bundle that lacks an item, and reports whether it did.
func endIfNotWhole(bundle wave) bool {
	why := whyNotWhole(bundle)
	if why == "" {
		return false
	}
	for _, a := range bundle {
		if a.Intent.Action == audit.Decide {
			a.end(dossier.OutcomeFailed, "refused: "+why)
		} else {
			a.end(dossier.OutcomeSkipped, why)
		}
	}
	return true
}

// allOrNone performs a bundle. conclude is called once for each attempt, after each has learnt what became of the send.
func allOrNone(bundle wave, perform func(wave) error, conclude func(*attempt, error)) {
	err := perform(bundle)
	carrier := bundle[len(bundle)-1]
	for _, a := range bundle {
		a.delivery = carrier.delivery
		a.reply = carrier.reply
	}
	for _, a := range bundle {
		conclude(a, err)
	}
}

// carries reports whether the attempt is the one that sends its message.
func (a *attempt) carries() bool { return a.bundle == nil || a == a.bundle[len(a.bundle)-1] }

// otherItemsNeedMessage reports whether a sent or finished attempt must leave its message to another item.
// recorded are the attempts that are being recorded with it.
func (a *attempt) otherItemsNeedMessage(recorded wave) bool {
	for _, item := range a.now.Bundle() {
		alone := item.Alone()
		switch {
		case recorded.has(item.ID):
		case a.finished && resumes(alone.Code):
			// The handler that has just ended well has done this item's work too.
		case alone.Class != dossier.Converged || item.OwesFinish():
			return true
		}
	}
	return false
}

// SameBundle reports whether two cases of one look share failed messages.
func SameBundle(a, b *preview.Case) bool {
	return a.Bundle() != nil && b.Bundle() != nil && a.Bundle()[0] == b.Bundle()[0]
}
