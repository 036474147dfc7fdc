package classify

import (
	"slices"

	"github.com/reprise/reprise/internal/dossier"
)

// Row is one line of the classification table.
type Row struct {
	Class dossier.Class
	Code  dossier.Code
	// Waits marks a verdict that time alone may settle.
	Waits bool
	// Gist says in a few words what the code means.
	Gist string
	// when explains why the row matches, or returns "".
	when func(*facts) string
}

const (
	converged   = dossier.Converged
	replayable  = dossier.Replayable
	toFix       = dossier.ToFix
	toArbitrate = dossier.ToArbitrate
	waits       = true
	settled     = false
)

// The first row that matches wins.
var table = []Row{
	{converged, dossier.ClosedByDecision, settled, "closed by a person", closedByDecision},
	{toFix, dossier.Undecodable, settled, "message cannot be read", undecodable},
	{toFix, dossier.InvalidRecord, settled, "a value is missing or wrong", invalidRecord},
	{toArbitrate, dossier.InFlight, waits, "being worked on now", inFlight},
	{toFix, dossier.ParameterCollision, settled, "one key, two meanings", parameterCollision},
	{toArbitrate, dossier.ProviderUnreachable, waits, "provider gave no answer", providerUnreachable},
	{toArbitrate, dossier.DuplicateEffect, settled, "happened more than once", duplicateEffect},
	{converged, dossier.Superseded, settled, "overtaken by a later event or key", overtaken},
	{toArbitrate, dossier.SharedReference, settled, "reference is not unique", sharedReference},
	{toArbitrate, dossier.AmountMismatch, settled, "another amount went through", amountMismatch},
	{toArbitrate, dossier.EffectReversed, settled, "refunded or disputed", effectReversed},
	{toArbitrate, dossier.StateConflict, settled, "provider and records disagree", stateConflict},
	{toArbitrate, dossier.RowLeftOut, settled, "its row is outside the flow", leftOut},
	{toArbitrate, dossier.OrphanEffect, settled, "happened, with no local row", orphanEffect},
	{toArbitrate, dossier.DecisionLapsed, settled, "changed since a person decided", decisionLapsed},
	{toFix, dossier.FormerFlow, settled, "has history under another name", formerFlow},
	{toArbitrate, dossier.FinishFailed, settled, "happened, could not be finished", finishFailed},
	{replayable, dossier.WorkLeft, settled, "happened, the handler will finish", workLeft},
	{replayable, dossier.ResumeDecided, settled, "a person let it finish", resumeDecided},
	{toFix, dossier.PartlyHandled, settled, "happened, other work left", partlyHandled},
	{converged, dossier.EffectConfirmed, settled, "happened already", effectConfirmed},
	{toArbitrate, dossier.ProviderPending, waits, "still processing", providerPending},
	{converged, dossier.AlreadySucceeded, settled, "recorded as done", alreadySucceeded},
	{toArbitrate, dossier.TooRecent, waits, "may still land", tooRecent},
	{toArbitrate, dossier.LookAlikeFound, settled, "may have happened under another name", lookAlike},
	{toArbitrate, dossier.IndeterminateError, settled, "may yet happen by itself", indeterminateError},
	{toFix, dossier.ProviderRefused, settled, "declined or cancelled", providerRefused},
	{toFix, dossier.FinalError, settled, "would fail again", finalError},
	{toArbitrate, dossier.Unverifiable, settled, "absence cannot be proven", unverifiable},
	{toArbitrate, dossier.Blocked, waits, "out of order in its aggregate", blocked},
	{toArbitrate, dossier.ReplayExhausted, settled, "replayed too often", replayExhausted},
	{toFix, dossier.NoCommand, settled, "nothing to send", noCommand},
	{toFix, dossier.CannotRequeue, settled, "cannot be handed back", cannotRequeue},
	{replayable, dossier.KeyProtected, settled, "provider still knows the key", keyProtected},
	{replayable, dossier.EffectAbsent, settled, "never happened", effectAbsent},
}

// Table lists the rows, in order.
func Table() []Row { return slices.Clone(table) }

// Rank is a code's place in the table, or -1.
func Rank(code dossier.Code) int {
	return slices.IndexFunc(table, func(row Row) bool { return row.Code == code })
}

// Gist says in a few words what a code means.
func Gist(code dossier.Code) string {
	if rank := Rank(code); rank >= 0 {
		return table[rank].Gist
	}
	return ""
}

// because is why, if the condition holds.
func because(condition bool, why string) string {
	if condition {
		return why
	}
	return ""
}
