package term

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

const commonErrors = 3

// Preview is a judged selection. Its cases come through List, and need not be in Result.
type Preview struct {
	*preview.Result
	View *preview.View
	// Limit bounds the dossiers listed, per flow in a table. Totals count everything.
	Limit int
	// Selection repeats the selection flags other than --flow, each after a space.
	Selection string
	Halt      *audit.Halt

	// digests has one for each flow, or in JSON one under nil for all.
	digests map[*preview.Flow]*digest
}

func (p *Preview) digest(flow *preview.Flow, listed int) *digest {
	if p.digests == nil {
		p.digests = map[*preview.Flow]*digest{}
	}
	if p.digests[flow] == nil {
		p.digests[flow] = newDigest(listed)
	}
	return p.digests[flow]
}

// List takes in one case of a preview. In JSON it is printed at once.
func (o *Out) List(p *Preview, c *preview.Case) {
	if !o.JSON {
		p.digest(c.Flow, p.Limit).add(c)
		return
	}
	all := p.digest(nil, 0)
	all.add(c)
	if all.count <= p.Limit {
		Line(o, Dossier(c))
	}
}

// Preview prints totals and money first, then errors and dossiers, then what to type.
func (o *Out) Preview(p Preview) {
	if o.JSON {
		o.previewJSON(p)
		return
	}
	if len(p.Flows) == 0 {
		o.Printf("The configuration has no flow.\n")
	}
	for i, flow := range p.Flows {
		if i > 0 {
			o.Printf("\n")
		}
		o.previewFlow(p, flow, p.digest(flow, 0))
	}
	if len(p.Strays) > 0 {
		var rows [][]string
		title := "Failed messages that belong to no flow"
		for _, stray := range p.Strays {
			if strings.HasPrefix(stray.Queue, "reprise_kit.") {
				title = "Failed messages and unresolved rows of the kit that belong to no flow"
			}
			rows = append(rows, []string{Number(stray.Count), Safe(stray.Type), Safe(stray.Queue)})
		}
		o.Printf("\n%s\n", Bold(title))
		o.Table([]string{">COUNT", "TYPE", "QUEUE"}, rows)
	}
	if p.Halt != nil {
		o.Paragraph(HaltNotice(p.Halt) + ".")
	}
}

// HaltNotice says who halted sending.
func HaltNotice(halt *audit.Halt) string {
	return "Sending is halted " + HaltedBy(halt)
}

// HaltedBy is what follows the words "sending is halted".
func HaltedBy(halt *audit.Halt) string {
	return fmt.Sprintf("by %s, as of %s (%s); \"reprise unhalt\" allows it again", halt.Author, Moment(halt.At), halt.Reason)
}

func (o *Out) previewFlow(p Preview, flow *preview.Flow, d *digest) {
	title := []string{Bold(Safe(flow.Name)), Count(d.open, "open dossier")}
	if closed := d.count - d.open; closed > 0 {
		title = append(title, Number(closed)+" closed")
	}
	if flow.Provider == nil {
		title = append(title, "no provider")
	} else {
		title = append(title, Safe(flow.Provider.Info().Title), Count(p.View.Requests(flow), "request"))
	}
	o.Printf("%s\n", strings.Join(title, " · "))
	if d.count == 0 {
		return
	}
	o.groups(d.groups.Groups())
	for _, warning := range d.warnings() {
		o.Paragraph(warning)
	}
	if common := d.errors.Commonest(commonErrors); len(common) > 0 {
		var rows [][]string
		for _, e := range common {
			rows = append(rows, []string{Number(e.Count), clip(e.Error, 86)})
		}
		o.Table([]string{">DOSSIERS", "COMMONEST ERRORS"}, rows)
	}
	o.dossiers(d, p.Limit)
	o.Commands(nextCommands(d.sample, " --flow "+Quote(flow.Name)+p.Selection)...)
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
		rows = append(rows, []string{classCell(g), string(g.Code), Number(g.Count), strings.Join(Sums(g.Amounts), "\n"), classify.Gist(g.Code)})
	}
	o.Table([]string{"CLASS", "CODE", ">DOSSIERS", ">AMOUNT", ""}, rows)
}

// mostUrgent puts first those that need a person: the others need only a command, or time.
func mostUrgent(cases []*preview.Case, limit int) []*preview.Case {
	var ranks [5][]*preview.Case
	for _, c := range cases {
		rank := 4
		switch {
		case c.Verdict.Code == dossier.DuplicateEffect:
			rank = 0
		case c.Verdict.Class == dossier.ToArbitrate && !c.Verdict.Waiting():
			rank = 1
		case c.NeedsPerson():
			rank = 2
		case c.Open:
			rank = 3
		}
		if len(ranks[rank]) < limit {
			ranks[rank] = append(ranks[rank], c)
		}
	}
	listed := slices.Concat(ranks[:]...)
	return listed[:min(limit, len(listed))]
}

func (o *Out) dossiers(d *digest, limit int) {
	if limit == 0 {
		return
	}
	listed := mostUrgent(d.sample, limit)
	header := []string{"KEY", "REFERENCE", ">AMOUNT", "LOCAL STATE", "PROVIDER", "CODE"}
	ordered := slices.ContainsFunc(listed, func(c *preview.Case) bool { return len(c.Waiters(1)) > 0 })
	if ordered {
		header = append(header, "WAITING ON IT")
	}
	var rows [][]string
	for _, c := range listed {
		row := []string{name(c.ID), orDash(c.Reference), orDash(Amount(c.Amount)), localState(c), evidenceOf(c), string(c.Verdict.Code)}
		if waiters := names(c.Waiters(3)); ordered && len(waiters) == 3 {
			row = append(row, Safe(strings.Join(waiters[:2], ", "))+" and more")
		} else if ordered {
			row = append(row, Safe(strings.Join(waiters, ", ")))
		}
		rows = append(rows, row)
	}
	o.Table(header, rows)
	if more := d.count - len(listed); more > 0 {
		o.Printf("  %s\n", Faint("and "+Number(more)+" more; --limit lists more, --code picks a group"))
	}
	// A broken record is mended from its reason, which no column holds.
	for _, c := range listed {
		if code := c.Verdict.Code; code == dossier.Undecodable || code == dossier.InvalidRecord || code == dossier.DuplicateEffect {
			o.Printf("%s\n", Faint(fold(name(c.ID)+": "+Safe(c.Verdict.Why), "  ", "    ")))
		}
	}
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

func (o *Out) previewJSON(p Preview) {
	all := p.digest(nil, 0)
	groups := all.groups.Groups()
	requests := map[string]int{}
	for _, flow := range p.Flows {
		if flow.Provider != nil {
			requests[flow.ProviderName()] = p.View.Requests(flow)
		}
	}
	Line(o, struct {
		Type string `json:"type"`
		tally
		Dossiers int                  `json:"dossiers"`
		Groups   []audit.Group        `json:"groups"`
		Errors   []preview.ErrorCount `json:"errors"`
		NoFlow   []preview.Stray      `json:"no_flow"`
		Requests map[string]int       `json:"requests"`
		Halt     *audit.Halt          `json:"halt,omitempty"`
	}{"summary", tallyOf(groups), all.count, groups, all.errors.Commonest(commonErrors), p.Strays, requests, p.Halt})
}
