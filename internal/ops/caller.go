package ops

import (
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
)

// Command names an operation that changes something, as the journal records it.
type Command string

// The commands.
const (
	Approve   Command = "approve"
	Arbitrate Command = "arbitrate"
	Collect   Command = "collect"
	Halt      Command = "halt"
	Purge     Command = "purge"
	Reconcile Command = "reconcile"
	Replay    Command = "replay"
	Rollback  Command = "rollback"
	Unhalt    Command = "unhalt"
)

// NeedsReason is false of the commands that only apply standing rules, and so may run from cron.
func (c Command) NeedsReason() bool { return c != Reconcile && c != Purge && c != Collect }

// placeholderReason is what the commands that reprise suggests have in place of a reason.
const placeholderReason = "…"

// Caller says who asks for a change and why, and where to tell them of what happens on the way.
type Caller struct {
	Author, Reason string
	// DryRun prepares with no write at all, not even recovery. What it prepares cannot be run.
	DryRun bool
	// Warn, if set, receives sentences on what was left out or could not be done.
	Warn func(string)
	// Recovered, if set, receives the attempts of dead runs that were settled.
	Recovered func([]change.Result)
}

// Check refuses a caller whom the journal could not record. Every operation makes this check; a front end
// may make it sooner.
func (c Caller) Check(command Command) error {
	if !c.DryRun && command.NeedsReason() && strings.TrimSpace(c.Reason) == "" {
		return reasonNeeded(command)
	}
	return c.CheckGiven(command)
}

// CheckGiven is Check for a front end that will ask for the reason later.
func (c Caller) CheckGiven(command Command) error {
	reason := strings.TrimSpace(c.Reason)
	switch {
	case c.DryRun:
		return nil
	case reason == placeholderReason:
		return reasonNeeded(command)
	case len(reason) > dossier.MaxErrorBytes || len(c.Author) > dossier.MaxErrorBytes:
		return refusef("--reason and --author take at most %d bytes each", dossier.MaxErrorBytes)
	case strings.TrimSpace(c.Author) == "":
		return refusef("%s needs an author for the journal; add --author", command)
	}
	return nil
}

func reasonNeeded(command Command) error {
	return refusef(`%s needs your reason for the journal; add --reason "provider outage is over"`, command)
}

func (c Caller) actor(command Command) audit.Actor {
	return audit.Actor{Command: string(command), Author: c.Author, Reason: strings.TrimSpace(c.Reason)}
}

func (c Caller) warn(sentence string) {
	if c.Warn != nil {
		c.Warn(sentence)
	}
}
