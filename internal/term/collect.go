package term

import (
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
)

// Moves says, for a prompt, how many messages of each queue are about to move.
func Moves(moves []ops.Move) []string {
	var lines []string
	for _, move := range moves {
		lines = append(lines, report.Safe(move.Queue)+": "+report.Number(move.Count))
	}
	return lines
}

// Collection prints what "collect" moved or, in a dry run, what it would.
func (o *Out) Collection(c report.Collection) {
	if o.JSON {
		report.CollectionJSON(o.Stdout, c)
		return
	}
	verb := "collected"
	if c.Returned {
		verb = "returned"
	}
	total := report.Count(c.Total, "message")
	switch {
	case c.DryRun:
		o.Printf("%s · dry run · %s would be %s\n", Bold("collect"), total, verb)
	case c.Run == 0:
		o.Printf("%s · nothing to be %s\n", Bold("collect"), verb)
	default:
		o.Printf("%s · run %s · %s %s\n", Bold("collect"), c.Run, total, verb)
	}
	var rows [][]string
	for _, move := range c.Moves {
		rows = append(rows, []string{report.Safe(move.Queue), report.Number(move.Count)})
	}
	o.Table([]string{"QUEUE", ">MESSAGES"}, rows)
	if c.Run != 0 && !c.Returned {
		o.Commands("reprise preview")
	}
}

// backlog ends a preview with the messages that it could not see.
func (o *Out) backlog(uncollected []preview.Uncollected) {
	for _, waiting := range uncollected {
		o.Paragraph(report.NotCollected(waiting))
	}
	if len(uncollected) > 0 {
		o.Commands("reprise collect")
	}
}
