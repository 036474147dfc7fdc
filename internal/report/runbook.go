package report

import (
	"io"
	"slices"

	"github.com/reprise/reprise/docs/runbooks"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
)

// The kinds of runbook.
const (
	KindIncident = "incident"
	KindCode     = "code"
	KindAlert    = "alert"
)

// RunbookKind says what a page is about.
func RunbookKind(page runbooks.Page) string {
	switch {
	case slices.Contains(runbooks.Incidents, page.Name):
		return KindIncident
	case classify.Rank(dossier.Code(page.Name)) >= 0:
		return KindCode
	}
	return KindAlert
}

// RunbooksJSON writes a line for each page, then a summary.
func RunbooksJSON(w io.Writer, pages ...runbooks.Page) {
	for _, page := range pages {
		Line(w, struct {
			Type string `json:"type"`
			Kind string `json:"kind"`
			runbooks.Page
		}{"runbook", RunbookKind(page), page})
	}
	Line(w, struct {
		Type     string `json:"type"`
		Runbooks int    `json:"runbooks"`
	}{"summary", len(pages)})
}
