package main

import (
	"context"
	"io"

	"github.com/reprise/reprise/internal/report"
)

func (c *cli) writePreviewPage(ctx context.Context, path string, page report.Preview) error {
	origin, err := c.origin(c.ops.Journal().Runs(ctx, report.PageRuns))
	if err != nil {
		return err
	}
	return writeFile(path, func(w io.Writer) error { return report.PreviewPage(w, page, origin) })
}

func (c *cli) writePostMortem(ctx context.Context, path string, page report.Preview) error {
	origin, err := c.origin(c.ops.Journal().Runs(ctx, report.PostMortemRuns))
	if err != nil {
		return err
	}
	hindsights, err := page.View.Hindsights(ctx, page.Cases)
	if err != nil {
		return err
	}
	return writeFile(path, func(w io.Writer) error { return report.PostMortemPage(w, page, hindsights, origin) })
}
