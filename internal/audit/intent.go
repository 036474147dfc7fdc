package audit

import (
	"fmt"
	"strings"
)

// String says what the change does, for the journal and for a dry run.
func (i Intent) String() string {
	if i.LinksSuccessor() {
		return "note which key it replaces"
	}
	var steps []string
	if i.Decision != nil {
		steps = append(steps, "record the decision "+string(i.Decision.Ruling))
		if i.Decision.Assignee != "" {
			steps = append(steps, "assign it to "+i.Decision.Assignee)
		}
	}
	if i.Finish != "" {
		steps = append(steps, "finish via "+i.Finish)
	}
	if i.State != "" && i.State != i.Before.State {
		steps = append(steps, "set "+string(i.State))
	}
	if i.RestoreTo != nil {
		steps = append(steps, "restore "+string(i.RestoreTo.State))
	}
	if i.ExternalID != "" {
		steps = append(steps, "store "+i.ExternalID)
	}
	if i.Statements {
		steps = append(steps, "run its statements")
	}
	if i.Via != "" {
		steps = append(steps, "send via "+i.Via)
	}
	if i.Deleted && !i.Close {
		steps = append(steps, "restore the message that was deleted")
	}
	if count := max(len(i.Before.Messages), len(i.Messages)); i.Close && count > 0 {
		steps = append(steps, "archive and remove "+counted(count, "message"))
	}
	if len(i.Restore) > 0 {
		steps = append(steps, "restore "+counted(len(i.Restore), "message"))
	}
	if len(steps) == 0 {
		return "record that it is done"
	}
	return strings.Join(steps, ", ")
}

// LinksSuccessor reports whether the intent is only the note that "replace" leaves on the new key.
func (i Intent) LinksSuccessor() bool { return i.Decision != nil && i.Decision.Replaces != "" }

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
