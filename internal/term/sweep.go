package term

import (
	"github.com/reprise/reprise/internal/preview/sweep"
	"github.com/reprise/reprise/internal/report"
)

// Swept says what a sweep listed at each provider, before its findings.
func (o *Out) Swept(lists []sweep.Listed) {
	for _, listed := range lists {
		if o.JSON {
			report.SweptJSON(o.Stdout, listed)
		} else {
			o.Printf("%s\n\n", fold(report.Swept(listed, o.Zone), "", ""))
		}
	}
}
