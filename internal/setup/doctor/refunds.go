package doctor

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// refundsByParent stands in for the search by reference, in a flow whose refunds carry none: it checks that
// "parent" leads to the payments whose refunds the application has recorded.
func (f *flowDoctor) refundsByParent(ctx context.Context, c *check, p *probe) error {
	r := f.records
	if r == nil || r.lacks("parent") {
		c.add(Warning, "no intention gives the payment that it refunds, "+
			"so no refund is confirmed by its amount and date").
			fix(`map "parent" in the intentions too`).at(f.Source.At("intentions"))
		return nil
	}
	successes, err := f.successes(ctx, p)
	if err != nil {
		return err
	}
	if len(successes) == 0 {
		c.add(Warning, `no refund has succeeded yet, so nothing shows that "parent" leads to its payment`).
			fix("run doctor again after a successful refund")
	}
	for i, answer := range f.ask(ctx, successes, true) {
		if !checkRefund(c, successes[i], answer, r) {
			return nil
		}
	}
	if len(successes) > 0 {
		c.add(OK, "the refund of %s is found among those of %s", successes[0].Key, successes[0].Parent)
	}
	if r.lacks("external_id") {
		c.add(Warning, "no refund's id is stored, so equal refunds of one payment are told apart only by their dates").
			fix(`map "external_id" to a column that holds the refund's id`).at(r.at.At("columns"))
	}
	return nil
}

// checkRefund reports whether the answer about a successful intention shows its refund, and fails the check if not.
func checkRefund(c *check, in *dossier.Intention, answer dossier.Answer, r *records) bool {
	at := r.at.At("columns", "parent")
	ofItsAmount := func(o dossier.LookAlike) bool { return !o.Amount.Differs(in.Amount) }
	switch {
	case !answer.Reached():
		c.unreachable(answer)
	case answer.Coverage.Gap != "":
		c.addSentence(Failure, "the refund of "+in.Key+" cannot be looked for: "+answer.Coverage.Gap,
			`map "parent" to the column that holds the provider's id of the payment`).at(at)
	case len(answer.Effects) == 0 && (answer.UnknownID || !slices.ContainsFunc(answer.LookAlikes, ofItsAmount)):
		c.add(Failure, "%s has succeeded, but its refund is not among those of %s", in.Key, in.Parent).
			fix(`check that "parent" is the payment's id and "external_id" the refund's; ` +
				`then the amount and "timezone"`).at(at)
	default:
		return true
	}
	return false
}

// actsOnExisting reports whether the provider is about an action on objects that exist already.
func actsOnExisting(provider providers.Provider) bool {
	action := provider.Info().Action
	return action != "" && action != providers.Create
}
