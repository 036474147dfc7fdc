package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/term"
)

func (c *cli) showCommand() *cobra.Command {
	var chosen selectionFlags
	var payload bool
	cmd := &cobra.Command{
		Use: "show ID", GroupID: groupLook, Args: cobra.ExactArgs(1),
		Short: "Explain one dossier, open or closed",
		Long: `Find a dossier by key, reference, external id, correlation id or "table#id". Show its verdict and
why, the local and provider facts side by side, its timeline, and what waits on it.

Exits 2, with the matches, when the id is ambiguous, and 3 when the look-up failed.`,
		Example: `  reprise show pay-1042
  reprise show CMD-1042 --flow payments --payload`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.show(cmd.Context(), args[0], &chosen, payload) },
	}
	c.addSelection(cmd, &chosen)
	cmd.Flags().BoolVar(&payload, "payload", false, "show the payload's values, which may be personal data")
	return cmd
}

func (c *cli) show(ctx context.Context, id string, chosen *selectionFlags, payload bool) error {
	selection, err := c.selection(chosen)
	if err != nil {
		return err
	}
	view, err := c.look()
	if err != nil {
		return err
	}
	return c.withSoundFlows(ctx, view, selection, func(s preview.Selection) error { return c.showOne(ctx, view, s, id, payload) })
}

func (c *cli) showOne(ctx context.Context, view *preview.View, selection preview.Selection, id string, payload bool) error {
	found, err := c.findOne(ctx, view, selection, id)
	if err != nil {
		return err
	}
	story, err := view.Detail(ctx, found, payload)
	if err != nil {
		return err
	}
	if c.out.JSON {
		term.Line(c.out, term.StoryOf(story))
		c.out.Counts([]*preview.Case{found})
	} else {
		c.out.Story(story, payload)
		c.out.NextFor(found)
	}
	if found.Unreachable() {
		return exitWith(exitTroubled)
	}
	return nil
}

// findOne lists the matches of an ambiguous id, and refuses it.
func (c *cli) findOne(ctx context.Context, view *preview.View, selection preview.Selection, id string) (*preview.Case, error) {
	if id == "" || !dossier.Storable(id) {
		return nil, usagef("an id is text of 1 to %d bytes", dossier.MaxNameBytes)
	}
	selection.ID = id
	found, err := view.Find(ctx, selection)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, fmt.Errorf(`no dossier has the key, reference, external id or correlation id %q; ids are exact, and "reprise preview --all --since 1d" lists recent ones`, id)
	case len(found) > 1:
		c.out.Matches(found)
		return nil, usagef("%q matches %d dossiers; name one by its key, with --flow and --scope if need be", id, len(found))
	}
	return found[0], nil
}
