package scan

import (
	"cmp"
	"math"
	"slices"
)

// Span is a range of creation dates on the provider's clock, in Unix seconds, both ends included.
type Span struct{ From, To int64 }

// Open is the To of a span that runs to now.
const Open = math.MaxInt64

// merge sorts spans and joins those that touch. It reuses the slice.
func merge(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	merged := spans[:0]
	for _, span := range spans {
		if last := len(merged) - 1; last >= 0 && span.From-1 <= merged[last].To {
			merged[last].To = max(merged[last].To, span.To)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

// within reports whether one of the merged spans holds the second.
func within(spans []Span, second int64) bool {
	i, _ := slices.BinarySearchFunc(spans, second, func(span Span, second int64) int { return cmp.Compare(span.To, second) })
	return i < len(spans) && spans[i].From <= second
}
