package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A shop with accounts would add the customer's id, so that no one can read another's key.
const scope = "payments"

// form issues the key before anything is sent: a double click, a reload and the back button all repeat it.
func (shop) form(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, err := fmt.Fprintf(w, `<!doctype html><title>Pay</title><form method="post" action="/payments">
<input type="hidden" name="key" value="%s"><input type="hidden" name="order" value="%s"><button>Pay</button></form>`,
		rand.Text(), html.EscapeString(r.PathValue("ref")))
	return err
}

func (s shop) pay(w http.ResponseWriter, r *http.Request) error {
	// A customer who closes the page must not stop the result from being recorded.
	ctx := context.WithoutCancel(r.Context())
	var command struct {
		Order string `json:"order"`
	}
	command.Order = r.PostFormValue("order")
	if command.Order == "" {
		_ = json.NewDecoder(r.Body).Decode(&command) // what is not JSON names no order
	}
	key := cmp.Or(strings.Trim(r.Header.Get("Idempotency-Key"), `"`), r.PostFormValue("key"))
	if key == "" || len(key) > 255 {
		return problem(w, http.StatusBadRequest, "Send an Idempotency-Key of up to 255 characters.")
	}
	var amount int64
	err := s.db.QueryRow(ctx, "SELECT amount_minor FROM orders WHERE ref = $1", command.Order).Scan(&amount)
	if errors.Is(err, pgx.ErrNoRows) {
		return problem(w, http.StatusNotFound, "There is no such order.")
	} else if err != nil {
		return err
	}

	// 1. Reserve, and commit. The command is the body with which reprise can repeat this request.
	var outcome string
	var holder, blockedBy *string
	body, _ := json.Marshal(command)
	correlationID := r.Header.Get("X-Correlation-ID")
	err = s.db.QueryRow(ctx, `SELECT outcome, holder, blocked_by FROM reprise_kit.reserve($1, $2, $3, flow => 'payments',
		reference => $4, aggregate => $4, amount_minor => $5, currency => 'EUR', command => $6, correlation_id => $7, traceparent => $8)`,
		scope, key, fmt.Sprintf("%s:%d:EUR", command.Order, amount), command.Order, amount, string(body),
		correlationID, r.Header.Get("traceparent")).Scan(&outcome, &holder, &blockedBy)
	switch {
	case err != nil:
		return err
	case outcome == "conflict":
		return problem(w, http.StatusUnprocessableEntity, "This key was used for another payment.")
	case outcome == "in_progress":
		w.Header().Set("Location", "/payments/"+url.PathEscape(*cmp.Or(blockedBy, &key)))
		return problem(w, http.StatusConflict, "A payment for this order is still being processed.")
	case outcome == "acquired":
		if err := s.settle(ctx, key, *holder, command.Order, amount, correlationID); err != nil {
			return err
		}
	}
	return s.show(ctx, w, key, map[string]int{"succeeded": 201, "processing": 202, "failed_final": 402, "failed_retryable": 503})
}

func (s shop) settle(ctx context.Context, key, holder, order string, amount int64, correlationID string) error {
	// Holding the aggregate, no other key can pay this order meanwhile. One may have done so before.
	var paid bool
	if err := s.db.QueryRow(ctx, "SELECT paid FROM orders WHERE ref = $1", order).Scan(&paid); err != nil {
		return err
	}
	// 2. Call the provider, in no transaction.
	result := charged{state: "failed_final", cause: "already paid"}
	if !paid {
		result = charge(ctx, key, order, amount)
	}
	// 3. Finish, together with what follows from the result.
	return pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "SELECT reprise_kit.finish($1, $2, $3, $4, object_ref => $5, external_id => $6, error => nullif($7, ''))",
			scope, key, holder, result.state, order, result.id, result.cause)
		if err == nil && result.state == "succeeded" {
			_, err = tx.Exec(ctx, "SELECT order_paid($1, $2)", order, correlationID)
		}
		return err
	})
}

// status is what a client polls instead of paying again.
func (s shop) status(w http.ResponseWriter, r *http.Request) error {
	return s.show(r.Context(), w, r.PathValue("key"), nil)
}

// show answers from the stored row, so that the first request and its repeats get the same reply.
func (s shop) show(ctx context.Context, w http.ResponseWriter, key string, statuses map[string]int) error {
	var state, order, payment string
	err := s.db.QueryRow(ctx, "SELECT state, reference, coalesce(external_id, '') FROM reprise_kit.intentions WHERE scope = $1 AND key = $2",
		scope, key).Scan(&state, &order, &payment)
	if errors.Is(err, pgx.ErrNoRows) {
		return problem(w, http.StatusNotFound, "There is no such payment.")
	} else if err != nil {
		return err
	}
	if state == "in_progress" || state == "unknown" {
		state = "processing"
		w.Header().Set("Retry-After", "5")
	}
	w.Header().Set("Location", "/payments/"+url.PathEscape(key))
	return reply(w, cmp.Or(statuses[state], http.StatusOK), map[string]string{"status": state, "order": order, "payment": payment})
}
