package change

// maxWaveBytes bounds the messages of one wave, which are all in memory, a few times over, while it runs.
const maxWaveBytes = 32 << 20

// Fit returns the first changes whose messages fit in one wave. It returns at least one,
// and does not part those that share a message.
func Fit(changes []Change) []Change {
	size := 0
	for i, ch := range changes {
		if i > 0 && SameBundle(changes[i-1].Case, ch.Case) {
			continue
		}
		for _, m := range ch.Case.Failed {
			size += int(m.Size)
		}
		if archived := ch.Case.Past().Archived; archived != nil && len(ch.Case.Failed) == 0 {
			size += int(archived.Size)
		}
		if size > maxWaveBytes && i > 0 {
			return changes[:i]
		}
	}
	return changes
}
