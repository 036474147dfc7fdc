package report

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
)

const unsettled = "unsettled"

// RunPage writes a run's report as one HTML page that needs nothing else.
func RunPage(w io.Writer, run audit.RunInfo, attempts []*audit.Attempt, origin Origin) error {
	out := page{Origin: origin, Title: "Run " + run.ID.String() + ": " + run.Command,
		TagTitle:   "Outcome",
		ChartTitle: "When this run's dossiers had failed",
		Lead: "By " + run.Author + ", as role " + run.Role + " on " + run.Host + ", at " +
			origin.Zone.Moment(run.StartedAt) + "."}
	if run.Reason != "" {
		out.Lead += " Reason: " + run.Reason
	}
	r := run.Report
	switch {
	case r == nil && run.Status == "running":
		out.Notices = []string{"This run is still going, so it has no before and after yet."}
	case r == nil:
		out.Notices = []string{"This run died before it could write its before and after."}
	case r.Stopped != "":
		out.Notices = []string{"This run stopped early: " + r.Stopped + "."}
	}
	if r != nil && len(r.Before) > 0 {
		out.Cards = cards(r.Before)
		out.Comparisons = Compare(*r)
		for i, left := range cards(r.After) {
			out.Cards[i].Left = &left
		}
	}

	// What went wrong comes first.
	series := []string{string(dossier.OutcomeFailed), string(dossier.OutcomeUnknown), unsettled,
		string(dossier.OutcomePending), string(dossier.OutcomeSkipped), string(dossier.OutcomeSucceeded)}
	totals := make([]map[string]*dossier.Totals, len(series)) // by the words for each outcome
	rows := make([][]pageRow, len(series))
	var failures []failure
	for _, a := range attempts {
		i := max(0, slices.Index(series, string(cmp.Or(a.Outcome, unsettled))))
		params := a.Intent.Params
		words := ShownOutcome(a.Intent.Action, a.Outcome)
		if totals[i] == nil {
			totals[i] = map[string]*dossier.Totals{}
		}
		totals[i][words] = cmp.Or(totals[i][words], &dossier.Totals{})
		totals[i][words].Add(params.Amount)
		if len(rows[i]) < PageRows {
			rows[i] = append(rows[i], pageRow{Name(a.ID), params.Reference, Amount(params.Amount), series[i], words,
				string(a.Intent.Before.Code), cmp.Or(a.Result.Detail, a.Intent.String())})
		}
		if !a.Intent.LastTry.IsZero() {
			failures = append(failures, failure{a.Intent.LastTry.Unix(), i})
		}
	}
	for i, byWords := range totals {
		for _, words := range slices.Sorted(maps.Keys(byWords)) {
			total := byWords[words]
			out.Outcomes = append(out.Outcomes,
				card{Name: series[i], Meaning: words, Count: total.Count, Sums: Sums(total.Decimals())})
		}
	}
	out.Rows = slices.Concat(rows...)
	out.Rows = out.Rows[:min(len(out.Rows), PageRows)]
	out.Unlisted = len(attempts) - len(out.Rows)
	return out.write(w, failures, series, run.ID)
}
