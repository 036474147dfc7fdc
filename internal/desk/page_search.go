package desk

import (
	"net/http"
	"strings"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
)

type searchPage struct {
	Rows []row
	// Cut means that there may be more matches.
	Cut bool
}

func (d *Desk) search(w http.ResponseWriter, r *http.Request) {
	text := strings.TrimSpace(r.URL.Query().Get("q"))
	found, err := d.watch.Find(r.Context(), text)
	switch {
	case ops.IsRefusal(err):
		d.problem(w, http.StatusBadRequest, "Type an order's reference, a key, a payment's id or a customer's details: "+err.Error()+".")
		return
	case err != nil:
		d.unreadable(w, err)
		return
	case len(found) == 1:
		http.Redirect(w, r, linkTo(found[0].ID), http.StatusSeeOther)
		return
	}
	page := searchPage{Cut: len(found) >= preview.MaxMatches}
	title := report.Count(len(found), "dossier") + " found"
	if page.Cut {
		found = found[:preview.MaxMatches]
		title = report.Count(len(found), "dossier") + " or more found"
	}
	for _, c := range found {
		match := rowOf(c)
		if c.Unasked() {
			match.Class = ""
		}
		page.Rows = append(page.Rows, match)
	}
	render(d, w, http.StatusOK, "search", frame[searchPage]{
		Title: title, Query: text,
		Commands: []string{"reprise show -- " + report.Quote(text)}, Content: page,
	})
}
