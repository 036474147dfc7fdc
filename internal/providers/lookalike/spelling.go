package lookalike

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxRun is the most words that a reference may have and still be found within a longer text.
const maxRun = 12

// Near reports whether text is nearly the reference: equal but for letter case, blanks, punctuation or leading
// zeros, or one stands in the other as whole words. In a bank's label, the reference may stand anywhere.
func (r Rules) Near(reference, text string) bool {
	if isBlank(text) {
		return false
	}
	var ours, theirs words
	ours.read(reference)
	theirs.read(text)
	if r.InLabels {
		return ours.standsIn(theirs.whole(), bytes.Contains) || theirs.standsIn(ours.runs(), bytes.Equal)
	}
	return ours.standsIn(theirs.runs(), bytes.Equal) || theirs.standsIn(ours.runs(), bytes.Equal)
}

// isBlank reports whether a text has no letter and no digit, as a reference of "-" has not.
func isBlank(text string) bool { return !strings.ContainsFunc(text, isInWord) }

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// words is a text cut at its blanks and punctuation, in lower case. It can be reused, to spare allocations.
type words struct {
	// letters holds the words end to end, and word i is letters[bounds[i]:bounds[i+1]].
	letters []byte
	bounds  []int
	// joined and apart are room for the spellings that are yielded.
	joined, apart []byte
}

func (w *words) read(text string) {
	w.letters = w.letters[:0]
	w.bounds = append(w.bounds[:0], 0)
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isInWord(r) }) {
		for _, r := range word {
			w.letters = utf8.AppendRune(w.letters, unicode.ToLower(r))
		}
		w.bounds = append(w.bounds, len(w.letters))
	}
}

func (w *words) count() int { return len(w.bounds) - 1 }

// whole yields the spellings of the whole text. Each is valid until the next.
func (w *words) whole() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if w.count() > 0 {
			w.spell(0, w.count(), yield)
		}
	}
}

// runs yields the spellings of every run of words, the whole text among them. Each is valid until the next.
func (w *words) runs() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for from := range w.count() {
			for to := from + 1; to <= min(from+maxRun, w.count()); to++ {
				if !w.spell(from, to, yield) {
					return
				}
			}
		}
		if w.count() > maxRun {
			w.spell(0, w.count(), yield)
		}
	}
}

// spell yields a run of words with no leading zeros. That has two readings: "2026-0042" is "2026-42" with zeros
// added, while "10 05" is "1005" cut in two.
func (w *words) spell(from, to int, yield func([]byte) bool) bool {
	w.joined = appendWithoutZeros(w.joined[:0], w.letters[w.bounds[from]:w.bounds[to]])
	w.apart = w.apart[:0]
	for i := from; i < to; i++ {
		w.apart = appendWithoutZeros(w.apart, w.letters[w.bounds[i]:w.bounds[i+1]])
	}
	return yield(w.joined) && (bytes.Equal(w.joined, w.apart) || yield(w.apart))
}

// appendWithoutZeros drops the zeros that lead a number.
func appendWithoutZeros(to, text []byte) []byte {
	isDigit := func(b byte) bool { return b >= '0' && b <= '9' }
	inNumber := false
	for i, b := range text {
		if b == '0' && !inNumber && i+1 < len(text) && isDigit(text[i+1]) {
			continue
		}
		inNumber = isDigit(b)
		to = append(to, b)
	}
	return to
}

// standsIn reports whether one of the others matches a spelling of the whole text.
func (w *words) standsIn(others iter.Seq[[]byte], matches func(other, own []byte) bool) bool {
	var spellings [][]byte
	for spelling := range w.whole() {
		spellings = append(spellings, slices.Clone(spelling))
	}
	for other := range others {
		if slices.ContainsFunc(spellings, func(own []byte) bool { return matches(other, own) }) {
			return true
		}
	}
	return false
}

// IsReference reports whether a text can be a reference: "-" and "" are none.
func IsReference(text string) bool { return !isBlank(text) }
