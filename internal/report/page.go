package report

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bojanz/currency"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// PageRows bounds the dossiers that a page lists, and PageRuns the runs. Its totals count everything.
const (
	PageRows = 200
	PageRuns = 50
)

//go:embed page.html
var pageSource string

// Style is the CSS of the pages, and of Overview's figures.
//
//go:embed page.css
var Style string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"safe": Safe, "clip": Clip, "number": Number, "deed": Deed, "sums": Sums, "gist": classify.Gist,
		"shownClass": ShownClass, "count": Count,
		"style": func() template.CSS { return template.CSS(Style) },
		"point": func(f float64) string { return strconv.FormatFloat(f, 'f', 1, 64) },
	}).Parse(pageSource))
})

// Origin says where a page comes from.
type Origin struct {
	Command, Database, Author, Version string
	At                                 time.Time
	Zone                               Zone
	// Runs are the journal's, around the time of the page's subject. Unread says why there is none, if they could not
	// be read.
	Runs   []audit.RunInfo
	Unread string
}

// page is what the template draws. Each kind of page leaves out the parts that it does not have.
type page struct {
	Origin
	Title, Lead string
	Notices     []string
	Cards       []card
	Accounts    []account
	ChartTitle  string
	Chart       *chart
	Groups      []audit.Group
	Comparisons []Comparison
	Outcomes    []card
	ErrorsTitle string
	Errors      []counted
	// PurgedErrors counts the dossiers whose error can no longer be read.
	PurgedErrors int
	Strays       []counted
	RunRows      []runRow
	// TagTitle heads the tags of Rows.
	TagTitle string
	Rows     []pageRow
	Unlisted int
}

// card is the count and money of one class, outcome or fate. Left is what a run left of it.
type card struct {
	Name, Meaning string
	Count         int
	Sums          []string
	Left          *card
}

type counted struct {
	Count int
	Text  string
}

// runRow is a run, as "who did what" shows it.
type runRow struct {
	audit.RunInfo
	Result, Open string
	Current      bool
}

type pageRow struct{ Key, Reference, Amount, Tag, TagWords, Code, Why string }

// Waiting is the class that reports show for what only needs time.
const Waiting = "waiting"

// shownClasses are the classes as reports show them: what only needs time is counted apart.
var shownClasses = []string{string(dossier.Converged), string(dossier.Replayable), string(dossier.ToFix),
	string(dossier.ToArbitrate), Waiting}

var shownClassMeanings = []string{"done already", "safe to send again", "needs a correction", "needs a decision",
	"needs only time"}

// ShownClass is a group's class, or Waiting.
func ShownClass(g audit.Group) string {
	if g.Waiting {
		return Waiting
	}
	return string(g.Class)
}

// sum adds up the dossiers and the money of groups.
func sum(groups []audit.Group) (count int, sums []string) {
	totals := map[string]currency.Amount{}
	decimals := map[string]string{}
	for _, g := range groups {
		count += g.Count
		for code, number := range g.Amounts {
			if amount, err := currency.NewAmount(number, code); err == nil {
				totals[code], _ = amount.Add(totals[code]) // of one currency
				decimals[code] = totals[code].Number()
			}
		}
	}
	return count, Sums(decimals)
}

func cards(groups []audit.Group) []card {
	all := make([]card, len(shownClasses))
	for i, name := range shownClasses {
		ofClass := slices.DeleteFunc(slices.Clone(groups), func(g audit.Group) bool { return ShownClass(g) != name })
		count, sums := sum(ofClass)
		all[i] = card{Name: name, Meaning: shownClassMeanings[i], Count: count, Sums: sums}
	}
	return all
}

// write draws the failures, and lists the runs that came after the first of them.
func (p *page) write(w io.Writer, failures []failure, series []string, current audit.RunID) error {
	p.Chart = plot(failures, series, p.Zone)
	for _, run := range p.Runs {
		if len(failures) > 0 && run.StartedAt.Unix() < failures[0].at && run.ID != current {
			continue
		}
		d := runRow{RunInfo: run, Result: run.Status, Current: run.ID == current}
		if r := run.Report; r != nil && len(r.Before) > 0 {
			before, _ := sum(r.Before)
			after, _ := sum(r.After)
			d.Result = strings.TrimSuffix(ResultsOf(run).String()+"; "+cmp.Or(r.Stopped, run.Status), "; finished")
			d.Open = Number(before) + " → " + Number(after)
		}
		p.RunRows = append(p.RunRows, d)
	}
	return pageTemplate().Execute(w, p)
}

// ShownClassOf is a case's class, or Waiting.
func ShownClassOf(c *preview.Case) string {
	return ShownClass(audit.Group{Class: c.Verdict.Class, Waiting: c.Verdict.Waiting()})
}
