package term

import (
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/report"
)

// WalkStarts lists, by code, the dossiers that a walk will go through.
func (o *Out) WalkStarts(cases []*preview.Case) {
	if len(cases) == 0 {
		return
	}
	o.title(Bold("arbitrate"), report.Total(preview.Total(cases)))
	if len(cases) > 1 {
		o.groups(preview.Groups(cases))
	}
	o.Printf("\n")
}

// rule sets one screen of a walk apart from the one before.
func (o *Out) rule() { o.Printf("%s\n", Faint(strings.Repeat("─", min(pageWidth(), promptWidth())))) }

// Decided is a decision that a walk has recorded.
type Decided struct {
	Case   *preview.Case
	Ruling dossier.Ruling
	Run    audit.RunID
}

// String says that the decision is in the journal.
func (d Decided) String() string {
	return "Recorded " + string(d.Ruling) + " on " + report.Name(d.Case.ID) + ", as run " + d.Run.String() + "."
}

// WalkEnds sums a walk up. open lists its dossiers that are still open, and selection repeats its flags.
func (o *Out) WalkEnds(decided []Decided, open []*preview.Case, selection string) {
	o.rule()
	o.title(Bold("arbitrate"), report.Count(len(decided), "decision")+" recorded")
	if rows := decidedRows(decided); len(rows) > 0 {
		o.Table([]string{"DECISION", ">DOSSIERS", ">AMOUNT", "KEYS"}, rows)
	}
	// A look-up that failed on the way has settled nothing.
	isUndecided := func(c *preview.Case) bool { return c.NeedsPerson() || c.Unreachable() }
	undecided := preview.Filter(open, isUndecided)
	settled := preview.Filter(open, func(c *preview.Case) bool { return !isUndecided(c) })
	commands := report.NextCommands(settled, selection)
	if len(undecided) > 0 {
		o.Paragraph("Left for a person: " + report.Total(preview.Total(undecided)) + ".")
		commands = append(commands, "reprise arbitrate"+selection)
	} else {
		o.Paragraph("Nothing in this walk is left for a person.")
	}
	o.Commands(append(commands, "reprise preview"+selection)...)
}

func decidedRows(decided []Decided) [][]string {
	const namedKeys = 3
	var rows [][]string
	for _, ruling := range reconcile.Rulings {
		var total dossier.Totals
		var names []string
		for _, d := range decided {
			if d.Ruling == ruling {
				total.Add(d.Case.Amount)
				names = append(names, report.Name(d.Case.ID))
			}
		}
		if total.Count == 0 {
			continue
		}
		keys := strings.Join(names[:min(len(names), namedKeys)], ", ")
		if more := len(names) - namedKeys; more > 0 {
			keys += " and " + report.Number(more) + " more"
		}
		sums := strings.Join(report.Sums(total.Decimals()), "\n")
		rows = append(rows, []string{string(ruling), report.Number(total.Count), sums, keys})
	}
	return rows
}
