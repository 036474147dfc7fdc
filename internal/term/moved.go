package term

import "github.com/reprise/reprise/internal/report"

// The commands still know these by their former names.
type (
	// Preview is report.Preview.
	Preview = report.Preview
	// Origin is report.Origin.
	Origin = report.Origin
)

// PageRuns is report.PageRuns.
const PageRuns = report.PageRuns

// These are the functions of package report.
var (
	Safe        = report.Safe
	Quote       = report.Quote
	Number      = report.Number
	Count       = report.Count
	Total       = report.Total
	Moment      = report.Moment
	HaltedBy    = report.HaltedBy
	StoryOf     = report.StoryOf
	PreviewPage = report.PreviewPage
	RunPage     = report.RunPage
	DossiersCSV = report.DossiersCSV
	EntriesCSV  = report.EntriesCSV
)

// Line writes one line of JSON.
func Line[T any](o *Out, value T) { report.Line(o.Stdout, value) }
