package term

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/charmbracelet/huh"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/report"
)

// The answers of a walk that are no decision.
const (
	Skip dossier.Ruling = "skip"
	Quit dossier.Ruling = "quit"
)

var meanings = map[dossier.Ruling]string{
	Skip:                      "leave it as it is",
	dossier.RulingProduced:    "I checked: the effect exists",
	dossier.RulingAbsent:      "I checked: it did not happen",
	dossier.RulingNotOurs:     "I checked: what it shows is another's",
	dossier.RulingAbandon:     "close it, and archive its messages",
	dossier.RulingReplace:     "close it; a new key takes over",
	dossier.RulingCompensated: "close it; I made a refund",
	dossier.RulingResume:      "let the handler finish, at the next replay",
	dossier.RulingNote:        "only write a note",
	dossier.RulingReopen:      "withdraw the last decision",
	Quit:                      "stop here",
}

// AskDecision offers the decisions that can apply to a case, with skip first, then asks for what
// the chosen one needs. reason is the answer to start from.
func (o *Out) AskDecision(ctx context.Context, c *preview.Case, title, reason string) (dossier.Decision, error) {
	decision := dossier.Decision{Ruling: Skip, Reason: reason}
	var options []huh.Option[dossier.Ruling]
	offer := func(ruling dossier.Ruling) {
		options = append(options, huh.NewOption(fmt.Sprintf("%-12s %s", ruling, meanings[ruling]), ruling))
	}
	offer(Skip)
	for _, ruling := range reconcile.Allowed(c) {
		offer(ruling)
	}
	offer(Quit)
	err := o.Ask(ctx, huh.NewSelect[dossier.Ruling]().Title(report.Safe(title)).
		Description("Runbook: reprise explain "+string(c.Verdict.Code)).Options(options...).Value(&decision.Ruling))
	if err != nil || decision.Ruling == Skip || decision.Ruling == Quit {
		return decision, err
	}
	input := func(title string, value *string) huh.Field {
		return huh.NewInput().Title(title).Value(value).CharLimit(dossier.MaxNameBytes / 4).Validate(func(text string) error {
			if strings.TrimSpace(text) == "" {
				return errors.New("this is needed for the journal")
			}
			return nil
		})
	}
	var fields []huh.Field
	switch reconcile.NeedOf(c, decision.Ruling) {
	case reconcile.NeedsEffectID:
		fields = append(fields, input("The effect's id at the provider", &decision.ExternalID))
	case reconcile.NeedsRefundID:
		fields = append(fields, input("The refund's id at the provider", &decision.ExternalID))
	case reconcile.NeedsObjectID:
		fields = append(fields, input("The id of the object that is another's", &decision.ExternalID))
	case reconcile.NeedsSuccessor:
		fields = append(fields, input("The key of the new intention", &decision.By))
	}
	err = o.Ask(ctx, append(fields, input("Reason for "+string(decision.Ruling), &decision.Reason))...)
	decision.ExternalID = strings.TrimSpace(decision.ExternalID)
	decision.By = strings.TrimSpace(decision.By)
	return decision, err
}
