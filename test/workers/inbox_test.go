//go:build stacks

package workers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

const inboxSchema = `
	CREATE TABLE webhook_inbox (
		provider varchar(40), idempotency_key varchar(80), payload_hash char(64), status ENUM('received', 'processed', 'failed'),
		created_at datetime, PRIMARY KEY (provider, idempotency_key));
	CREATE TABLE failed_webhooks (id int AUTO_INCREMENT PRIMARY KEY, payload json, error text, failed_at datetime DEFAULT (now() - INTERVAL 1 HOUR));
	INSERT INTO webhook_inbox VALUES
		('stripe', 'evt_done', 'h', 'processed', now() - INTERVAL 2 HOUR), ('stripe', 'evt_failed', 'h', 'failed', now() - INTERVAL 2 HOUR),
		('mollie', 'evt_failed', 'h', 'processed', now() - INTERVAL 2 HOUR), ('stripe', 'evt_stuck', 'h', 'received', now() - INTERVAL 2 HOUR),
		('stripe', 'evt_fresh', 'h', 'received', now()), ('stripe', 'evt_other', 'another', 'failed', now() - INTERVAL 2 HOUR);
	INSERT INTO failed_webhooks (payload, error) SELECT JSON_OBJECT('provider', provider, 'id', idempotency_key, 'hash', 'h'), 'deadlock'
		FROM webhook_inbox WHERE provider = 'stripe'`

const inboxConfig = `version: 1
database: %s
journal: embedded
timezone: UTC
flows:
  webhooks:
    effect: each event is applied once
    owner: payments-team
    provider: none
    intentions:
      table: webhook_inbox
      retention: forever
      columns: {scope: provider, key: idempotency_key, fingerprint: payload_hash, state: status, created_at: created_at}
      states: {in_progress: received, succeeded: processed, failed_retryable: failed}
      writes: {failed_retryable: []}
    queues:
      - {type: table, table: failed_webhooks, fields: {scope: provider, key: id, fingerprint: hash}}
    replay: {via: http, url: "%s/{scope}"}
`

// A shop that has only MariaDB: its inbox is a local flow as it stands, and the journal is embedded.
func TestAnExistingInboxIsALocalFlow(t *testing.T) {
	t.Parallel()
	url := dbtest.MariaDB(t)
	dbtest.Script(t, url, inboxSchema)
	db := dbtest.Open(t, url)
	const columns = "SELECT GROUP_CONCAT(table_name, column_name, column_type ORDER BY 1, 2) FROM information_schema.columns WHERE table_schema = DATABASE()"
	shape := dbtest.Value(t, db, columns)
	var requests atomic.Int64
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		tx, err := db.Begin(r.Context())
		if err == nil {
			defer tx.Rollback(r.Context())
			_, err = tx.Exec(r.Context(), "UPDATE webhook_inbox SET status = 'processed' WHERE provider = @provider AND idempotency_key = @key AND status = 'failed'",
				sqldb.Args{"provider": sqldb.Text(r.URL.Path[1:]), "key": sqldb.Text(r.Header.Get("Idempotency-Key"))})
		}
		if err != nil || tx.Commit(r.Context()) != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer endpoint.Close()
	cli := clitest.New(t, fmt.Sprintf(inboxConfig, url, endpoint.URL))

	expect(t, "the preview", fmt.Sprint(cli.Must("preview", "--json").ByKey("dossier", "code")),
		"map[evt_done:already-succeeded evt_failed:effect-absent evt_fresh:in-flight evt_other:parameter-collision evt_stuck:effect-absent]")
	cli.Run("replay", "--reason", "deadlocks", "--yes").Expect(1).Says("reprise migrate")
	files, _ := os.ReadDir(cli.Dir)
	expect(t, "files before migrate", len(files), 1)

	cli.Must("migrate")
	cli.Must("reconcile", "--yes")
	expect(t, "the replay", fmt.Sprint(cli.Must("replay", "--reason", "deadlocks", "--yes", "--json").ByKey("attempt", "outcome")),
		"map[evt_failed:succeeded evt_stuck:succeeded]")
	expect(t, "requests", requests.Load(), 2)
	expect(t, "messages left", dbtest.Value(t, db, "SELECT GROUP_CONCAT(JSON_VALUE(payload, '$.id') ORDER BY 1) FROM failed_webhooks"), "evt_fresh,evt_other")
	expect(t, "the tables", dbtest.Value(t, db, columns), shape)
	cli.Must("audit", "export", "--json").Says("evt_stuck", "deadlocks")
	cli.Must("audit", "verify")
	if _, err := os.Stat(filepath.Join(cli.Dir, "reprise-journal", "data", "postmaster.pid")); !os.IsNotExist(err) {
		t.Errorf("the journal's server outlives its users: %v", err)
	}
}
