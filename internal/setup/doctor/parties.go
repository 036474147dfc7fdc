package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers/lookalike"
)

// checkParties compares "customer" and "parent" with what the provider shows of a known success. A column that holds
// the wrong ids would rule out the very payment that a dossier made.
func (f *flowDoctor) checkParties(c *check, in *dossier.Intention, effect dossier.Effect) {
	parent := effect.Parent
	if lookalike.Comparable(in.Parent, effect.ParentAlias) {
		parent = effect.ParentAlias
	}
	f.checkParty(c, "customer", in.Customer, effect.Customer, effect.ID)
	f.checkParty(c, "parent", in.Parent, parent, effect.ID)
}

func (f *flowDoctor) checkParty(c *check, column, ours, theirs, id string) {
	var level Level
	var outcome, fix string
	switch {
	case ours == "":
		return
	case lookalike.Differ(ours, theirs):
		level = Failure
		outcome = "so a dossier's own payment could be taken for another's, and made again"
		fix = fmt.Sprintf("map %q to the column that holds the provider's id, or leave it out", column)
	case !lookalike.Comparable(ours, theirs):
		level = Warning
		outcome = "which cannot be compared, so the column clears no look-alike"
		fix = fmt.Sprintf("map %q to a column that holds the provider's own id", column)
	default:
		return
	}
	// Several successes are checked, and one example is enough.
	if slices.ContainsFunc(c.findings, func(earlier *Finding) bool { return earlier.Fix == fix }) {
		return
	}
	c.add(level, "the %s of %s is %s at the provider and %.80q here, %s", column, id, cmp.Or(theirs, "not set"), ours, outcome).
		fix("%s", fix).at(f.records.at.At("columns", column))
}
