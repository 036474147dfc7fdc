package main

import (
	"errors"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/report"
)

// withGaps says what a command could not see, and worsens its exit code to match. err is how the command ended.
func (c *cli) withGaps(gaps ops.Gaps, err error) error {
	if _, finished := errors.AsType[exitWith](err); err != nil && !finished {
		return err
	}
	declined := errors.Is(err, exitWith(0))
	// An outage must not pass for an empty result under --class or --code.
	if gaps.Hidden > 0 && !declined {
		c.out.Warn(report.Count(gaps.Hidden, "dossier") +
			" could not be looked up, and may belong in this selection; see --code provider-unreachable.")
		err = exitWith(exitTroubled)
	}
	// One broken flow stops no other, and is reported after them.
	for _, cause := range gaps.BrokenFlows {
		c.out.Warn("A flow was left out: " + oneLine(cause.Error()))
		err = exitWith(exitUsage)
	}
	return err
}
