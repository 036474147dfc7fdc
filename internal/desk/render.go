package desk

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/report"
)

//go:embed pages/*.html
var pageFiles embed.FS

//go:embed pages/desk.css
var deskStyle string

// frame is what every page has around its own content.
type frame[Content any] struct {
	Title string
	// Tab is the address of the entry of the menu that the page belongs to.
	Tab     string
	Query   string
	Notices []string
	// Commands are the next steps, for someone who has a shell.
	Commands []string
	// Reloads makes the browser ask again in a few seconds.
	Reloads  bool
	Database string
	Now      time.Time
	Content  Content
}

func parsePages(zone report.Zone) *template.Template {
	pages := template.New("").Funcs(functions).Funcs(template.FuncMap{"moment": zone.Moment})
	return template.Must(pages.ParseFS(pageFiles, "pages/*.html"))
}

var functions = template.FuncMap{
	"safe":       report.Safe,
	"clip":       report.Clip,
	"number":     report.Number,
	"deed":       report.Deed,
	"outcome":    report.ShownOutcome,
	"lastNote":   report.LastNote,
	"amount":     report.Amount,
	"sums":       report.Sums,
	"reversal":   report.Reversal,
	"name":       report.Name,
	"shownClass": report.ShownClass,
	"gist":       classify.Gist,
	"link":       linkTo,
	"age":        func(then, now time.Time) string { return humanize.RelTime(then, now, "ago", "from now") },
}

// linkTo puts a dossier's names in the query, since a key can hold anything, even "/" or "..".
func linkTo(id dossier.ID) string {
	query := url.Values{"flow": {id.Flow}, "key": {id.Name()}}
	if id.Scope != "" {
		query.Set("scope", id.Scope)
	}
	return "/dossier?" + query.Encode()
}

// render draws the whole page before it sends any, so that a fault never leaves half of one.
func render[Content any](d *Desk, w http.ResponseWriter, status int, name string, page frame[Content]) {
	page.Database = d.ops.Sources().Database
	page.Now = d.ops.Now()
	var html bytes.Buffer
	if err := d.pages.ExecuteTemplate(&html, name+".html", page); err != nil {
		http.Error(w, "The page could not be drawn: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w)
}

func (d *Desk) problem(w http.ResponseWriter, status int, text string) {
	page := frame[string]{Title: http.StatusText(status), Content: text}
	if status >= http.StatusInternalServerError {
		page.Commands = []string{"reprise doctor"}
	}
	render(d, w, status, "message", page)
}

func (d *Desk) unreadable(w http.ResponseWriter, err error) {
	d.problem(w, http.StatusServiceUnavailable, "This could not be read: "+err.Error())
}

func serveStyle(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	_, _ = io.WriteString(w, report.Style+deskStyle)
}
