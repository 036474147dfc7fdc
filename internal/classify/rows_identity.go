package classify

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
)

// The rows, and parts of rows, that keep one row to one effect and one dossier.

func leftOut(f *facts) string {
	if f.LooksAbandoned() && len(f.effects) == 0 {
		return `It meets the flow's "abandoned", and nothing shows that it was ever tried.`
	}
	return because(f.Unseen == dossier.ExcludedByWhere,
		`Its intention exists, but the flow's "where" leaves it out, so it may no longer be wanted.`)
}

func formerFlow(f *facts) string {
	name := f.past.UnknownFlow
	// Recording an effect that is done is safe, unless a person has given up its order.
	onlyToRecord := f.done() && workLeft(f) == "" && resumeDecided(f) == ""
	givenUp := f.past.ClosedInUnknownFlow && !f.recordedSuccess()
	if name == "" || (onlyToRecord && !givenUp) {
		return ""
	}
	return fmt.Sprintf(`The journal knows this key under flow %[1]s, which is not in the configuration; `+
		`add "was: [%[1]s]" to this flow if it was renamed, or else "unrelated_flows: [%[1]s]" to the file.`, name)
}

// inOtherFlow is the part of in-flight for a row that several flows read.
func inOtherFlow(f *facts) string {
	row := f.SharedRow
	finished := f.State().Final() && len(f.Failed) == 0
	switch {
	case row.Live != "":
		return "Live message " + row.Live + " has this key."
	case row.Lead != "" && !finished:
		return "Flow " + row.Lead + " reads this row too, and its dossier goes first."
	}
	return ""
}

// rowWasDeleted reports whether an intention that the journal has seen is gone, and nobody has closed its dossier.
// Applications delete the rows that they are done with. So it may have been tried again, paid or cancelled since,
// at a time that no record shows.
func rowWasDeleted(d *dossier.Dossier) bool {
	return d.Intention == nil && d.Unseen == "" && d.Past().HadIntention && d.Past().Closing() == nil
}

// unseenTry is the part of unverifiable for a try that this flow cannot see.
func unseenTry(f *facts) string {
	switch {
	case f.Unseen == dossier.BehindRowSecurity:
		return "No intention is visible, but row-level security may hide it; give reprise's role BYPASSRLS, and restart it."
	case !f.policy.Local && rowWasDeleted(f.Dossier):
		return "Its intention has been deleted since reprise saw it, so the application may have finished or cancelled it."
	case f.SharedRow.OtherProvider != "":
		return "Flow " + f.SharedRow.OtherProvider + ` reads this row too and has another provider, where the effect may be; ` +
			`keep the two apart with "where".`
	}
	return ""
}

// storedTwice is the part of state-conflict for an effect that two intentions name.
func storedTwice(f *facts) string {
	contested := func(e dossier.Effect) bool { return f.Stores(e) && !f.vouchedFor(e) }
	if f.IDSharedWith == "" || f.paysForAll() || !slices.ContainsFunc(f.effects, contested) {
		return ""
	}
	return "Key " + f.IDSharedWith + " stores the external id " + f.ExternalID() + " too."
}

func isDisownedOrphan(d *dossier.Dossier) bool {
	return d.IsOrphan() && slices.Contains(d.Past().Disowned, d.Key)
}

// orphanIsOpen is true until a person has decided. One that is ours then stays open for the flow's "finish".
func orphanIsOpen(d *dossier.Dossier, p *Policy) bool {
	if d.Past().Last(dossier.RulingProduced) != nil {
		return p.Finish == FinishByCall && !d.Past().Reconciled
	}
	return !isDisownedOrphan(d)
}
