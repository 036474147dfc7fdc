package shop

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Only the shop's own code writes here: reprise's configuration does not name the table.
const parcelsTable = `CREATE TABLE IF NOT EXISTS parcels (order_ref varchar(100) PRIMARY KEY)`

// ship is what follows a payment. It may be repeated.
func (s *Shop) ship(reference string) error {
	if !s.options.Ships {
		return nil
	}
	return s.insist(func(tx sqldb.Tx) error {
		return exec(s.alive, tx, sqldb.Args{"ref": sqldb.Text(reference)},
			`SELECT 1 FROM orders WHERE ref = @ref FOR UPDATE`,
			`INSERT INTO parcels (order_ref) SELECT @ref FROM (SELECT 1) one
				WHERE NOT EXISTS (SELECT 1 FROM parcels WHERE order_ref = @ref)`)
	})
}

// complete is the endpoint for "finish": it takes a payment as made, and does all that follows. It never charges.
func (s *Shop) complete(w http.ResponseWriter, r *http.Request) {
	var request struct{ Key, Payment string }
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&request); err != nil {
		http.Error(w, "send the key and the payment's id", http.StatusBadRequest)
		return
	}
	order := Order{Key: request.Key, Reference: r.PathValue("reference")}
	err := s.insist(func(tx sqldb.Tx) error { return s.finish(tx, order, dossier.Succeeded, request.Payment) })
	if err == nil {
		err = s.ship(order.Reference)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// Parcels counts the orders that have been shipped.
func (s *Shop) Parcels(ctx context.Context) (int, error) {
	count, err := sqldb.Value(ctx, s.db.ReadOnly(), `SELECT count(*) FROM parcels`, nil)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}
