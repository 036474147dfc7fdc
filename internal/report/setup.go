package report

import (
	"io"

	"github.com/reprise/reprise/internal/setup/doctor"
	"github.com/reprise/reprise/internal/setup/draft"
)

// FindingJSON writes one of doctor's findings.
func FindingJSON(w io.Writer, f doctor.Finding) {
	Line(w, struct {
		Type string `json:"type"`
		doctor.Finding
	}{"finding", f})
}

// CheckupJSON closes doctor's findings.
func CheckupJSON(w io.Writer, counts map[doctor.Level]int) {
	Line(w, struct {
		Type   string               `json:"type"`
		Counts map[doctor.Level]int `json:"counts"`
	}{"summary", counts})
}

// DraftJSON writes the gaps of the configuration that init wrote to path, then a summary.
func DraftJSON(w io.Writer, path string, seen []string, d draft.Draft) {
	for _, gap := range d.Gaps {
		Line(w, struct {
			Type string `json:"type"`
			draft.Gap
		}{"gap", gap})
	}
	Line(w, struct {
		Type  string   `json:"type"`
		File  string   `json:"file"`
		Gaps  int      `json:"gaps"`
		Unset []string `json:"unset"`
		Seen  []string `json:"seen"`
	}{"summary", path, len(d.Gaps), append([]string{}, d.Unset...), seen})
}
