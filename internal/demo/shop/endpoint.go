package shop

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"slices"
)

const maxBodyBytes = 1 << 20

func (s *Shop) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /payments", s.post)
	mux.HandleFunc("POST /payments/{reference}/complete", s.complete)
	// Landed's own request must not count as one that is running.
	mux.HandleFunc("GET /payments", func(_ http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.connections, r.RemoteAddr)
	})
	return mux
}

func (s *Shop) post(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests++
	s.mu.Unlock()
	var order Order
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&order)
	if err != nil || order.Key == "" || order.Key != r.Header.Get("Idempotency-Key") {
		http.Error(w, "send an order, with its key as Idempotency-Key", http.StatusBadRequest)
		return
	}
	fault := s.receive(order.Key)
	switch err := s.handle(order, fault); {
	case fault == LoseReply:
		panic(http.ErrAbortHandler)
	case errors.Is(err, ErrGuarded):
		http.Error(w, err.Error(), http.StatusConflict)
	case errors.Is(err, ErrDeclined):
		http.Error(w, err.Error(), http.StatusPaymentRequired)
	case errors.Is(err, ErrProcessing):
		w.WriteHeader(http.StatusAccepted)
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
}

// Requests counts what the endpoint has received, valid or not.
func (s *Shop) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

func (s *Shop) track(conn net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state == http.StateNew || state == http.StateActive {
		s.connections[conn.RemoteAddr().String()] = true
	} else {
		delete(s.connections, conn.RemoteAddr().String())
	}
}

// Landed reports whether every request sent so far has ended or is stalled. A quiet period
// is there to wait for just that, so a test that sets none must ask.
func (s *Shop) Landed() bool {
	s.probing.Lock()
	defer s.probing.Unlock()
	// Connections are accepted in order: once this one is served, every earlier one is tracked.
	response, err := client.Get(s.URL)
	if err != nil {
		return s.alive.Err() != nil
	}
	_ = response.Body.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.connections) <= s.stalled
}

// Idle reports whether no request is on its way or running, and no message is live or with a worker.
func (s *Shop) Idle(ctx context.Context) bool {
	if !s.Landed() || s.Stalled() > 0 {
		return false
	}
	messages, err := s.Messages(ctx)
	return err == nil && !slices.ContainsFunc(messages, func(m Message) bool { return !m.Failed })
}
