package change

import (
	"iter"
	"slices"
)

// maxWaveBytes bounds the messages of one wave, which are all in memory, a few times over, while it runs.
const maxWaveBytes = 32 << 20

// Fit returns the first changes whose messages fit in one wave.
func Fit(changes []Change) []Change {
	for first := range Waves(slices.Values(changes), len(changes), maxWaveBytes) {
		return first
	}
	return nil
}

// Waves cuts changes into waves of up to so many dossiers and so many bytes of messages.
// A wave has at least one change, and never parts those that share a message.
func Waves(changes iter.Seq[Change], maxCount, maxBytes int) iter.Seq[[]Change] {
	return func(yield func([]Change) bool) {
		var current []Change
		size := 0
		for ch := range changes {
			if len(current) > 0 && SameBundle(current[len(current)-1].Case, ch.Case) {
				current = append(current, ch)
				continue
			}
			if len(current) > 0 && (len(current) >= maxCount || size+messageBytes(ch) > maxBytes) {
				if !yield(current) {
					return
				}
				current = nil
				size = 0
			}
			current = append(current, ch)
			size += messageBytes(ch)
		}
		if len(current) > 0 {
			yield(current)
		}
	}
}

func messageBytes(ch Change) int {
	if archived := ch.Case.Past().Archived; archived != nil && len(ch.Case.Failed) == 0 {
		return int(archived.Size)
	}
	size := 0
	for _, m := range ch.Case.Failed {
		size += int(m.Size)
	}
	return size
}
