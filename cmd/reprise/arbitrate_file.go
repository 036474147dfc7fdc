package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/report"
)

// arbitrateFile records the decisions of a spreadsheet as one run, or none of them.
func (c *cli) arbitrateFile(ctx context.Context, o *arbitrateOptions) error {
	rows, err := readDecisions(o.file)
	if err != nil {
		return usagef("--from %s: %v", o.file, err)
	}
	if strings.TrimSpace(o.change.reason) == "" {
		// The name of the file will do for the run, but not for a decision.
		o.change.reason = "the decisions in " + filepath.Base(o.file)
		for i, row := range rows {
			if row.Problem == "" && row.Decision.Reason == "" {
				rows[i].Problem = `it has no reason; fill in the column "reason", or add --reason`
			}
		}
	}
	operations, caller, err := c.begin(&o.change)
	if err != nil {
		return err
	}
	prepared, err := operations.PrepareDecisions(ctx, caller, rows)
	if bad, ok := errors.AsType[*ops.BadRowsError](err); ok {
		c.out.BadRows(bad.Rows)
	}
	if err != nil {
		return err
	}
	return c.carryOut(ctx, &o.change, prepared, wording{verb: "Record the decisions on", note: nothingIsSent})
}

func readDecisions(path string) ([]ops.DecisionRow, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return report.ReadDecisions(file)
}
