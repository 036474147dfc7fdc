package desk

import (
	"html/template"
	"net/http"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/reprise/reprise/docs/runbooks"
	"github.com/reprise/reprise/internal/report"
)

type runbookGroup struct {
	Title string
	Pages []runbooks.Page
}

func (d *Desk) runbooks(w http.ResponseWriter, _ *http.Request) {
	ofKind := func(kind string) []runbooks.Page {
		return slices.DeleteFunc(runbooks.All(), func(page runbooks.Page) bool { return report.RunbookKind(page) != kind })
	}
	groups := []runbookGroup{
		{"Incidents", ofKind(report.KindIncident)},
		{"Codes", ofKind(report.KindCode)},
		{"Alerts", ofKind(report.KindAlert)},
	}
	render(d, w, http.StatusOK, "runbooks", frame[[]runbookGroup]{
		Title: "Runbooks", Tab: "/runbooks", Commands: []string{"reprise explain provider-outage"}, Content: groups,
	})
}

func (d *Desk) runbook(w http.ResponseWriter, r *http.Request) {
	pages := runbooks.All()
	i := slices.IndexFunc(pages, func(page runbooks.Page) bool { return page.Name == r.PathValue("name") })
	if i < 0 {
		d.problem(w, http.StatusNotFound, "There is no such runbook.")
		return
	}
	page := pages[i]
	_, body, _ := strings.Cut(page.Markdown, "\n")
	html, err := runbookHTML([]byte(body))
	if err != nil {
		d.unreadable(w, err)
		return
	}
	render(d, w, http.StatusOK, "runbook", frame[template.HTML]{
		Title: page.Name + ": " + page.Title, Tab: "/runbooks", Commands: []string{"reprise explain " + page.Name}, Content: html,
	})
}

// runbookHTML keeps the links between runbooks. The rest of the manual is not in the program, so a
// link to it becomes its text.
func runbookHTML(source []byte) (template.HTML, error) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table))
	document := markdown.Parser().Parse(text.NewReader(source))
	var links []*ast.Link
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, isLink := node.(*ast.Link); isLink && entering {
			links = append(links, link)
		}
		return ast.WalkContinue, nil
	})
	for _, link := range links {
		name, _, isPage := strings.Cut(string(link.Destination), ".md")
		if isPage && !strings.Contains(name, "/") {
			link.Destination = []byte("/runbooks/" + name)
			continue
		}
		parent := link.Parent()
		for link.HasChildren() {
			parent.InsertBefore(parent, link, link.FirstChild())
		}
		parent.RemoveChild(parent, link)
	}
	var html strings.Builder
	err := markdown.Renderer().Render(&html, source, document)
	return template.HTML(html.String()), err // the runbooks are the program's own text
}
