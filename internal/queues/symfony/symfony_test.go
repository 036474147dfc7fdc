package symfony_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/symfony"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/queuetest"
)

const options = "transports: {async: default}"

func open(t testing.TB, dump string) *queuetest.Queue {
	return queuetest.Open(t, symfony.Type, queuetest.Rows(t, dump), options)
}

// subject is a dump with one more failed message. more is further SQL, and live the table of live messages.
func subject(dump, more, live string) queuetest.Subject {
	return queuetest.Subject{
		Type: symfony.Type, Options: options, Key: "orderRef",
		Stage: func(t testing.TB) string {
			url := queuetest.Rows(t, dump)
			dbtest.Script(t, url, `INSERT INTO messenger_messages (body, headers, queue_name, created_at, available_at)
					SELECT REPLACE(body, 'CMD-1', 'CMD-9'), headers, queue_name, created_at, available_at
					FROM messenger_messages WHERE queue_name = 'failed' ORDER BY id LIMIT 1;`+more)
			return url
		},
		Edit:    "UPDATE messenger_messages SET body = REPLACE(body, 'CMD-', 'cmd-')",
		Damage:  "UPDATE messenger_messages SET body = LEFT(body, CHAR_LENGTH(body) - 9) WHERE id = %s",
		Deliver: "UPDATE " + live + " SET delivered_at = now() WHERE queue_name = 'default'",
		Hold: "UPDATE messenger_messages SET delivered_at = COALESCE(delivered_at, created_at) + INTERVAL '1' MINUTE " +
			"WHERE queue_name = 'failed'",
	}
}

func TestConformance(t *testing.T) {
	for _, dump := range []string{"symfony72-php-pgsql", "symfony72-json-pgsql", "symfony54-php-mysql", "symfony54-json-mysql"} {
		t.Run(dump, func(t *testing.T) { queuetest.Run(t, subject(dump, "", "messenger_messages")) })
	}
	t.Run("two tables", func(t *testing.T) {
		s := subject("symfony54-php-pgsql", "CREATE TABLE live (LIKE messenger_messages INCLUDING ALL)", "live")
		s.Options += "\nlive_table: public.live"
		queuetest.Run(t, s)
	})
}

func TestRowsOfRealWorkers(t *testing.T) {
	php := []string{"pay-binary-0001", "pay-exotic-0001", "pay-plain-0001", "pay-stamp-0001"}
	json := []string{"pay-plain-0001", "pay-stamp-0001"}
	for dump, want := range map[string][]string{
		"symfony54-php-pgsql": php, "symfony54-php-mysql": php, "symfony72-php-pgsql": append([]string{""}, php...),
		"symfony54-json-pgsql": json, "symfony54-json-mysql": json, "symfony72-json-pgsql": json,
	} {
		t.Run(dump, func(t *testing.T) {
			q := open(t, dump)
			var keys, live []string
			for _, m := range q.Messages() {
				key := m.Fields["idempotencyKey"] + m.Fields[`stamp:App\IdempotencyStamp.key`]
				if m.Undecodable+m.Invalid+m.CannotRequeue != "" || m.Handled || !strings.HasPrefix(m.Type, `App\Charge`) ||
					(m.Command != "") != strings.Contains(dump, "json") {
					t.Errorf("%+v", m.Row)
				}
				if m.Place != dossier.InFailureQueue {
					live = append(live, key)
					continue
				}
				keys = append(keys, key)
				if !slices.Equal(m.Errors, []string{"RuntimeException: Délai dépassé chez le prestataire"}) || m.Tries != 4 ||
					m.FailedAt.Format("2006-01-02 15") != "2026-12-25 16" {
					t.Errorf("%+v", m.Row)
				}
				expectFields(t, m, map[string]map[string]string{
					`App\ChargeOrder`:  {"amount": "4991", "currency": "EUR", "customer.country": "FR", "label": `Crème brûlée 🍮 l'été "x" C:\tmp`},
					`App\ChargeExotic`: {"b.email": "zoé@example.test", "m2": "Sepa", "r2": "x", "money.c": "4990", "f": "0.1"},
					`App\ChargeRefs`:   {"billTo.email": "alice@example.test"},
				}[m.Type])
				if err := q.Change(q.Requeue, m.Original); err != nil {
					t.Fatal(err)
				}
				back := q.Messages()[m.ID]
				expectFields(t, back, m.Fields)
				if string(back.Original.Get("queue_name")) != "default" || !slices.Equal(back.Original.Get("available_at"), m.Original.Get("available_at")) ||
					strings.Contains(string(back.Original.Encode()), "SentToFailureTransportStamp") {
					t.Errorf("handed back as %s", back.Original.Encode())
				}
			}
			slices.Sort(keys)
			if !slices.Equal(keys, want) || !slices.Equal(live, []string{"pay-plain-0001"}) {
				t.Errorf("failed %q, live %q", keys, live)
			}
		})
	}
}

func expectFields(t *testing.T, m queuetest.Message, want map[string]string) {
	t.Helper()
	for path, text := range want {
		if m.Fields[path] != text {
			t.Errorf("%s: %s = %q, want %q", m.Type, path, m.Fields[path], text)
		}
	}
}

func TestHandledRowsOfMySQLAreNotMessages(t *testing.T) {
	q := open(t, "symfony54-php-mysql")
	m := q.Messages()["17"]
	q.SQL("UPDATE messenger_messages SET delivered_at = '9999-12-31 23:59:59'")
	err := q.Scan(t.Context(), func(row *queues.Row) error { return fmt.Errorf("scanned row %s", row.ID) })
	if err != nil || len(q.Messages()) > 0 || q.Change(q.Requeue, m.Original) != queues.ErrChanged { //nolint:errorlint // it is not wrapped
		t.Fatalf("a handled row is still a message: %v", err)
	}
	if restored, err := q.PutBack(m.Original); err != nil || !restored.Equal(m.Original) {
		t.Errorf("restoring over a handled row: %v", err)
	}
}

func TestClosingDoesNotDeadlockAPollingWorker(t *testing.T) {
	q := open(t, "symfony54-php-mysql")
	const poll = `SELECT id FROM messenger_messages FORCE INDEX (IDX_75EA56E0E3BD61CE)
		WHERE queue_name = 'idle' ORDER BY available_at LIMIT 1 FOR UPDATE`
	const waiting = "SELECT count(*) FROM information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT' AND trx_query LIKE '%''idle''%'"
	polled := make(chan error, 1)
	err := q.Change(func(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
		// The worker arrives when the guard has locked the row.
		if _, err := sqldb.Value(ctx, tx, "SELECT id FROM messenger_messages WHERE id = 17 FOR UPDATE", nil); err != nil {
			return err
		}
		go func() {
			polled <- q.Change(func(ctx context.Context, tx sqldb.Tx, _ queues.Original) error {
				return tx.Query(ctx, poll, nil, func(sqldb.Row) error { return nil })
			}, nil)
		}()
		for dbtest.Value(t, q.DB, waiting) == "0" {
			if len(polled) > 0 {
				t.Fatalf("the worker did not wait for the row: %v", <-polled)
			}
			time.Sleep(150 * time.Millisecond) // the view is refreshed only after 100 ms without a read
		}
		return q.Close(ctx, tx, failed)
	}, q.Messages()["17"].Original)
	if err := errors.Join(err, <-polled); err != nil {
		t.Fatal(err)
	}
	if left := dbtest.Value(t, q.DB, "SELECT count(*) FROM messenger_messages WHERE id = 17 AND body <> ''"); left != "0" {
		t.Error("the closed message can still be retried by its id")
	}
}

func TestMessagesThatCannotBeHandedBack(t *testing.T) {
	for want, edit := range map[string]string{
		"signed":               `headers = '{"Body-Sign":"abc"}'`,
		`transport "other"`:    `body = REPLACE(body, 'async', 'other')`,
		"from which transport": `body = REPLACE(body, 'SentToFailure', 'SentToFailurX')`,
		"refers to it":         `body = REPLACE(body, 'r:261;', 'r:257;')`,
	} {
		q := open(t, "symfony72-php-pgsql")
		q.SQL("UPDATE messenger_messages SET " + edit)
		m := q.Messages()["25"]
		if !strings.Contains(m.CannotRequeue, want) || m.Undecodable != "" || q.Change(q.Requeue, m.Original) == nil {
			t.Errorf("want %q: %+v", want, m.Row)
		}
	}
}

func TestWhatStampsAndColumnsSay(t *testing.T) {
	q := open(t, "symfony72-json-pgsql")
	q.SQL(`UPDATE messenger_messages SET created_at = '2026-12-25 15:26:22', headers = REPLACE(REPLACE(headers, 'BusNameStamp', 'HandledStamp'),
			'\"previous\":null', '\"previous\":{\"class\":\"ApiError\",\"message\":\"api_error\"}') WHERE id = 9;
		UPDATE messenger_messages SET delivered_at = now() WHERE id = 10`)
	all := q.Messages()
	m := all["9"]
	if !m.Handled || !strings.HasSuffix(m.Errors[0], "; caused by ApiError: api_error") {
		t.Errorf("%+v", m.Row)
	}
	if want := time.Date(2026, 12, 25, 16, 26, 22, 0, time.UTC); !m.FailedAt.Equal(want) {
		t.Errorf("a column read in the wrong zone moved the failure to %v", m.FailedAt)
	}
	if all["10"].Place != dossier.WithWorker {
		t.Errorf("a failed message that messenger:failed:retry holds is in place %d", all["10"].Place)
	}
	queuetest.NeedsZone(t, symfony.Type, q.URL, options)
}

func TestRequeueWakesWorkersWithoutATrigger(t *testing.T) {
	q := open(t, "symfony72-php-pgsql")
	q.SQL("DROP TRIGGER notify_trigger ON messenger_messages")
	listener, err := pgx.Connect(t.Context(), q.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close(t.Context())
	if _, err := listener.Exec(t.Context(), "LISTEN messenger_messages"); err != nil {
		t.Fatal(err)
	}
	if err := q.Change(q.Requeue, q.Messages()["21"].Original); err != nil {
		t.Fatal(err)
	}
	q.SQL("NOTIFY messenger_messages, 'too late'")
	if heard, err := listener.WaitForNotification(t.Context()); err != nil || heard.Payload != "default" {
		t.Errorf("heard %v, %v", heard, err)
	}
}

func TestOnlyTheRowsThatRepriseClosedAreLeftovers(t *testing.T) {
	q := open(t, "symfony54-php-mysql")
	if err := q.Change(q.Close, q.Messages()["17"].Original); err != nil {
		t.Fatal(err)
	}
	q.SQL("UPDATE messenger_messages SET delivered_at = '9999-12-31 23:59:59' WHERE queue_name = 'default'")
	ids, err := q.Writer.(queues.Tidier).Leftovers(t.Context())
	if err != nil || !slices.Equal(ids, []string{"17"}) {
		t.Errorf("leftovers %q, %v", ids, err)
	}
}

func TestMyISAMIsReadButNotWritten(t *testing.T) {
	q := open(t, "symfony54-php-mysql")
	q.SQL("ALTER TABLE messenger_messages ENGINE=MyISAM")
	m := q.Messages()["17"]
	for _, err := range []error{q.Change(q.Close, m.Original), q.Change(q.Requeue, m.Original)} {
		if err == nil || !strings.Contains(err.Error(), "ENGINE=InnoDB") || !q.Messages()["17"].Original.Equal(m.Original) {
			t.Errorf("writing to MyISAM: %v", err)
		}
	}
}

// BenchmarkScan reports Scan's time as a multiple of that of streaming the same rows through pgx.
// As in an outage, the rows differ in their keys and stamps, and share a stack trace.
func BenchmarkScan(b *testing.B) {
	for _, dump := range []string{"symfony72-php-pgsql", "symfony72-json-pgsql"} {
		b.Run(dump, func(b *testing.B) {
			q := open(b, dump)
			q.SQL(`INSERT INTO messenger_messages (body, headers, queue_name, created_at, available_at)
				SELECT REPLACE(REPLACE(body, 'plain-0001', lpad(n::text, 10, '0')), 'id\";i:1;', 'id\";i:' || n || ';'),
					REPLACE(headers, '"id\":1}', '"id\":' || n || '}'), queue_name, created_at, available_at
				FROM (SELECT * FROM messenger_messages ORDER BY id LIMIT 1) m, generate_series(1, 100000) n;
				SELECT count(body) FROM messenger_messages`)
			conn, err := pgx.Connect(b.Context(), q.URL)
			if err != nil {
				b.Fatal(err)
			}
			defer conn.Close(b.Context())
			var streaming, scanning time.Duration
			for b.Loop() {
				start := time.Now()
				rows, _ := conn.Query(b.Context(), "SELECT * FROM messenger_messages")
				for rows.Next() {
				}
				streamed := time.Now()
				err := q.Scan(b.Context(), func(row *queues.Row) error {
					for _, path := range []string{"idempotencyKey", "orderRef", "amount", "currency"} {
						row.Payload.Field(path)
					}
					return nil
				})
				if err != nil || rows.Err() != nil {
					b.Fatal(err, rows.Err())
				}
				streaming = streaming + streamed.Sub(start)
				scanning = scanning + time.Since(streamed)
			}
			b.ReportMetric(float64(scanning)/float64(streaming), "×pgx")
		})
	}
}
