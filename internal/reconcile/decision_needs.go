package reconcile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// This file says which values a decision must carry, and which it may not.

// Need is the value that a decision must carry, besides its reason.
type Need int

// The needs.
const (
	NeedsNothing   Need = iota
	NeedsEffectID       // in ExternalID
	NeedsRefundID       // in ExternalID
	NeedsSuccessor      // in By
	NeedsObjectID       // in ExternalID
)

// String names the value.
func (n Need) String() string {
	return [...]string{
		NeedsNothing:   "nothing",
		NeedsEffectID:  "the effect's id at the provider",
		NeedsRefundID:  "the refund's id at the provider",
		NeedsSuccessor: "the key of the new intention",
		NeedsObjectID:  "the id of the object that is another's",
	}[n]
}

// NeedOf says what a ruling needs on a case.
func NeedOf(c *preview.Case, ruling dossier.Ruling) Need {
	if c.IsOrphan() {
		return alwaysNeeded[ruling] // its key names the object
	}
	if ruling == dossier.RulingProduced && !c.Flow.Local() {
		return NeedsEffectID
	}
	if ruling == dossier.RulingNotOurs && len(c.Answer.LookAlikes) == 0 {
		return NeedsObjectID
	}
	return alwaysNeeded[ruling]
}

var alwaysNeeded = map[dossier.Ruling]Need{
	dossier.RulingCompensated: NeedsRefundID,
	dossier.RulingReplace:     NeedsSuccessor,
}

// KnownIDs lists the ids that a person is likely to give for a need, from what has been read about the case.
func KnownIDs(c *preview.Case, need Need, reversals []dossier.Reversal) []string {
	var ids []string
	switch need {
	case NeedsEffectID, NeedsObjectID:
		for _, effect := range classify.Effects(&c.Dossier) {
			ids = append(ids, effect.ID)
		}
		ids = slices.Concat(ids, lookAlikeIDs(c), c.LostEffects())
	case NeedsRefundID:
		for _, reversal := range reversals {
			if reversal.Kind == dossier.Refund {
				ids = append(ids, reversal.ID)
			}
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}

// missing says what a decision lacks, or returns "". A missing object is for toDisown to refuse, dossier by dossier.
func (n Need) missing(d dossier.Decision) string {
	switch {
	case n == NeedsEffectID && d.ExternalID == "":
		return "produced needs --external-id, " + n.String()
	case n == NeedsRefundID && d.ExternalID == "":
		return "compensated needs --external-id, " + n.String()
	case n == NeedsSuccessor && d.By == "":
		return "replace needs --by, " + n.String()
	}
	return ""
}

// Unknown says that a person cannot record a ruling of this name, or returns "".
func Unknown(ruling dossier.Ruling) string {
	if slices.Contains(Rulings, ruling) {
		return ""
	}
	known := make([]string, len(Rulings))
	for i, other := range Rulings {
		known[i] = string(other)
	}
	return config.UnknownName("decision", string(ruling), known)
}

// TakesExternalID reports whether a ruling can name an object at the provider.
func TakesExternalID(ruling dossier.Ruling) bool {
	return ruling == dossier.RulingProduced || ruling == dossier.RulingCompensated || ruling == dossier.RulingNotOurs
}

// Malformed says what is wrong with a decision, whatever its dossier, or returns "".
func Malformed(d dossier.Decision) string {
	if why := cmp.Or(Unknown(d.Ruling), alwaysNeeded[d.Ruling].missing(d)); why != "" {
		return why
	}
	switch {
	case d.ExternalID != "" && !TakesExternalID(d.Ruling), d.By != "" && d.Ruling != dossier.RulingReplace:
		return "--external-id goes with produced, compensated and not-ours only, and --by with replace"
	case !dossier.Storable(d.ExternalID) || !dossier.Storable(d.By):
		return fmt.Sprintf("--external-id and --by are text of at most %d bytes", dossier.MaxNameBytes)
	case d.Assignee != "" && d.Ruling != dossier.RulingNote:
		return "--assign goes with note only"
	case !dossier.Storable(d.Assignee):
		return fmt.Sprintf("--assign takes a name of at most %d bytes", dossier.MaxNameBytes)
	}
	return ""
}

// Unfit says why a well-formed decision cannot be asked for on these cases together, or returns "".
func Unfit(d dossier.Decision, cases []*preview.Case) string {
	// Many dossiers can disown one object.
	describesOne := d.By != "" || (d.ExternalID != "" && d.Ruling != dossier.RulingNotOurs)
	if describesOne && len(cases) > 1 {
		return fmt.Sprintf("--external-id and --by describe one dossier, and the selection has %d; name one by its key", len(cases))
	}
	for _, c := range cases {
		if why := NeedOf(c, d.Ruling).missing(d); why != "" {
			return why
		}
	}
	return ""
}
