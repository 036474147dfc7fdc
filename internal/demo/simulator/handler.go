package simulator

import "net/http"

// ServeHTTP lets a test put the simulator behind a server of its own.
func (s *Simulator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.server.Handler.ServeHTTP(w, r)
}
