package report

import (
	"html/template"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/preview"
)

// Overview gathers the figures of a page as the cases stream by, so that they need not all be held.
type Overview struct {
	*Digest
	failures []failure
}

// NewOverview starts with no case.
func NewOverview() *Overview { return &Overview{Digest: newDigest(0)} }

// Add counts a case.
func (o *Overview) Add(c *preview.Case) {
	o.add(c)
	if at := failedAt(c); !at.IsZero() {
		o.failures = append(o.failures, failure{at.Unix(), slices.Index(shownClasses, ShownClassOf(c))})
	}
}

// Figures draws the money by class and the chart of failures, as a page of PreviewPage has them. It needs Style.
func (o *Overview) Figures(zone Zone) (template.HTML, error) {
	figures := page{Cards: cards(o.Groups()), ChartTitle: "Failures over time"}
	figures.Chart = plot(o.failures, shownClasses, zone)
	var html strings.Builder
	err := pageTemplate().ExecuteTemplate(&html, "figures", figures)
	return template.HTML(html.String()), err // the template has escaped it
}
