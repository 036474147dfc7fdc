package term

import (
	"strings"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/purge"
)

// Chores says, for a prompt, what a purge is about to erase.
func Chores(chores []*purge.Chore) []string {
	var lines []string
	for _, c := range chores {
		if c.Count > 0 {
			lines = append(lines, strings.TrimSpace(c.Flow+" "+c.Name())+", "+c.Kind.Words()+": "+Number(c.Count))
		}
	}
	return lines
}

// Purge prints what was erased or, in a dry run, what would be. run is 0 when nothing was.
func (o *Out) Purge(chores []*purge.Chore, run audit.RunID, dryRun bool) {
	if o.JSON {
		o.purgeJSON(chores, run, dryRun)
		return
	}
	total := Count(purge.Total(chores), "item")
	heading := ">ERASED"
	switch {
	case len(chores) == 0:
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
	for _, c := range chores {
		which := "key " + name(c.ID)
		if !c.Before.IsZero() {
			which = "before " + Moment(c.Before)
		}
		rows = append(rows, []string{Safe(c.Flow), c.Kind.Words(), which, Number(c.Count), Number(c.Spared)})
		spared = spared + c.Spared
	}
	o.Table([]string{"FLOW", "WHAT", "WHICH", heading, ">SPARED"}, rows)
	if spared > 0 {
		o.Paragraph("What is spared is still needed: by an open dossier, a recent decision, a live message or the relay.")
	}
}

func (o *Out) purgeJSON(chores []*purge.Chore, run audit.RunID, dryRun bool) {
	for _, c := range chores {
		Line(o, struct {
			Type   string     `json:"type"`
			Flow   string     `json:"flow"`
			Key    string     `json:"key,omitempty"`
			Kind   purge.Kind `json:"kind"`
			Before time.Time  `json:"before,omitzero"`
			Count  int        `json:"count"`
			Spared int        `json:"spared"`
		}{"purge", c.Flow, c.Name(), c.Kind, c.Before.UTC(), c.Count, c.Spared})
	}
	Line(o, struct {
		Type   string      `json:"type"`
		Run    audit.RunID `json:"run,omitempty"`
		DryRun bool        `json:"dry_run"`
		Count  int         `json:"count"`
	}{"summary", run, dryRun, purge.Total(chores)})
}
