package report

import (
	"io"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
)

// Collection is what "collect" moved or, in a dry run, what it would.
type Collection struct {
	Moves []ops.Move
	Total int
	// Run is 0 when nothing moved.
	Run              audit.RunID
	Returned, DryRun bool
}

// CollectionJSON writes a line for each queue, and a summary.
func CollectionJSON(w io.Writer, c Collection) {
	for _, move := range c.Moves {
		Line(w, struct {
			Type  string `json:"type"`
			Queue string `json:"queue"`
			Count int    `json:"count"`
		}{"collect", move.Queue, move.Count})
	}
	Line(w, struct {
		Type     string      `json:"type"`
		Run      audit.RunID `json:"run,omitempty"`
		DryRun   bool        `json:"dry_run"`
		Returned bool        `json:"returned"`
		Count    int         `json:"count"`
	}{"summary", c.Run, c.DryRun, c.Returned, c.Total})
}

// NotCollected says that some failed messages are in no dossier yet.
func NotCollected(waiting preview.Uncollected) string {
	return Number(waiting.Count) + " not collected: these failed messages are still in " + waiting.Queue +
		", and no verdict takes them into account."
}
