package report

import (
	"io"
	"time"

	"github.com/reprise/reprise/internal/preview/sweep"
)

// Swept says in words what a sweep listed at one provider.
func Swept(l sweep.Listed, zone Zone) string {
	if l.Period.To.IsZero() {
		return "Nothing was listed at " + Safe(l.Provider) +
			": the whole period is younger than stale_after, or older than the intentions' retention."
	}
	text := "Compared " + Count(l.Objects, "object") + " of " + Safe(l.Provider) +
		", from " + zone.Moment(l.Period.From) + " to " + zone.Moment(l.Period.To) + "."
	if l.Untagged.Count > 0 {
		text += " Counted apart, since no reference or stored id ties them to the application: " + Number(l.Untagged.Count)
		for _, sum := range Sums(l.Untagged.Decimals()) {
			text += ", " + sum
		}
		text += "."
	}
	return text
}

// SweptJSON writes the line that says what a sweep listed at one provider.
func SweptJSON(w io.Writer, l sweep.Listed) {
	Line(w, struct {
		Type            string            `json:"type"`
		Provider        string            `json:"provider"`
		From            time.Time         `json:"from,omitzero"`
		To              time.Time         `json:"to,omitzero"`
		Objects         int               `json:"objects"`
		Untagged        int               `json:"untagged"`
		UntaggedAmounts map[string]string `json:"untagged_amounts"`
	}{"swept", l.Provider, l.Period.From.UTC(), l.Period.To.UTC(), l.Objects, l.Untagged.Count, l.Untagged.Decimals()})
}
