package desk

import (
	"errors"
	"net/http"
	"strings"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
)

// maxEvents keeps the page of a dossier that has thousands of messages readable. The latest are shown.
const maxEvents = 200

// dossierPage takes from a preview.Detail only its case, its background and its timeline, so that no payload can be drawn.
type dossierPage struct {
	*preview.Case
	preview.Background
	Class    string
	Provider string
	Objects  []object
	Events   []report.Event
	// Earlier counts the events that are left out.
	Earlier int
}

// object is something that the provider holds.
type object struct {
	dossier.Effect
	// Note says why it is listed, if it is not an effect of the dossier.
	Note      string
	Dashboard string
}

func (d *Desk) dossier(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	detail, err := d.watch.Show(r.Context(), dossier.ID{Flow: query.Get("flow"), Scope: query.Get("scope"), Key: query.Get("key")})
	if errors.Is(err, ops.ErrNoDossier) {
		d.problem(w, http.StatusNotFound, "There is no such dossier. Try the search.")
		return
	}
	if err != nil {
		d.unreadable(w, err)
		return
	}
	c := detail.Case
	page := dossierPage{Case: c, Class: report.ShownClassOf(c), Objects: objectsOf(c), Events: report.Timeline(detail)}
	page.Background = detail.Background
	page.Earlier = max(0, len(page.Events)-maxEvents)
	page.Events = page.Events[page.Earlier:]
	if c.Flow.Provider != nil {
		page.Provider = c.Flow.Provider.Info().Title
	}
	render(d, w, http.StatusOK, "dossier", frame[dossierPage]{
		Title: report.Name(c.ID), Tab: "/dossiers", Commands: commandsFor(c), Content: page,
	})
}

func objectsOf(c *preview.Case) []object {
	var objects []object
	add := func(effect dossier.Effect, note string) {
		objects = append(objects, object{Effect: effect, Note: note, Dashboard: report.Dashboard(c, effect.ID)})
	}
	for _, effect := range c.Answer.Effects {
		add(effect, "")
	}
	if awaiting := c.Answer.Awaiting; awaiting != nil {
		add(*awaiting, "waits for the application")
	}
	for _, found := range c.Answer.LookAlikes {
		add(*found.Effect, "a look-alike: it has "+classify.Resemblance(found))
	}
	return objects
}

func commandsFor(c *preview.Case) []string {
	named := " --flow " + report.Quote(c.ID.Flow)
	if c.Scope != "" {
		named += " --scope " + report.Quote(c.Scope)
	}
	if strings.HasPrefix(c.Name(), "-") {
		named += " --"
	}
	named += " " + report.Quote(c.Name())
	switch next := report.Next(c); {
	case c.NeedsPerson():
		return []string{"reprise arbitrate" + named}
	case next != "":
		return []string{next}
	}
	return []string{"reprise show" + named}
}
