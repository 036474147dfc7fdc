package doctor

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// count writes a number with its noun, as in "1,200 messages".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// duration writes a duration as the configuration does, without its sign.
func duration(d time.Duration) string {
	text := d.Abs().Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.Replace(strings.TrimSuffix(text, "0s"), "h0m", "h", 1)
	}
	return text
}

// firstFew lists the first few of names.
func firstFew(names []string) string {
	const shown = 12
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
