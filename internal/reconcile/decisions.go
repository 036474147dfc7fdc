package reconcile

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// This file is the one place that says which decisions are allowed, and what each needs.

// Rulings lists the decisions that a person can record.
var Rulings = []dossier.Ruling{
	dossier.RulingProduced, dossier.RulingAbsent, dossier.RulingAbandon, dossier.RulingReplace,
	dossier.RulingCompensated, dossier.RulingResume, dossier.RulingNote, dossier.RulingReopen,
}

// Objection says why a ruling cannot apply to a case, or returns "".
func Objection(c *preview.Case, ruling dossier.Ruling) string {
	evidence := classify.Evidence(&c.Dossier, &c.Flow.Policy)
	effects := classify.Effects(&c.Dossier)
	switch {
	case ruling == dossier.RulingNote:
		return ""
	case len(c.Live) > 0 || c.Past().HeldBy != "":
		return "it is in flight, so its facts are about to change: " + c.Verdict.Why
	case ruling == dossier.RulingReopen && (c.Standing() == nil || c.Ruling() == dossier.RulingReopen):
		return "no decision stands on it"
	case ruling == dossier.RulingReopen:
		return ""
	case c.Ruling().Closes():
		return `a decision has closed it; record "reopen" first`
	}
	switch ruling {
	case dossier.RulingProduced, dossier.RulingAbsent:
		if ruling == dossier.RulingProduced && c.Flow.Relay {
			return `only the relay records a delivery; "abandon" closes an event that the receiver already has`
		}
		if c.Key == "" || c.Invalid != "" {
			return "its record must be fixed first: " + c.Verdict.Why
		}
		if ruling == dossier.RulingAbsent && len(effects) > 0 {
			return fmt.Sprintf("the provider shows effect %s as %s", effects[0].ID, effects[0].Evidence)
		}
		if ruling == dossier.RulingAbsent && c.State() == dossier.Succeeded {
			return "the application has recorded a success; correct its row first"
		}
	case dossier.RulingResume:
		if c.Verdict.Code == dossier.FinishFailed && c.Past().FinishTries > 0 {
			return "" // it allows new tries to finish
		}
		if c.Verdict.Code != dossier.PartlyHandled {
			return "resume is only for partly-handled, or a finish that has failed, and it is " + string(c.Verdict.Code)
		}
		if c.Flow.Replay == nil || classify.ToSend(&c.Dossier, &c.Flow.Policy) == nil {
			return "it has no message that this flow can send"
		}
	case dossier.RulingReplace:
		if evidence == dossier.Produced || evidence == dossier.Pending || evidence == dossier.Unreachable {
			return "the evidence is " + string(evidence) + ", so a new intention could cause a second effect"
		}
	case dossier.RulingCompensated:
		if evidence == dossier.Absent || evidence == dossier.Refused {
			return "the evidence is " + string(evidence) + ", so there is no effect to compensate"
		}
	}
	return ""
}

// Allowed lists the rulings that are worth offering for a case.
func Allowed(c *preview.Case) []dossier.Ruling {
	// No id that a person could give would outweigh these.
	contrary := c.Verdict.Evidence == dossier.Reversed || c.Verdict.Evidence == dossier.Pending
	return slices.DeleteFunc(slices.Clone(Rulings), func(ruling dossier.Ruling) bool {
		return Objection(c, ruling) != "" || (ruling == dossier.RulingProduced && contrary)
	})
}

// Need is the value that a decision must carry, besides its reason.
type Need int

// The needs.
const (
	NeedsNothing   Need = iota
	NeedsEffectID       // in ExternalID
	NeedsRefundID       // in ExternalID
	NeedsSuccessor      // in By
)

// NeedOf says what a ruling needs on a case.
func NeedOf(c *preview.Case, ruling dossier.Ruling) Need {
	if ruling == dossier.RulingProduced && !c.Flow.Local() {
		return NeedsEffectID
	}
	return alwaysNeeded[ruling]
}

var alwaysNeeded = map[dossier.Ruling]Need{
	dossier.RulingCompensated: NeedsRefundID,
	dossier.RulingReplace:     NeedsSuccessor,
}

// missing says what a decision lacks, or returns "".
func (n Need) missing(d dossier.Decision) string {
	switch {
	case n == NeedsEffectID && d.ExternalID == "":
		return "produced needs --external-id, the effect's id at the provider"
	case n == NeedsRefundID && d.ExternalID == "":
		return "compensated needs --external-id, the refund's id at the provider"
	case n == NeedsSuccessor && d.By == "":
		return "replace needs --by, the key of the new intention"
	}
	return ""
}

// Malformed says what is wrong with a decision, whatever its dossier, or returns "".
func Malformed(d dossier.Decision) string {
	if !slices.Contains(Rulings, d.Ruling) {
		known := make([]string, len(Rulings))
		for i, ruling := range Rulings {
			known[i] = string(ruling)
		}
		return config.UnknownName("decision", string(d.Ruling), known)
	}
	if why := alwaysNeeded[d.Ruling].missing(d); why != "" {
		return why
	}
	takesID := d.Ruling == dossier.RulingProduced || d.Ruling == dossier.RulingCompensated
	switch {
	case d.ExternalID != "" && !takesID, d.By != "" && d.Ruling != dossier.RulingReplace:
		return "--external-id goes with produced and compensated only, and --by with replace"
	case !dossier.Storable(d.ExternalID) || !dossier.Storable(d.By):
		return fmt.Sprintf("--external-id and --by are text of at most %d bytes", dossier.MaxNameBytes)
	}
	return ""
}

// Unfit says why a well-formed decision cannot be asked for on these cases together, or returns "".
func Unfit(d dossier.Decision, cases []*preview.Case) string {
	if (d.ExternalID != "" || d.By != "") && len(cases) > 1 {
		return fmt.Sprintf("--external-id and --by describe one dossier, and the selection has %d; name one by its key", len(cases))
	}
	for _, c := range cases {
		if why := NeedOf(c, d.Ruling).missing(d); why != "" {
			return why
		}
	}
	return ""
}
