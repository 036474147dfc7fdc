package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
)

// Consequences says in plain words what recording a decision will do.
func Consequences(ch change.Change) string {
	intent := ch.Intent
	sentences := []string{meaningOf(*intent.Decision)}
	if intent.State != "" && intent.State != intent.Before.State {
		sentences = append(sentences, "Its row will say "+string(intent.State)+".")
	}
	if intent.RestoreTo != nil {
		sentences = append(sentences, "Its row will say "+string(intent.RestoreTo.State)+" again.")
	}
	if failed := len(ch.Case.Failed); intent.Close && failed > 0 {
		sentences = append(sentences, Count(failed, "failed message")+" will move to the archive.")
	}
	if len(intent.Restore) > 0 {
		sentences = append(sentences, Count(len(intent.Restore), "message")+" will go back to the failure queue.")
	}
	if intent.Statements {
		sentences = append(sentences, "The flow's SQL statements will run.")
	}
	return strings.Join(append(sentences, "Nothing is sent now."), " ")
}

func meaningOf(d dossier.Decision) string {
	switch d.Ruling {
	case dossier.RulingProduced:
		return "You have checked that it went through, as " + cmp.Or(d.ExternalID, "a local effect") +
			". The next reconcile can then record a success."
	case dossier.RulingAbsent:
		return "You have checked that it did not happen. A replay can then send it again: if you are wrong, it happens twice."
	case dossier.RulingNotOurs:
		return "You have checked that this dossier does not own " + strings.Join(d.Objects, ", ") +
			". With no other effect, a replay can then send it again: if you are wrong, it happens twice."
	case dossier.RulingAbandon:
		return "This closes the dossier. It will not be sent again, and nobody is refunded."
	case dossier.RulingReplace:
		return "This closes the dossier, and links it to the key " + d.By + ", which your application must create."
	case dossier.RulingCompensated:
		return "This closes the dossier, and records that you made the refund " + d.ExternalID + ". reprise refunds nothing itself."
	case dossier.RulingResume:
		return "The application will be asked again to finish its work, by the next replay or reconcile."
	case dossier.RulingReopen:
		return "This withdraws the last decision, and the dossier is judged again."
	}
	return "This writes a note."
}

// Caution warns against giving up on a dossier whose money has moved, or returns "".
func Caution(ch change.Change) string {
	if ch.Intent.Decision.Ruling != dossier.RulingAbandon {
		return ""
	}
	effects := classify.Effects(&ch.Case.Dossier)
	standing := slices.IndexFunc(effects, func(e dossier.Effect) bool { return e.Evidence != dossier.Reversed })
	switch {
	case standing >= 0:
		return "The provider shows " + effects[standing].ID + " (" + effects[standing].Status + "), and abandon leaves it in place."
	case len(effects) > 0:
		return effects[0].ID + " was refunded or disputed. To record a refund, go back and choose compensated."
	}
	return ""
}
