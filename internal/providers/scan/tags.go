package scan

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
)

// tags tells a wrong "reference" or "only" setting, which matches nothing, from an absence. The settings are
// believed if they fit an object on the account's newest page, or else one in the time listed for the dossier itself.
// Other dossiers' time does not count, since the verdict would then depend on them.
type tags struct {
	// believed holds for the whole account. It is also set for an account that is empty.
	believed bool
	// checked means that the newest page has been read.
	checked bool
	// dates lists when the objects that fit were made, for as long as the settings are not believed.
	dates    []int64
	unsorted bool
}

func fits(effect dossier.Effect) bool {
	return effect.Reference != "" && effect.Placement == dossier.Kept
}

// note takes in an object of any list.
func (t *tags) note(effect dossier.Effect) {
	if !t.believed && fits(effect) {
		t.dates = append(t.dates, effect.CreatedAt.Unix())
		t.unsorted = true
	}
}

// noteNewest takes in the first page of a list that runs to now.
func (t *tags) noteNewest(page Page) {
	if slices.ContainsFunc(page.Effects, fits) {
		*t = tags{believed: true}
	}
}

// checkTags reads the account's newest page, unless the settings are believed already.
func (l *look) checkTags(ctx context.Context) error {
	if l.provider.Field == "" || l.tags.believed || l.tags.checked {
		return nil
	}
	page, err := l.source.List(ctx, Span{From: accountStart, To: Open}, "")
	if err != nil {
		return err
	}
	l.tags.checked = true
	l.tags.believed = len(page.Effects) == 0
	l.tags.noteNewest(page)
	return nil
}

// areDoubted reports whether the settings fit nothing on the newest page, and nothing in these spans.
func (t *tags) areDoubted(spans ...Span) bool {
	if t.believed || !t.checked {
		return false
	}
	if t.unsorted {
		slices.Sort(t.dates)
		t.dates = slices.Compact(t.dates)
		t.unsorted = false
	}
	for _, span := range spans {
		if i, _ := slices.BinarySearch(t.dates, span.From); i < len(t.dates) && t.dates[i] <= span.To {
			return false
		}
	}
	return true
}

func (p Provider) doubtAboutTags() string {
	if p.Filtered {
		return fmt.Sprintf(`none of the provider's objects both carries %s and is kept by "only" and "except"; `+
			`check these settings and "reference"`, p.Field)
	}
	return fmt.Sprintf(`none of the provider's objects carries %s; check the provider's "reference" setting`, p.Field)
}
