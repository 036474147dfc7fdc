package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"

	"github.com/jackc/pgx/v5"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// event applies what the relay delivers, which may come twice, and from the carrier in any order.
func (s shop) event(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	secret, err := standardwebhooks.NewWebhook(os.Getenv("EVENTS_SECRET"))
	if err != nil {
		return err
	}
	if secret.Verify(body, r.Header) != nil {
		return problem(w, http.StatusUnauthorized, "The signature is wrong or too old.")
	}
	var event struct {
		Order, Status string
		Step          int64
	}
	if json.Unmarshal(body, &event) != nil || event.Order == "" || event.Status == "" {
		return problem(w, http.StatusUnprocessableEntity, "This is not an order's event.")
	}

	// The inbox's row and the effect commit together, or not at all.
	var first, latest bool
	err = pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, "SELECT first_delivery FROM reprise_kit.inbox('shop', $1)", r.Header.Get("webhook-id")).Scan(&first)
		if err != nil || !first {
			return err
		}
		if event.Status == "paid" {
			const take = "UPDATE stock SET quantity = quantity - 1 WHERE sku = (SELECT sku FROM orders WHERE ref = $1)"
			if _, err := tx.Exec(ctx, take, event.Order); err != nil {
				return err
			}
		}
		err = tx.QueryRow(ctx, "SELECT applied FROM reprise_kit.advance($1, $2, $3)", event.Order, event.Step, event.Status).Scan(&latest)
		if err == nil && latest {
			_, err = tx.Exec(ctx, "UPDATE orders SET status = $2 WHERE ref = $1", event.Order, event.Status)
		}
		return err
	})
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}
