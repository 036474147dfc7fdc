package laravel_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/laravel"
	"github.com/reprise/reprise/internal/testkit/queuetest"
)

const rawKey = "test-only-key-0123456789abcdefgh"

var (
	options = "app_key: base64:" + base64.StdEncoding.EncodeToString([]byte(rawKey))
	dumps   = []string{"laravel8-pgsql", "laravel8-mysql"}
)

func TestConformance(t *testing.T) {
	for _, dump := range dumps {
		t.Run(dump, func(t *testing.T) {
			queuetest.Run(t, queuetest.Subject{
				Type: laravel.Type, Options: options, Key: "idempotencyKey",
				Stage:   func(t testing.TB) string { return queuetest.Rows(t, dump) },
				Edit:    "UPDATE failed_jobs SET payload = REPLACE(payload, 'CMD-', 'cmd-')",
				Damage:  "UPDATE failed_jobs SET payload = LEFT(payload, 400) WHERE id = %s",
				Deliver: "UPDATE jobs SET attempts = attempts + 1, reserved_at = 1798215490",
			})
		})
	}
}

func TestRowsOfRealWorkers(t *testing.T) {
	for _, dump := range dumps {
		q := queuetest.Open(t, laravel.Type, queuetest.Rows(t, dump), options)
		// One fixed date, long past, whatever the clock of the machine that wrote the rows.
		q.SQL(`UPDATE failed_jobs SET payload = REPLACE(payload, '"retryUntil":179', '"retryUntil":159')`)
		all := q.Messages()
		for id, want := range map[string]string{
			"1":      `App\ChargeOrder pay-plain-0001 4991 Card ["RuntimeException: Délai dépassé chez le prestataire"]`,
			"2":      `App\ChargeEncrypted pay-enc-0001 4991 Card ["RuntimeException: Délai dépassé chez le prestataire"]`,
			"3":      `App\ChargeUntil pay-until-0001 4991 Card ["Illuminate\\Queue\\MaxAttemptsExceededException`,
			"live:9": `App\ChargeOrder pay-plain-0001 4991 Card []`,
		} {
			m := all[id]
			got := fmt.Sprintf("%s %s %s %s %q", m.Type, m.Fields["idempotencyKey"], m.Fields["amount"], m.Fields["method"], m.Errors)
			if !strings.HasPrefix(got, want) || strings.Contains(m.CannotRequeue, "retryUntil") != (id == "3") {
				t.Errorf("%s, row %s: %s; %s", dump, id, got, m.CannotRequeue)
			}
		}
		if len(all) != 4 || all["live:9"].Place != dossier.InLiveQueue || q.Change(q.Requeue, all["3"].Original) == nil {
			t.Errorf("%s: %d rows, or a late job was handed back", dump, len(all))
		}
		queuetest.NeedsZone(t, laravel.Type, q.URL, options)
	}
}

func TestKeys(t *testing.T) {
	url := queuetest.Rows(t, dumps[0])
	wrong := strings.ToUpper(rawKey)
	for options, want := range map[string]string{
		"":                  `set "app_key"`,
		"app_key: " + wrong: "under another key",
		"app_key: [" + wrong + ", " + rawKey + "]": "",
	} {
		all := queuetest.Open(t, laravel.Type, url, options).Messages()
		m := all["2"]
		if !strings.Contains(m.Undecodable, want) || (m.Undecodable == "") != (want == "") || m.Type != `App\ChargeEncrypted` || all["1"].Undecodable != "" {
			t.Errorf("%q: %+v", options, m.Row)
		}
	}
	_, err := laravel.Type.Open(queuetest.Options(t, "app_key: base64:c2VjcmV0"), queues.Env{})
	if err == nil || strings.Contains(err.Error(), "c2VjcmV0") {
		t.Errorf("a short key: %v", err)
	}
}

func TestOnlyDatabaseConnectionsAreHandedBack(t *testing.T) {
	q := queuetest.Open(t, laravel.Type, queuetest.Rows(t, dumps[0]), "connections: []")
	q.SQL("DROP TABLE jobs; UPDATE failed_jobs SET connection = 'redis'")
	m := q.Messages()["1"]
	if !strings.Contains(m.CannotRequeue, "via: command") || q.Change(q.Requeue, m.Original) == nil || len(q.Messages()) != 3 {
		t.Errorf("%+v", m.Row)
	}
}

func TestAJobThatFailedAgainIsNotRestoredTwice(t *testing.T) {
	for _, dump := range dumps {
		q := queuetest.Open(t, laravel.Type, queuetest.Rows(t, dump), options)
		m := q.Messages()["1"]
		q.SQL("UPDATE failed_jobs SET id = 50 WHERE id = 1")
		if _, err := q.PutBack(m.Original); err != queues.ErrChanged { //nolint:errorlint // it is not wrapped
			t.Errorf("%s: %v", dump, err)
		}
	}
}

// withProperty gives job 1 a property in place of its empty chain.
func withProperty(q *queuetest.Queue, serialized string) {
	quote := func(text string) string {
		return q.DB.ReadOnly().Dialect().Literal(strings.ReplaceAll(text, `"`, `\"`))
	}
	q.SQL("UPDATE failed_jobs SET payload = REPLACE(payload, " + quote(`s:7:"chained";a:0:{}`) + ", " + quote(serialized) + ")")
}

func TestAChainIsWorkLeft(t *testing.T) {
	q := queuetest.Open(t, laravel.Type, queuetest.Rows(t, dumps[0]), options)
	if left := q.Messages()["1"].WorkLeft; left != "" {
		t.Errorf("a plain job has work left: %s", left)
	}
	withProperty(q, `s:7:"chained";a:2:{i:0;s:4:"ship";i:1;s:4:"mail";}`)
	if m := q.Messages()["1"]; m.WorkLeft != "2 jobs are chained after it" || m.CannotRequeue != "" {
		t.Errorf("%+v", m.Row)
	}
}

func TestAJobOfACancelledBatchIsNotHandedBack(t *testing.T) {
	for _, dump := range dumps {
		q := queuetest.Open(t, laravel.Type, queuetest.Rows(t, dump), options)
		withProperty(q, `s:7:"batchId";s:3:"b-1";`)
		if m := q.Messages()["1"]; !strings.Contains(m.CannotRequeue, `"batches_table"`) {
			t.Errorf("%s, with no table of batches: %+v", dump, m.Row)
		}
		q.SQL(`CREATE TABLE job_batches (id varchar(40), cancelled_at int);
			INSERT INTO job_batches VALUES ('b-1', NULL), ('b-2', 1798215490)`)
		running := q.Messages()["1"]
		if running.CannotRequeue != "" || !strings.Contains(running.WorkLeft, "batch") {
			t.Errorf("%s, in a batch that runs: %+v", dump, running.Row)
		}
		q.SQL("UPDATE job_batches SET cancelled_at = 1798215490")
		if m := q.Messages()["1"]; !strings.Contains(m.CannotRequeue, "its batch is cancelled") {
			t.Errorf("%s, in a cancelled batch: %+v", dump, m.Row)
		}
		if err := q.Change(q.Requeue, running.Original); err == nil || !strings.Contains(err.Error(), "cancelled") {
			t.Errorf("%s, handing back after the cancellation: %v", dump, err)
		}
	}
}
