package replay

// waveSize says how many dossiers the next wave may hold. It starts at one, and has to be earned.
type waveSize struct {
	next, ceiling int
}

func newWaveSize(ceiling int) *waveSize {
	return &waveSize{next: 1, ceiling: ceiling}
}

// sent follows a wave that sent something, and had no failure. One that was all skipped has proven nothing.
func (s *waveSize) sent() {
	s.next = min(2*s.next, s.ceiling)
}

func (s *waveSize) failed() {
	s.next = 1
}

// tooSlow follows a wave of this many whose evidence grew old before all were sent. The provider or
// the application is slow, so that size is not tried again.
func (s *waveSize) tooSlow(size int) {
	s.ceiling = max(1, min(s.ceiling, size/2))
	s.next = 1
}
