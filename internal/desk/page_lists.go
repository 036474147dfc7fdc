package desk

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/report"
)

const rowsPerPage = 50

// withSnapshot answers by itself, and returns nil, while there is no snapshot to show.
func (d *Desk) withSnapshot(w http.ResponseWriter, r *http.Request) (s *snapshot, notices []string) {
	s, err := d.snapshots.current(r.Context())
	switch {
	case s == nil && err != nil:
		d.unreadable(w, err)
	case s == nil:
		render(d, w, http.StatusOK, "message", frame[string]{
			Title: "Looking", Reloads: true, Content: "reprise is reading the queues and asking the provider. This page reloads by itself.",
		})
	case err != nil:
		notices = []string{"These figures are from an earlier look. The latest one failed: " + err.Error()}
	}
	return s, notices
}

func (d *Desk) overview(w http.ResponseWriter, r *http.Request) {
	s, notices := d.withSnapshot(w, r)
	if s == nil {
		return
	}
	title := "Open: " + report.Total(s.Total)
	commands := s.Commands
	if s.Total.Count == 0 {
		title = "Nothing is open"
		commands = []string{"reprise preview --all --since 7d --html post-mortem.html"}
	}
	if len(commands) == 0 {
		commands = []string{"reprise status"}
	}
	render(d, w, http.StatusOK, "overview", frame[*snapshot]{
		Title: title, Tab: "/", Notices: slices.Concat(notices, s.Notices), Commands: commands, Content: s,
	})
}

// filter narrows a list. An empty field matches everything.
type filter struct {
	Flow, Class, Code string
}

func (f filter) takes(r *row) bool {
	return (f.Flow == "" || f.Flow == r.Flow) && (f.Class == "" || f.Class == r.Class) && (f.Code == "" || f.Code == string(r.Code))
}

func (f filter) link(page int) string {
	query := url.Values{"flow": {f.Flow}, "class": {f.Class}, "code": {f.Code}, "page": {strconv.Itoa(page)}}
	return "/dossiers?" + query.Encode()
}

// flags are those that make a command select what the filter does.
func (f filter) flags() string {
	class := strings.Replace(f.Class, report.Waiting, string(dossier.ToArbitrate), 1)
	flags := ""
	for _, flag := range [][2]string{{"flow", f.Flow}, {"class", class}, {"code", f.Code}} {
		if flag[1] != "" {
			flags += " --" + flag[0] + " " + report.Quote(flag[1])
		}
	}
	return flags
}

type listPage struct {
	*snapshot
	Filter                filter
	Flows, Classes, Codes []string
	Rows                  []row
	Page, Pages           int
	Previous, Next        string
}

func (d *Desk) list(w http.ResponseWriter, r *http.Request) {
	s, notices := d.withSnapshot(w, r)
	if s == nil {
		return
	}
	query := r.URL.Query()
	list := listPage{snapshot: s, Filter: filter{Flow: query.Get("flow"), Class: query.Get("class"), Code: query.Get("code")}}
	list.offerChoices()
	var total dossier.Totals
	var matches []int32
	for i := range s.rows {
		if list.Filter.takes(&s.rows[i]) {
			total.Add(s.rows[i].Amount)
			matches = append(matches, int32(i))
		}
	}
	wanted, _ := strconv.Atoi(query.Get("page")) // anything else is the first page
	list.turnTo(wanted, matches)
	render(d, w, http.StatusOK, "list", frame[listPage]{
		Title: report.Total(total), Tab: "/dossiers", Notices: notices, Commands: list.commands(), Content: list,
	})
}

func (l *listPage) offerChoices() {
	add := func(choices []string, choice string) []string {
		if choice == "" || slices.Contains(choices, choice) {
			return choices
		}
		return append(choices, choice)
	}
	for _, group := range l.Groups {
		l.Flows = add(l.Flows, group.Flow)
		l.Classes = add(l.Classes, report.ShownClass(group))
		l.Codes = add(l.Codes, string(group.Code))
	}
	// A filter that no longer matches anything must still show as chosen.
	l.Flows = add(l.Flows, l.Filter.Flow)
	l.Classes = add(l.Classes, l.Filter.Class)
	l.Codes = add(l.Codes, l.Filter.Code)
}

func (l *listPage) turnTo(page int, matches []int32) {
	l.Pages = max(1, (len(matches)+rowsPerPage-1)/rowsPerPage)
	l.Page = min(max(page, 1), l.Pages)
	for _, i := range matches[(l.Page-1)*rowsPerPage : min(l.Page*rowsPerPage, len(matches))] {
		l.Rows = append(l.Rows, l.rows[i])
	}
	if l.Page > 1 {
		l.Previous = l.Filter.link(l.Page - 1)
	}
	if l.Page < l.Pages {
		l.Next = l.Filter.link(l.Page + 1)
	}
}

// commands suggests the step for the list's class, if it has just one.
func (l *listPage) commands() []string {
	flags := l.Filter.flags()
	look := "reprise preview" + flags
	if len(l.Rows) == 0 || cmp.Or(l.Filter.Class, l.Filter.Code) == "" {
		return []string{look}
	}
	switch dossier.Class(l.Rows[0].Class) {
	case dossier.Converged:
		return []string{"reprise reconcile" + flags}
	case dossier.Replayable:
		return []string{"reprise replay" + flags + ` --limit 10 --reason "…"`}
	case dossier.ToFix, dossier.ToArbitrate:
		return []string{look, "reprise arbitrate" + flags}
	}
	return []string{look}
}
