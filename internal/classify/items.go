package classify

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
)

// Item is one of the dossiers that share a failed message, with the verdict that it has by itself.
type Item struct {
	*dossier.Dossier
	Alone dossier.Verdict
}

func (i Item) converged() bool { return i.Alone.Class == dossier.Converged }

func (i Item) replayable() bool { return i.Alone.Class == dossier.Replayable }

// done reports whether the item's effect exists, and nothing about it needs a person.
func (i Item) done() bool {
	codes := []dossier.Code{dossier.EffectConfirmed, dossier.AlreadySucceeded, dossier.PartlyHandled}
	return slices.Contains(codes, i.Alone.Code)
}

func (i Item) String() string { return fmt.Sprintf("%s, which is %s", i.Name(), i.Alone.Code) }

// Together gives the verdicts of all the items that failed messages tie to each other. A message goes to the
// workers whole, and is removed whole: so it is sent only if every item is replayable, and closed only if every
// item is converged.
func Together(items []Item, p *Policy) []dossier.Verdict {
	verdicts := make([]dossier.Verdict, len(items))
	for i, item := range items {
		verdicts[i] = item.Alone
	}
	obstacle := WhyNotResumable(items, p)
	switch {
	case firstNot(items, Item.converged) == nil && missingItem(items) == "":
	case firstNot(items, Item.replayable) == nil && obstacle == "":
	case obstacle == "" && slices.ContainsFunc(items, func(i Item) bool { return i.Said(dossier.RulingResume) != nil }):
		for i, item := range items {
			if item.done() {
				verdicts[i].Class = dossier.Replayable
				verdicts[i].Code = dossier.ResumeDecided
				verdicts[i].Why = "The effect is done, and a person decided to let the handler do the message's other items."
			}
		}
	default:
		holdBack(items, verdicts, obstacle)
	}
	return verdicts
}

// holdBack changes the verdicts that would let a command send or close the message. The others already say
// what is wrong with their item.
func holdBack(items []Item, verdicts []dossier.Verdict, obstacle string) {
	waiting := firstNot(items, func(i Item) bool { return !i.Alone.Waiting() })
	notConverged := firstNot(items, Item.converged)
	notReplayable := firstNot(items, Item.replayable)
	for i, item := range items {
		other := notReplayable
		switch {
		case item.Alone.Code == dossier.ClosedByDecision, !item.converged() && !item.replayable():
			continue
		case item.converged():
			other = notConverged
		}
		v := &verdicts[i]
		v.Class = dossier.ToFix
		v.Code = dossier.PartlyHandled
		switch {
		case waiting != nil:
			v.Class = dossier.ToArbitrate
			v.Code = dossier.Blocked
			v.RetryAt = waiting.Alone.RetryAt
			v.Why = "Its message also carries " + waiting.String() + "."
		case other != nil:
			v.Why = fmt.Sprintf("By itself it is %s, but its message also carries %s.", item.Alone.Code, other)
		default:
			v.Why = fmt.Sprintf("By itself it is %s, but %s.", item.Alone.Code, obstacle)
		}
	}
}

// WhyNotResumable says why the items' message cannot be sent even if a person wants it, or returns "". The handler
// runs every item, so each must be one that may happen, or one that its row tells the handler to skip.
func WhyNotResumable(items []Item, p *Policy) string {
	if why := missingItem(items); why != "" {
		return why
	}
	sent := ToSend(items[0].Dossier, p)
	for _, item := range items {
		own := ToSend(item.Dossier, p)
		switch {
		case !item.replayable() && !item.done():
			return "its message also carries " + item.String()
		case item.done() && !EffectIsGuarded(item.Dossier, p):
			return "the row of " + item.Name() + " does not say succeeded, so the handler could make its effect again"
		case !p.Replays || own == nil || sent == nil:
			return "the flow cannot send its message"
		case own.Row() != sent.Row():
			return "its items are spread over several messages"
		}
	}
	return ""
}

// missingItem finds a message of which an item is in no dossier of the list, as when two of its keys are one row's.
func missingItem(items []Item) string {
	holders := map[string]int32{}
	for _, item := range items {
		for _, m := range item.Failed {
			holders[m.Row()]++
		}
	}
	for _, item := range items {
		for _, m := range item.Failed {
			if holders[m.Row()] < m.Items {
				return "not every item of message " + m.Row() + " has a dossier of its own"
			}
		}
	}
	return ""
}

// firstNot gives the first item that lacks a quality, or nil.
func firstNot(items []Item, has func(Item) bool) *Item {
	for i := range items {
		if !has(items[i]) {
			return &items[i]
		}
	}
	return nil
}
