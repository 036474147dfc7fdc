package setup

import (
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
)

func TestADateOrAStateIsNoScope(t *testing.T) {
	for _, column := range []string{"created_at", "status"} {
		t.Run(column, func(t *testing.T) {
			t.Parallel()
			w, cli := patient(t, shop.Options{})
			w.Exec("ALTER TABLE idempotency_keys DROP CONSTRAINT idempotency_keys_pkey, ADD UNIQUE (idempotency_key, " + column + ")")
			lacks(t, examine(t, cli, 5).finds("unique-key", "failure").Raw, "scope")
			edit(cli, "        state: status\n", "        state: status\n        scope: "+column+"\n")
			examine(t, cli, 5).finds("unique-key", "failure", "can differ between two tries")

			fresh := newcomer(t)
			fresh.Must("init", "--database", w.URL)
			lacks(t, settings(fresh), "scope:")
		})
	}
}

func TestANullScopeEscapesItsConstraint(t *testing.T) {
	t.Parallel()
	w, cli := patient(t, shop.Options{})
	w.Exec("ALTER TABLE idempotency_keys DROP CONSTRAINT idempotency_keys_pkey, ADD tenant int, ADD UNIQUE (tenant, idempotency_key)")
	edit(cli, "        state: status\n", "        state: status\n        scope: tenant\n")
	examine(t, cli, 0).finds("unique-key", "warning", "tenant is NULL")
	w.Exec("INSERT INTO idempotency_keys SELECT * FROM idempotency_keys LIMIT 1")
	examine(t, cli, 5).finds("unique-key", "failure", "tenant is NULL")
}
