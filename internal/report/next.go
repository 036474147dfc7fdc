package report

import (
	"strings"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

const (
	reasonFlag     = ` --reason "…"`
	suggestedLimit = 10
)

// Next is the command to type next for one dossier, or "" for one that is done.
func Next(c *preview.Case) string {
	flow := flowFlags(c)
	key := " --key " + Quote(c.Name())
	switch {
	case !c.Open && (c.Verdict.Class == dossier.Converged || c.Verdict.Class == dossier.Replayable):
		return ""
	case c.Verdict.Class == dossier.Converged:
		return "reprise reconcile" + flow + key
	case c.Verdict.Class == dossier.Replayable:
		return "reprise replay" + flow + key + reasonFlag
	case c.Verdict.Waiting():
		return "reprise preview" + flow + key
	}
	return "reprise explain " + string(c.Verdict.Code)
}

// NextCommands suggests what to do about a set of dossiers. selection repeats the flags that chose them.
func NextCommands(cases []*preview.Case, selection string) []string {
	var converged, unclosable, replayable int
	var people []*preview.Case
	limit := suggestedLimit
	for _, c := range cases {
		switch {
		case cannotBeClosed(c):
			unclosable++
		case c.Is(dossier.Converged):
			converged++
		case c.Is(dossier.Replayable):
			replayable++
			limit = min(limit, int(c.Flow.Replay.MaxLimit))
		case c.NeedsPerson() || (!c.Open && c.Verdict.Class == dossier.ToArbitrate):
			people = append(people, c)
		}
	}
	var commands []string
	if converged > 0 {
		commands = append(commands, "reprise reconcile"+selection)
	}
	if unclosable > 0 {
		commands = append(commands, "reprise doctor")
	}
	if replayable > 0 {
		commands = append(commands, "reprise replay"+selection+" --limit "+Number(min(replayable, limit))+reasonFlag)
	}
	for _, person := range MostUrgent(people, 1) {
		commands = append(commands, showCommand(person), "reprise explain "+string(person.Verdict.Code))
	}
	return commands
}

// cannotBeClosed reports whether a dossier is converged, but its flow gives reconcile no way to record that.
func cannotBeClosed(c *preview.Case) bool {
	if !c.Is(dossier.Converged) {
		return false
	}
	_, allowed := change.Converge(c)
	return !allowed
}

// showCommand names the flow, because a key such as a row's id can also be in another flow.
func showCommand(c *preview.Case) string {
	if strings.HasPrefix(c.Name(), "-") {
		return "reprise show" + flowFlags(c) + " -- " + Quote(c.Name())
	}
	return "reprise show " + Quote(c.Name()) + flowFlags(c)
}

// flowFlags tell a dossier from the others that have its key.
func flowFlags(c *preview.Case) string {
	flags := " --flow " + Quote(c.ID.Flow)
	if c.Scope != "" {
		flags += " --scope " + Quote(c.Scope)
	}
	return flags
}
