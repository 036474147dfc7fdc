package term

import (
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/purge"
	"github.com/reprise/reprise/internal/report"
)

// Erasures says, for a prompt, what a purge is about to erase.
func Erasures(erasures []*purge.Erasure) []string {
	var lines []string
	for _, c := range erasures {
		if c.Count > 0 {
			lines = append(lines, strings.TrimSpace(c.Flow+" "+c.Name())+", "+c.Kind.Words()+": "+report.Number(c.Count))
		}
	}
	return lines
}

// Purge prints what was erased or, in a dry run, what would be. run is 0 when nothing was.
func (o *Out) Purge(erasures []*purge.Erasure, run audit.RunID, dryRun bool) {
	if o.JSON {
		report.PurgeJSON(o.Stdout, erasures, run, dryRun)
		return
	}
	total := report.Count(purge.Total(erasures), "item")
	heading := ">ERASED"
	switch {
	case len(erasures) == 0:
		o.Printf("Nothing expires: no flow has a \"retention\", of its own or on kit intentions.\n")
		return
	case dryRun:
		heading = ">TO ERASE"
		o.Printf("%s · dry run · %s would be erased\n", Bold("purge"), total)
	case run == 0:
		o.Printf("%s · nothing to erase\n", Bold("purge"))
	default:
		o.Printf("%s · run %s · %s erased\n", Bold("purge"), run, total)
	}
	var rows [][]string
	spared := 0
	for _, c := range erasures {
		which := "key " + report.Name(c.ID)
		if !c.Before.IsZero() {
			which = "before " + o.Zone.Moment(c.Before)
		}
		rows = append(rows, []string{report.Safe(c.Flow), c.Kind.Words(), which, report.Number(c.Count),
			report.Number(c.Spared)})
		spared += c.Spared
	}
	o.Table([]string{"FLOW", "WHAT", "WHICH", heading, ">SPARED"}, rows)
	if spared > 0 {
		o.Paragraph("What is spared is still needed: by an open dossier, a recent decision, a live message or the relay.")
	}
}
