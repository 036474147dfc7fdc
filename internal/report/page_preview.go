package report

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// frame starts a page with what any selection has: its flows, its warnings and its strays.
func (p Preview) frame(origin Origin) page {
	p.digests = nil
	for _, c := range p.Cases {
		p.digest(c.Flow, 0).add(c)
	}
	out := page{Origin: origin}
	var flows []string
	for _, flow := range p.Flows {
		about := "no provider"
		if flow.Provider != nil {
			about = flow.Provider.Info().Title
		}
		flows = append(flows, flow.Name+" · "+about)
		for _, warning := range p.digest(flow, 0).Warnings(origin.Zone) {
			if len(p.Flows) > 1 {
				warning = flow.Name + ": " + warning
			}
			out.Notices = append(out.Notices, warning)
		}
	}
	out.Lead = strings.Join(flows, "; ")
	if p.Halt != nil {
		out.Notices = append(out.Notices, origin.Zone.HaltNotice(p.Halt)+".")
	}
	for _, waiting := range p.Uncollected {
		out.Strays = append(out.Strays, counted{waiting.Count, "not collected, still in " + waiting.Queue})
	}
	for _, stray := range p.Strays[:min(len(p.Strays), PageRows)] {
		out.Strays = append(out.Strays, counted{stray.Count, stray.Type + " in " + stray.Queue})
	}
	return out
}

func (p *page) addErrors(errors preview.ErrorTally) {
	for _, e := range errors.Commonest(5) {
		p.Errors = append(p.Errors, counted{e.Count, e.Error})
	}
}

// PreviewPage writes a selection of open dossiers as one HTML page that needs nothing else.
func PreviewPage(w io.Writer, p Preview, origin Origin) error {
	out := p.frame(origin)
	out.Title = Total(preview.Total(p.Cases))
	out.Groups = preview.Groups(p.Cases)
	out.Cards = cards(out.Groups)
	out.ChartTitle = "Failures over time"
	out.ErrorsTitle = "Commonest errors"
	out.TagTitle = "Class"
	errors := preview.ErrorTally{}
	for _, c := range p.Cases {
		errors.Add(c)
	}
	out.addErrors(errors)
	listed := MostUrgent(p.Cases, PageRows)
	for _, c := range listed {
		tag := ShownClassOf(c)
		out.Rows = append(out.Rows,
			pageRow{Name(c.ID), c.Reference, Amount(c.Amount), tag, tag, string(c.Verdict.Code), c.Verdict.Why})
	}
	out.Unlisted = len(p.Cases) - len(listed)
	var failures []failure
	for _, c := range p.Cases {
		if at := failedAt(c); !at.IsZero() {
			failures = append(failures, failure{at.Unix(), slices.Index(shownClasses, ShownClassOf(c))})
		}
	}
	return out.write(w, failures, shownClasses, 0)
}

// failedAt is zero for a dossier that shows no sign of ever having failed.
func failedAt(c *preview.Case) time.Time {
	switch {
	case len(c.Failed) > 0:
		return cmp.Or(c.Failed[0].FailedAt, c.LastTry)
	case c.History != nil:
		return cmp.Or(c.History.LastTry, c.LastTry)
	case c.Open || c.Verdict.Class != dossier.Converged:
		return c.LastTry
	}
	return time.Time{}
}
