// A shop that takes payments and applies events through reprise_kit. See examples/README.md.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

type shop struct{ db *pgxpool.Pool }

func main() {
	db, err := pgxpool.New(context.Background(), os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	s := shop{db}
	http.Handle("GET /orders/{ref}/pay", handler(s.form))
	http.Handle("POST /payments", handler(s.pay))
	http.Handle("GET /payments/{key}", handler(s.status))
	http.Handle("POST /events", handler(s.event))

	listener, err := net.Listen("tcp", cmp.Or(os.Getenv("LISTEN"), "127.0.0.1:8000"))
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening on http://%s", listener.Addr())
	log.Fatal((&http.Server{ReadTimeout: 30 * time.Second}).Serve(listener))
}

type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 1<<20)
	if err := h(w, r); err != nil {
		log.Print(err)
		_ = problem(w, http.StatusInternalServerError, "Something failed. Send the same request again.")
	}
}

func reply(w http.ResponseWriter, status int, body map[string]string) error {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	return json.NewEncoder(w).Encode(body)
}

func problem(w http.ResponseWriter, status int, title string) error {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	return json.NewEncoder(w).Encode(map[string]string{"title": title})
}
