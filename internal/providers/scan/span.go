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

func (s Span) holds(second int64) bool { return second >= s.From && second <= s.To }

// hull is the shortest span that holds both.
func hull(a, b Span) Span { return Span{From: min(a.From, b.From), To: max(a.To, b.To)} }

// subtract gives the parts of spans that are not in taken. Both are merged.
func subtract(spans, taken []Span) []Span {
	var left []Span
	for _, span := range spans {
		for len(taken) > 0 && taken[0].To < span.From {
			taken = taken[1:]
		}
		left = appendUntaken(left, span, taken)
	}
	return left
}

func appendUntaken(left []Span, span Span, taken []Span) []Span {
	for _, other := range taken {
		if other.From > span.To {
			break
		}
		if other.From > span.From {
			left = append(left, Span{From: span.From, To: other.From - 1})
		}
		if other.To >= span.To {
			return left
		}
		span.From = other.To + 1
	}
	return append(left, span)
}

// length counts the seconds of spans that have an end.
func length(spans []Span) int64 {
	var total int64
	for _, span := range spans {
		total += span.To - span.From + 1
	}
	return total
}
