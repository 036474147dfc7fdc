package term

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/report"
)

// webhook prints a stored webhook with the decision that it led to.
func (o *Out) webhook(w kit.StoredWebhook) {
	o.Printf("\n  %s\n",
		Faint("WEBHOOK "+report.Safe(w.EventID)+" from "+report.Safe(w.Source)+", "+o.Zone.Moment(w.ReceivedAt)))
	line := func(label, text string) {
		if text != "" {
			o.Printf("%s\n", fold(report.Safe(text), fmt.Sprintf("  %-10s", label), strings.Repeat(" ", 12)))
		}
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(w.Fields)) {
		fields = append(fields, name+"="+w.Fields[name])
	}
	line("decision", w.Decision)
	line("delivery", w.Delivery)
	line("fields", strings.Join(fields, ", "))
	line("mapping", w.MappingVersion)
	line("sha256", w.BodyHash)
	if w.Repeats+w.Conflicts > 0 {
		duplicates := report.Count(int(w.Repeats), "duplicate")
		line("since", duplicates+", and "+report.Number(int(w.Conflicts))+" with other content")
	}
	if w.Body != "" {
		o.Printf("  %-10s%s\n", "body", report.Safe(w.Body))
	}
}
