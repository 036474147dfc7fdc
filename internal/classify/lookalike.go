package classify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
)

// namedInVerdict is how many look-alikes an explanation names. Reports list them all.
const namedInVerdict = 3

// LookAlikes lists the look-alikes that nobody has cleared. A person who decided "absent" has answered for those
// that existed then, but not for one that was made since.
func LookAlikes(d *dossier.Dossier) []dossier.LookAlike {
	found := d.Answer.LookAlikes
	if len(found) == 0 || d.Said(dossier.RulingAbsent) == nil {
		return found
	}
	decidedAt := d.Said(dossier.RulingAbsent).At
	return slices.DeleteFunc(slices.Clone(found), func(o dossier.LookAlike) bool { return !o.CreatedAt.After(decidedAt) })
}

func lookAlike(f *facts) string {
	found := LookAlikes(f.Dossier)
	if len(found) == 0 {
		return ""
	}
	var names []string
	for _, o := range found[:min(len(found), namedInVerdict)] {
		names = append(names, o.ID+" ("+Resemblance(o)+")")
	}
	list := strings.Join(names, ", ")
	switch others := len(found) - len(names); {
	case f.Answer.MoreLookAlikes:
		list += fmt.Sprintf(" or one of more than %d others", others)
	case others > 0:
		list += fmt.Sprintf(" or one of %d more", others)
	}
	why := fmt.Sprintf(`Its effect may be %s. Decide "produced" if so, and else "not-ours"%s.`, list, settingThatClears(f.Dossier, found[0]))
	// A wrong setting makes every object look untagged, and is the first thing to mend.
	if gap := f.Answer.Coverage.Gap; gap != "" {
		why += " Also, " + gap + "."
	}
	return why
}

// Resemblance says in a few words why an object is a look-alike.
func Resemblance(o dossier.LookAlike) string {
	switch {
	case o.Resemblance == dossier.NoReference:
		return "no reference"
	case o.Resemblance == dossier.SameParent:
		return "the same parent"
	case o.Resemblance == dossier.NoMark:
		return `this reference, but no value for "only"`
	case o.Resemblance == dossier.InBatch:
		return "a batch with no reference"
	case o.Reference != "":
		return fmt.Sprintf("reference %.80q", o.Reference)
	}
	return "nearly this reference"
}

// settingThatClears names what would clear a whole group of such look-alikes, if anything would.
func settingThatClears(d *dossier.Dossier, o dossier.LookAlike) string {
	switch {
	case o.Resemblance == dossier.InBatch:
		return ", or export the batch's details"
	case o.Resemblance == dossier.SameParent:
		return ""
	case o.Parent != "" && d.Parent == "":
		return `; mapping "parent" rules out the refunds of other payments`
	case o.Customer != "" && d.Customer == "":
		return `; mapping "customer" rules out other customers' objects`
	}
	return `; the provider's "except" rules out a whole kind of object`
}
