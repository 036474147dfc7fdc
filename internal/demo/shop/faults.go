package shop

// Fault is a way in which the shop mishandles one command, from the queue or the endpoint.
type Fault uint8

// The faults.
const (
	NoFault Fault = iota
	// Stall marks the key in_progress, then waits for Release before it calls the provider.
	Stall
	// Swallow does nothing and reports success: the worker deletes the message, the endpoint answers 200.
	Swallow
	// Throw fails before touching the key or the provider.
	Throw
	// Forget charges, then fails as if the provider's reply had been lost.
	Forget
	// LoseReply does the work, then the endpoint closes the connection. A worker just does the work.
	LoseReply
)

// SetFault sets what happens to every command that no script covers.
func (s *Shop) SetFault(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Script sets what happens to the next commands with one key, in order.
func (s *Shop) Script(key string, next ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts[key] = next
}

// receive counts a command, and says how to mishandle it.
func (s *Shop) receive(key string) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deliveries[key]++
	script := s.scripts[key]
	if len(script) == 0 {
		return s.fault
	}
	s.scripts[key] = script[1:]
	return script[0]
}

// Deliveries counts the commands with this key that reached the shop, by either way.
func (s *Shop) Deliveries(key string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.deliveries[key]
}

func (s *Shop) stall() {
	s.mu.Lock()
	s.stalled++
	released := s.released
	s.mu.Unlock()
	select {
	case <-released:
	case <-s.alive.Done():
	}
}

// Stalled counts the commands that wait for Release.
func (s *Shop) Stalled() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stalled
}

// Release lets the commands that are stalled now go on.
func (s *Shop) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.released)
	s.released = make(chan struct{})
	s.stalled = 0
}
