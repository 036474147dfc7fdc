package main

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/term"
)

// withSoundFlows runs a command on the flows that can be read, and then reports the others, so that one broken flow stops no other.
func (c *cli) withSoundFlows(ctx context.Context, view *preview.View, selection preview.Selection, run func(preview.Selection) error) error {
	selection, broken := view.UsableFlows(ctx, selection)
	err := run(selection)
	if _, finished := errors.AsType[exitWith](err); len(broken) == 0 || (err != nil && !finished) {
		return err
	}
	for _, cause := range broken {
		c.out.Warn("A flow was left out: " + oneLine(cause.Error()))
	}
	return exitWith(exitUsage)
}

// withHidden keeps an outage from passing for an empty result under --class or --code.
func (c *cli) withHidden(view *preview.View, err error) error {
	if view.Hidden == 0 || (err != nil && !errors.Is(err, exitWith(exitTroubled))) {
		return err
	}
	c.out.Warn(term.Count(view.Hidden, "dossier") + " could not be looked up, and may belong in this selection; see --code provider-unreachable.")
	return exitWith(exitTroubled)
}
