package report

import (
	"io"

	"github.com/reprise/reprise/internal/audit"
)

// EntryJSON writes a journal entry.
func EntryJSON(w io.Writer, e audit.Entry) {
	Line(w, struct {
		Type string `json:"type"`
		audit.Entry
	}{"entry", e})
}

// EntrySummaryJSON closes a list of entries.
func EntrySummaryJSON(w io.Writer, count int) {
	Line(w, struct {
		Type    string `json:"type"`
		Entries int    `json:"entries"`
	}{"summary", count})
}

// VerificationJSON writes what audit verify found.
func VerificationJSON(w io.Writer, v audit.Verification) {
	Line(w, struct {
		Type string `json:"type"`
		OK   bool   `json:"ok"`
		audit.Verification
	}{"summary", v.Fault == "", v})
}

type runLine struct {
	Type string `json:"type"`
	audit.RunInfo
}

// RunCounts sums up a list of runs.
type RunCounts struct {
	Running int `json:"running"`
	// Unsettled counts the attempts with no outcome yet. Orphans are those of them whose run has died.
	Unsettled int `json:"unsettled"`
	Orphans   int `json:"-"`
}

// CountRuns sums up a list of runs.
func CountRuns(runs []audit.RunInfo) RunCounts {
	var counts RunCounts
	for _, run := range runs {
		counts.Unsettled += run.Unsettled
		if run.Status == "running" {
			counts.Running++
		} else {
			counts.Orphans += run.Unsettled
		}
	}
	return counts
}

// RunsJSON writes a line for each run, then a summary.
func RunsJSON(w io.Writer, runs []audit.RunInfo, halt *audit.Halt) {
	for _, run := range runs {
		Line(w, runLine{"run", run})
	}
	Line(w, struct {
		Type string `json:"type"`
		RunCounts
		Halt *audit.Halt `json:"halt,omitempty"`
	}{"summary", CountRuns(runs), halt})
}

// RunJSON writes the attempts of one run, then the run as their summary.
func RunJSON(w io.Writer, run audit.RunInfo, attempts []*audit.Attempt) {
	for _, a := range attempts {
		Line(w, storedAttemptOf(a))
	}
	Line(w, runLine{"summary", run})
}
