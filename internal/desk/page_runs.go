package desk

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/report"
)

type runRow struct {
	audit.RunInfo
	Result string
}

func runRowOf(run audit.RunInfo) runRow {
	row := runRow{RunInfo: run, Result: run.Status}
	if r := run.Report; r != nil && len(r.Before) > 0 {
		row.Result = report.ResultsOf(run).String() + "; " + cmp.Or(r.Stopped, run.Status)
	}
	return row
}

func (d *Desk) runs(w http.ResponseWriter, r *http.Request) {
	runs, err := d.ops.Journal().Runs(r.Context(), report.PageRuns)
	if errors.Is(err, audit.ErrNotMigrated) {
		render(d, w, http.StatusOK, "message", frame[string]{
			Title: "Runs", Tab: "/runs", Commands: []string{"reprise migrate"}, Content: "There is no journal yet, so nothing has been changed.",
		})
		return
	}
	if err != nil {
		d.unreadable(w, err)
		return
	}
	var rows []runRow
	for _, run := range slices.Backward(runs) {
		rows = append(rows, runRowOf(run))
	}
	render(d, w, http.StatusOK, "runs", frame[[]runRow]{Title: "Runs", Tab: "/runs", Commands: []string{"reprise audit verify"}, Content: rows})
}

type runPage struct {
	runRow
	Comparisons []report.Comparison
	Listed      []*audit.Attempt
	// More counts the attempts that are left out.
	More int
}

func (d *Desk) run(w http.ResponseWriter, r *http.Request) {
	id, err := audit.ParseRunID(r.PathValue("run"))
	if err != nil {
		d.problem(w, http.StatusNotFound, "There is no such run.")
		return
	}
	run, err := d.ops.Journal().Run(r.Context(), id)
	if err != nil {
		d.problem(w, http.StatusNotFound, err.Error())
		return
	}
	attempts, err := d.ops.Journal().WorstAttemptsOf(r.Context(), id, report.PageRows)
	if err != nil {
		d.unreadable(w, err)
		return
	}
	page := runPage{runRow: runRowOf(run), Listed: attempts, More: run.Attempts - len(attempts)}
	if run.Report != nil {
		page.Comparisons = report.Compare(*run.Report)
	}
	render(d, w, http.StatusOK, "run", frame[runPage]{
		Title: "Run " + id.String() + ": " + run.Command, Tab: "/runs",
		Commands: []string{"reprise runs " + id.String() + " --html run-" + id.String() + ".html"}, Content: page,
	})
}
