package report

import (
	"cmp"
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
)

// successes says what a success of each action is. Only a send's means that a payment went through.
var successes = []struct {
	action audit.Action
	words  string
}{
	{audit.Send, "succeeded"},
	{audit.Converge, "closed as done"},
	{audit.Release, "marked failed_retryable"},
	{audit.Finalise, "marked failed_final"},
	{audit.Decide, "decided"},
	{audit.Undo, "rolled back"},
}

// Results counts how attempts ended. The zero value is ready to use.
type Results struct {
	succeeded map[audit.Action]int
	others    map[dossier.Outcome]int
}

// Add counts attempts that ended alike.
func (r *Results) Add(action audit.Action, outcome dossier.Outcome, count int) {
	if r.others == nil {
		r.succeeded = map[audit.Action]int{}
		r.others = map[dossier.Outcome]int{}
	}
	if outcome == dossier.OutcomeSucceeded {
		r.succeeded[action] += count
	} else {
		r.others[outcome] += count
	}
}

// String writes "60 closed as done, 124 marked failed_retryable, 2 skipped".
func (r Results) String() string {
	var parts []string
	for _, success := range successes {
		if count := r.succeeded[success.action]; count > 0 {
			parts = append(parts, Number(count)+" "+success.words)
		}
	}
	for _, outcome := range dossier.Outcomes {
		if count := r.others[outcome]; count > 0 {
			parts = append(parts, Number(count)+" "+string(outcome))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no attempt")
}

// ResultsOf counts how the attempts of a finished run ended.
func ResultsOf(run audit.RunInfo) Results {
	var results Results
	for _, deed := range run.Deeds {
		results.Add(deed.Action, dossier.OutcomeSucceeded, deed.Count)
	}
	if run.Report != nil {
		for outcome, count := range run.Report.Outcomes {
			if outcome != dossier.OutcomeSucceeded {
				results.Add("", outcome, count)
			}
		}
	}
	return results
}

// ShownOutcome is an attempt's outcome, in words that do not pass a local change off as a payment.
func ShownOutcome(action audit.Action, outcome dossier.Outcome) string {
	for _, success := range successes {
		if outcome == dossier.OutcomeSucceeded && success.action == action {
			return success.words
		}
	}
	return string(cmp.Or(outcome, unsettled))
}

// Deed writes "abandon: pay-1, pay-2 and 4 more".
func Deed(deed audit.Deed) string {
	what := ShownOutcome(deed.Action, dossier.OutcomeSucceeded)
	if deed.Action == audit.Decide {
		what = string(deed.Ruling)
	}
	text := what + ": " + strings.Join(deed.Names, ", ")
	if more := deed.Count - len(deed.Names); more > 0 {
		text += " and " + Number(more) + " more"
	}
	return text
}
