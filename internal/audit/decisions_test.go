package audit

import (
	"fmt"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

func TestDecisionsAddUpSinceVersionTwo(t *testing.T) {
	old := func(ruling dossier.Ruling, id string) dossier.Decision {
		return dossier.Decision{Ruling: ruling, ExternalID: id}
	}
	current := func(ruling dossier.Ruling, id string, withdraws ...int64) dossier.Decision {
		decision := dossier.Decision{Ruling: ruling, ExternalID: id, Version: dossier.DecisionVersion, Withdraws: withdraws}
		if ruling == dossier.RulingNotOurs {
			decision.Objects = []string{id}
		}
		return decision
	}
	for want, decisions := range map[string][]dossier.Decision{
		"[produced resume] seen [a] disowned []": {current("produced", "a"), current("resume", ""), current("note", "")},
		"[absent reopen] seen [] disowned []":    {current("absent", ""), current("abandon", ""), current("reopen", "", 2)},
		"[not-ours] seen [a] disowned [a]":       {current("produced", "a"), current("not-ours", "a")},
		"[reopen] seen [a] disowned []":          {current("produced", "a"), current("not-ours", "a"), current("reopen", "", 2)},
		// The first release's "abandon" had erased its "absent", and withdrawing one does not bring the other back.
		"[reopen] seen [] disowned []":       {old("absent", ""), old("abandon", ""), current("reopen", "", 2)},
		"[rolled-back] seen [a] disowned []": {old("produced", "a"), old("rolled-back", "")},
		"[compensated] seen [] disowned []":  {current("compensated", "re_1")},
	} {
		var history dossier.History
		for i, decision := range decisions {
			a := &Attempt{Number: int64(i + 1), Outcome: dossier.OutcomeSucceeded, SettledAt: new(time.Unix(int64(i), 0))}
			a.Intent = Intent{Action: Decide, Decision: &decision}
			fold(&history, a, 0)
		}
		var inForce []dossier.Ruling
		for _, decision := range history.Decisions {
			inForce = append(inForce, decision.Ruling)
		}
		if got := fmt.Sprintf("%v seen %v disowned %v", inForce, history.SeenIDs, history.Disowned); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
