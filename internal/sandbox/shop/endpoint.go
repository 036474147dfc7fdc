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
		s.connections[conn] = true
	} else {
		delete(s.connections, conn)
	}
}

// Idle reports whether no request is on its way or running, and no message is live or with a worker.
func (s *Shop) Idle(ctx context.Context) bool {
	// Connections are accepted in order: once this one is served, every earlier one is tracked.
	response, err := client.Get(s.URL)
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	messages, err := s.Messages(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	return err == nil && len(s.connections) == 0 && !slices.ContainsFunc(messages, func(m Message) bool { return !m.Failed })
}
