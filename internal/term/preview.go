package term

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
)

// List takes in one case of a preview. In JSON it is printed at once.
func (o *Out) List(p *report.Preview, c *preview.Case) {
	if o.JSON {
		p.AddJSON(o.Stdout, c)
		return
	}
	p.Add(c)
}

// Preview prints totals and money first, then errors and dossiers, then what to type.
func (o *Out) Preview(p report.Preview) {
	if o.JSON {
		report.PreviewJSON(o.Stdout, p)
		return
	}
	if len(p.Flows) == 0 {
		o.Printf("The configuration has no flow.\n")
	}
	for i, flow := range p.Flows {
		if i > 0 {
			o.Printf("\n")
		}
		o.previewFlow(p, flow, p.Digest(flow))
	}
	if len(p.Strays) > 0 {
		var rows [][]string
		title := "Failed messages that belong to no flow"
		for _, stray := range p.Strays {
			if strings.HasPrefix(stray.Queue, "reprise_kit.") {
				title = "Failed messages and unresolved rows of the kit that belong to no flow"
			}
			rows = append(rows, []string{report.Number(stray.Count), report.Safe(stray.Type), report.Safe(stray.Queue)})
		}
		o.Printf("\n%s\n", Bold(title))
		o.Table([]string{">COUNT", "TYPE", "QUEUE"}, rows)
	}
	o.backlog(p.Uncollected)
	if p.Halt != nil {
		o.Paragraph(report.HaltNotice(p.Halt) + ".")
	}
}

func (o *Out) previewFlow(p report.Preview, flow *preview.Flow, d *report.Digest) {
	title := []string{Bold(report.Safe(flow.Name)), report.Count(d.Open, "open dossier")}
	if closed := d.Count - d.Open; closed > 0 {
		title = append(title, report.Number(closed)+" closed")
	}
	if flow.Provider == nil {
		title = append(title, "no provider")
	} else {
		title = append(title, report.Safe(flow.Provider.Info().Title), report.Count(p.View.Requests(flow), "request"))
	}
	o.Printf("%s\n", strings.Join(title, " · "))
	if d.Count == 0 {
		return
	}
	o.groups(d.Groups())
	for _, warning := range d.Warnings() {
		o.Paragraph(warning)
	}
	if common := d.CommonestErrors(); len(common) > 0 {
		var rows [][]string
		for _, e := range common {
			rows = append(rows, []string{report.Number(e.Count), report.Clip(e.Error, 86)})
		}
		o.Table([]string{">DOSSIERS", "COMMONEST ERRORS"}, rows)
	}
	o.dossiers(d, p.Limit)
	o.Commands(report.NextCommands(d.Sample, " --flow "+report.Quote(flow.Name)+p.Selection)...)
}

func classCell(g audit.Group) string {
	if g.Waiting {
		return "(waiting)"
	}
	return coloured(g.Class)
}

func (o *Out) groups(groups []audit.Group) {
	var rows [][]string
	for _, g := range groups {
		rows = append(rows, []string{classCell(g), string(g.Code), report.Number(g.Count),
			strings.Join(report.Sums(g.Amounts), "\n"), classify.Gist(g.Code)})
	}
	o.Table([]string{"CLASS", "CODE", ">DOSSIERS", ">AMOUNT", ""}, rows)
}

func (o *Out) dossiers(d *report.Digest, limit int) {
	if limit == 0 {
		return
	}
	listed := report.MostUrgent(d.Sample, limit)
	header := []string{"KEY", "REFERENCE", ">AMOUNT", "LOCAL STATE", "PROVIDER", "CODE"}
	ordered := slices.ContainsFunc(listed, func(c *preview.Case) bool { return len(c.Waiters(1)) > 0 })
	if ordered {
		header = append(header, "WAITING ON IT")
	}
	var rows [][]string
	for _, c := range listed {
		row := []string{report.Name(c.ID), orDash(c.Reference), orDash(report.Amount(c.Amount)), localState(c),
			evidenceOf(c), string(c.Verdict.Code)}
		if ordered {
			row = append(row, waitersCell(c))
		}
		rows = append(rows, row)
	}
	o.Table(header, rows)
	if more := d.Count - len(listed); more > 0 {
		o.Printf("  %s\n", Faint("and "+report.Number(more)+" more; --limit lists more, --code picks a group"))
	}
	// A broken record is mended from its reason, which no column holds.
	for _, c := range listed {
		code := c.Verdict.Code
		if code == dossier.Undecodable || code == dossier.InvalidRecord || code == dossier.DuplicateEffect {
			o.Printf("%s\n", Faint(fold(report.Name(c.ID)+": "+report.Safe(c.Verdict.Why), "  ", "    ")))
		}
	}
}

// waitersCell names up to two of the dossiers that wait on this one.
func waitersCell(c *preview.Case) string {
	waiters := report.Names(c.Waiters(3))
	if len(waiters) > 2 {
		return report.Safe(strings.Join(waiters[:2], ", ")) + " and more"
	}
	return report.Safe(strings.Join(waiters, ", "))
}

// evidenceOf does not blame the provider for a broken record that it was never asked about.
func evidenceOf(c *preview.Case) string {
	if c.Verdict.Evidence == dossier.Unreachable && c.Answer.Coverage == nil && !c.Unreachable() {
		return "not asked"
	}
	return orDash(string(c.Verdict.Evidence))
}

func localState(c *preview.Case) string {
	if c.Intention == nil {
		return "-"
	}
	return orDash(cmp.Or(string(c.State()), c.Intention.Stored))
}
