package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/report"
)

func (c *cli) auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "audit", GroupID: groupLook, Args: cobra.NoArgs,
		Short: "List, export or verify the journal",
		Example: `  reprise audit list --key pay-1042
  reprise audit verify`,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(c.auditListCommand(), c.auditExportCommand(), c.auditVerifyCommand())
	return cmd
}

// journalFlags narrow a reading of the journal.
type journalFlags struct {
	filter            audit.Filter
	run, since, until string
}

func (f *journalFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.run, "run", "", "only this `run`")
	flags.StringSliceVar(&f.filter.Flows, "flow", nil, "only this `flow` (repeatable)")
	flags.StringArrayVar(&f.filter.Keys, "key", nil, "only this idempotency `key` (repeatable)")
	flags.StringVar(&f.since, "since", "", "written at or after this `time`: 2h, 7d or a date")
	flags.StringVar(&f.until, "until", "", "written at or before this `time`")
}

// filtered completes the filter, and returns a journal that is ready to be read.
func (c *cli) filtered(ctx context.Context, f *journalFlags) (*audit.Reader, error) {
	journal, err := c.journal()
	if err != nil {
		return nil, err
	}
	var errs [3]error
	f.filter.Since, _, errs[0] = parseMoment("--since", f.since, c.ops.Config())
	_, f.filter.Until, errs[1] = parseMoment("--until", f.until, c.ops.Config())
	if f.run != "" {
		f.filter.Run, errs[2] = audit.ParseRunID(f.run)
	}
	if err := errors.Join(errs[:]...); err != nil {
		return nil, usageError(err.Error())
	}
	return journal, journal.Ready(ctx)
}

func (c *cli) entries(ctx context.Context, f *journalFlags, visit func(audit.Entry) error) error {
	journal, err := c.filtered(ctx, f)
	if err != nil {
		return err
	}
	return journal.Entries(ctx, f.filter, visit)
}

func (c *cli) writeEntries(ctx context.Context, f *journalFlags, path string) error {
	journal, err := c.filtered(ctx, f)
	if err != nil {
		return err
	}
	count := 0
	err = writeFile(path, func(w io.Writer) (err error) {
		count, err = report.EntriesCSV(w, func(visit func(audit.Entry) error) error { return journal.Entries(ctx, f.filter, visit) })
		return err
	})
	if err != nil {
		return err
	}
	c.out.Warn("Wrote " + report.Count(count, "line") + " of the journal to " + path + ".")
	if c.out.JSON {
		c.out.EntrySummary(count)
	}
	return nil
}

func (c *cli) printEntries(ctx context.Context, f *journalFlags) error {
	count := 0
	err := c.entries(ctx, f, func(e audit.Entry) error {
		count++
		c.out.Entry(e)
		return c.out.WriteError()
	})
	if err == nil {
		c.out.EntrySummary(count)
	}
	return err
}

func (c *cli) auditListCommand() *cobra.Command {
	var f journalFlags
	cmd := &cobra.Command{
		Use: "list", Args: cobra.NoArgs,
		Short: "Show the latest entries",
		Example: `  reprise audit list
  reprise audit list --run 12 --limit 100`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if c.out.JSON {
				return c.printEntries(cmd.Context(), &f)
			}
			var entries []audit.Entry
			err := c.entries(cmd.Context(), &f, func(e audit.Entry) error {
				entries = append(entries, e)
				return nil
			})
			if err == nil {
				c.out.Entries(entries)
			}
			return err
		},
	}
	f.add(cmd)
	cmd.Flags().IntVar(&f.filter.Last, "limit", 50, "latest entries to list; 0 is all")
	return cmd
}

func (c *cli) auditExportCommand() *cobra.Command {
	var f journalFlags
	var csv string
	cmd := &cobra.Command{
		Use: "export", Args: cobra.NoArgs,
		Short: "Write every matching entry as JSON Lines or CSV",
		Long:  "Write complete entries, oldest first, with the state before and after each change.\nThey hold no payload.",
		Example: `  reprise audit export --since 30d --json
  reprise audit export --run 12 --csv run-12.csv`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := c.checkFiles(cmd, "csv"); err != nil {
				return err
			}
			if csv != "" {
				return c.writeEntries(cmd.Context(), &f, csv)
			}
			return c.printEntries(cmd.Context(), &f)
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&csv, "csv", "", "write the entries to this `file` instead, for a spreadsheet")
	return cmd
}

func (c *cli) auditVerifyCommand() *cobra.Command {
	var head string
	cmd := &cobra.Command{
		Use: "verify", Args: cobra.NoArgs,
		Short: "Check that nobody has changed the journal",
		Long: `Check that nobody has edited, removed or reordered an entry of the journal.
Also check that the runs, attempts, halts, approvals and archive match the
entries. It names the first fault that it finds.

It prints the head, which is the hash of the last entry. Keep that somewhere
else, and pass it back later with --head. That shows whether entries were
removed from the end.

Exits 5 when something is wrong.`,
		Example: `  reprise audit verify
  reprise audit verify --head "$(cat head.txt)"`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			operations, err := c.open()
			if err != nil {
				return err
			}
			// "$(cat head.txt)" is empty if the disk was full when the head was saved.
			if cmd.Flags().Changed("head") && strings.TrimSpace(head) == "" {
				c.out.Warn("--head is empty, so a cut tail cannot be seen; check where the last head was kept.")
			}
			verification, err := operations.Verify(cmd.Context(), head)
			if err != nil {
				return err
			}
			c.out.Verification(verification)
			if verification.Fault != "" {
				return exitWith(exitCheckFailed)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&head, "head", "", "the `hash` of an earlier head, which must still be in the journal")
	return cmd
}
