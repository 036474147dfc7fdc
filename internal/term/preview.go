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

// terms explains the words of a preview, to someone who meets them there first.
const terms = "A dossier is one payment that went wrong. Its intention is your application's record of it. " +
	"Its effect is what the provider did, such as a charge."

// Preview prints totals and money first, then errors and dossiers, then what to type. If that is too tall for the
// screen, the lists come first, so that the totals and the commands stay in sight.
func (o *Out) Preview(p report.Preview) {
	if o.JSON {
		report.PreviewJSON(o.Stdout, p)
		return
	}
	if len(p.Flows) == 0 {
		o.Printf("The configuration has no flow.\n")
	}
	totalsFirst := func(o *Out) { o.totalsFirst(p) }
	if !o.overflows(totalsFirst) {
		totalsFirst(o)
		return
	}
	o.listsFirst(p)
	explained := func(o *Out) { o.totalsLast(p, withGists) }
	if o.overflows(explained) {
		o.totalsLast(p, withoutGists)
	} else {
		explained(o)
	}
}

// The columns of a table of groups. On a narrow screen, a gist can take a second line.
const (
	withGists    = 5
	withoutGists = 4
)

func (o *Out) totalsFirst(p report.Preview) {
	termsExplained := false
	for i, flow := range p.Flows {
		if i > 0 {
			o.Printf("\n")
		}
		o.flowTitle(p, flow)
		if !termsExplained && p.Digest(flow).Count > 0 {
			o.aside(terms, "  ")
			termsExplained = true
		}
		o.flowTotals(p, flow, withGists)
		o.flowLists(p, flow)
		o.Commands(nextCommands(p, flow)...)
	}
	o.strays(p.Strays)
	o.backlog(p.Uncollected)
	o.halt(p.Halt)
}

func (o *Out) listsFirst(p report.Preview) {
	o.aside(terms, "  ")
	for _, flow := range p.Flows {
		if p.Digest(flow).Count > 0 {
			o.Printf("\n%s\n", Bold("Dossiers of "+report.Safe(flow.Name)))
			o.flowLists(p, flow)
		}
	}
	o.strays(p.Strays)
}

func (o *Out) totalsLast(p report.Preview, columns int) {
	var commands []string
	var all dossier.Totals
	for _, flow := range p.Flows {
		o.Printf("\n")
		o.flowTitle(p, flow)
		o.flowTotals(p, flow, columns)
		for _, next := range nextCommands(p, flow) {
			if !slices.Contains(commands, next) {
				commands = append(commands, next)
			}
		}
		all.Merge(p.Digest(flow).Total)
	}
	if len(p.Flows) > 1 {
		o.Paragraph("In all flows: " + report.Total(all) + ".")
	}
	if len(p.Strays) > 0 {
		o.Paragraph("Some failures belong to no flow. They are listed above.")
	}
	o.backlog(p.Uncollected)
	o.halt(p.Halt)
	o.Commands(commands...)
}

func nextCommands(p report.Preview, flow *preview.Flow) []string {
	return report.NextCommands(p.Digest(flow).Sample, " --flow "+report.Quote(flow.Name)+p.Selection)
}

func (o *Out) halt(halt *audit.Halt) {
	if halt != nil {
		o.Paragraph(o.Zone.HaltNotice(halt) + ".")
	}
}

func (o *Out) strays(strays []preview.Stray) {
	if len(strays) == 0 {
		return
	}
	var rows [][]string
	title := "Failed messages that belong to no flow"
	for _, stray := range strays {
		if strings.HasPrefix(stray.Queue, "reprise_kit.") {
			title = "Failed messages and unresolved rows of the kit that belong to no flow"
		}
		rows = append(rows, []string{report.Number(stray.Count), report.Safe(stray.Type), report.Safe(stray.Queue)})
	}
	o.Printf("\n%s\n", Bold(title))
	o.Table([]string{">COUNT", "TYPE", "QUEUE"}, rows)
}

func (o *Out) flowTitle(p report.Preview, flow *preview.Flow) {
	d := p.Digest(flow)
	title := []string{Bold(report.Safe(flow.Name)), report.Count(d.Open, "open dossier")}
	if closed := d.Count - d.Open; closed > 0 {
		title = append(title, report.Number(closed)+" closed")
	}
	if flow.Provider == nil {
		title = append(title, "no provider")
	} else {
		title = append(title, report.Safe(flow.Provider.Info().Title), report.Count(p.View.Requests(flow), "request"))
	}
	o.title(title...)
}

// flowTotals prints a flow's money by verdict, and its warnings.
func (o *Out) flowTotals(p report.Preview, flow *preview.Flow, columns int) {
	d := p.Digest(flow)
	if d.Count == 0 {
		return
	}
	rows := groupRows(d.Groups())
	if len(rows) > 1 {
		sums := strings.Join(report.Sums(d.Total.Decimals()), "\n")
		rows = append(rows, []string{Bold("total"), "", report.Number(d.Count), sums, ""})
	}
	for i := range rows {
		rows[i] = rows[i][:columns]
	}
	o.Table(groupHeader[:columns], rows)
	for _, warning := range d.Warnings(o.Zone) {
		o.Paragraph(warning)
	}
}

// flowLists prints a flow's commonest errors and its most urgent dossiers.
func (o *Out) flowLists(p report.Preview, flow *preview.Flow) {
	d := p.Digest(flow)
	if common := d.CommonestErrors(); len(common) > 0 {
		var rows [][]string
		for _, e := range common {
			rows = append(rows, []string{report.Number(e.Count), report.Clip(e.Error, 86)})
		}
		o.Table([]string{">DOSSIERS", "COMMONEST ERRORS"}, rows)
	}
	if d.Count > 0 {
		o.dossiers(d, p.Limit)
	}
}

func classCell(g audit.Group) string {
	if g.Waiting {
		return "(waiting)"
	}
	return coloured(g.Class)
}

var groupHeader = []string{"CLASS", "CODE", ">DOSSIERS", ">AMOUNT", ""}

func (o *Out) groups(groups []audit.Group) { o.Table(groupHeader, groupRows(groups)) }

func groupRows(groups []audit.Group) [][]string {
	var rows [][]string
	for _, g := range groups {
		rows = append(rows, []string{classCell(g), string(g.Code), report.Number(g.Count),
			strings.Join(report.Sums(g.Amounts), "\n"), classify.Gist(g.Code)})
	}
	return rows
}

func (o *Out) dossiers(d *report.Digest, limit int) {
	if limit == 0 {
		return
	}
	listed := report.MostUrgent(d.Sample, limit)
	header := []string{"KEY", "REFERENCE", ">AMOUNT", "INTENTION", "EFFECT", "CODE"}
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
			o.aside(report.Name(c.ID)+": "+report.Safe(c.Verdict.Why), "    ")
		}
		if note := report.LastNote(c); note != "" {
			o.Printf("%s\n", fold(report.Name(c.ID)+assigned(c)+": "+report.Clip(note, 200), "  ", "    "))
		}
	}
}

func assigned(c *preview.Case) string {
	if assignee := c.Past().Assignee; assignee != "" {
		return ", assigned to " + report.Safe(assignee)
	}
	return ""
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
