package report

import (
	"io"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/purge"
)

// PurgeJSON writes what was erased or, in a dry run, what would be.
func PurgeJSON(w io.Writer, erasures []*purge.Erasure, run audit.RunID, dryRun bool) {
	for _, c := range erasures {
		Line(w, struct {
			Type   string     `json:"type"`
			Flow   string     `json:"flow"`
			Key    string     `json:"key,omitempty"`
			Kind   purge.Kind `json:"kind"`
			Before time.Time  `json:"before,omitzero"`
			Count  int        `json:"count"`
			Spared int        `json:"spared"`
		}{"purge", c.Flow, c.Name(), c.Kind, c.Before.UTC(), c.Count, c.Spared})
	}
	Line(w, struct {
		Type   string      `json:"type"`
		Run    audit.RunID `json:"run,omitempty"`
		DryRun bool        `json:"dry_run"`
		Count  int         `json:"count"`
	}{"summary", run, dryRun, purge.Total(erasures)})
}
