package draft

import (
	"testing"

	"github.com/reprise/reprise/internal/dossier"
)

func TestOnlyAClearSpellingPlacesAState(t *testing.T) {
	for value, want := range map[string]dossier.State{
		"COMPLETED": dossier.Succeeded, "Payée": dossier.Succeeded, "en attente": dossier.InProgress, "failed-final": dossier.FailedFinal,
		"échoué": dossier.FailedRetryable, "résultatInconnu": dossier.Unknown,
		"unpaid": "", "not_processed": "", "impayé": "", "refunded": "", "partially_paid": "", "2": "",
	} {
		if got := meaning(value); got != want {
			t.Errorf("%q means %q, want %q", value, got, want)
		}
	}
}
