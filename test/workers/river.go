package workers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/sqldb"
)

type chargeArgs struct {
	Key       string `json:"key"`
	Reference string `json:"reference"`
	Amount    int    `json:"amount"`
}

func (chargeArgs) Kind() string { return "charge_order" }

// River sets up an application with a real River client on an empty PostgreSQL database. A job is tried once.
func River(t testing.TB, url string) *App {
	t.Helper()
	a := newApp(t, url)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	pool, err := sqldb.OpenPool(url)
	must(err)
	t.Cleanup(pool.Close)
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	must(err)
	_, err = migrator.Migrate(t.Context(), rivermigrate.DirectionUp, nil)
	must(err)
	handlers := river.NewWorkers()
	river.AddWorker(handlers, &chargeWorker{pool: pool, provider: a.Provider.URL})
	client, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Workers: handlers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 200}}, MaxAttempts: 1,
		// Polling is so slow that only a notification gets a job worked.
		FetchCooldown: 10 * time.Millisecond, FetchPollInterval: time.Hour, Logger: slog.New(slog.DiscardHandler),
	})
	must(err)
	a.queue = "{type: river, messages: [charge_order], fields: {key: key, reference: reference, amount_minor: amount}}"
	a.failed = a.rows("river_job WHERE state = 'discarded'")
	a.live = a.rows("river_job WHERE finalized_at IS NULL")
	a.dispatch = func() {
		rows, _ := pool.Query(t.Context(), "SELECT idempotency_key, order_ref, amount_cents FROM idempotency_keys ORDER BY 1")
		orders, err := pgx.CollectRows(rows, pgx.RowToStructByPos[chargeArgs])
		must(err)
		for _, order := range orders {
			_, err := client.Insert(t.Context(), order, nil)
			must(err)
		}
	}
	a.work = func() func() {
		must(client.Start(context.Background()))
		return sync.OnceFunc(func() { must(client.Stop(context.Background())) })
	}
	return a
}

type chargeWorker struct {
	river.WorkerDefaults[chargeArgs]
	pool     *pgxpool.Pool
	provider string
}

func (w *chargeWorker) Work(ctx context.Context, job *river.Job[chargeArgs]) error {
	const record = `UPDATE idempotency_keys SET status = $2, psp_id = NULLIF($3, ''), updated_at = now()
		WHERE idempotency_key = $1 AND status <> 'succeeded'`
	if tag, err := w.pool.Exec(ctx, record, job.Args.Key, "in_progress", ""); err != nil || tag.RowsAffected() == 0 {
		return err
	}
	id, failure := w.charge(ctx, job.Args)
	if failure != nil {
		_, err := w.pool.Exec(ctx, record, job.Args.Key, "unknown", "")
		return errors.Join(failure, err)
	}
	_, err := w.pool.Exec(ctx, "WITH done AS ("+record+" RETURNING order_ref) UPDATE orders SET paid = true FROM done WHERE ref = order_ref",
		job.Args.Key, "succeeded", id)
	return err
}

func (w *chargeWorker) charge(ctx context.Context, order chargeArgs) (string, error) {
	form := url.Values{"amount": {strconv.Itoa(order.Amount)}, "currency": {"eur"}, "confirm": {"true"}, "metadata[order]": {order.Reference}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.provider+"/v1/payment_intents", strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	request.Close = true // net/http would resend a keyed request when a reused connection drops
	request.Header = http.Header{
		"Authorization": {"Bearer " + simulator.APIKey}, "Idempotency-Key": {order.Key}, "Content-Type": {"application/x-www-form-urlencoded"},
	}
	response, err := (&http.Client{Transport: new(http.Transport)}).Do(request)
	if err != nil {
		return "", errors.New("no reply from the provider")
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	if gjson.GetBytes(body, "status").String() != "succeeded" {
		return "", fmt.Errorf("the provider answered %s", response.Status)
	}
	return gjson.GetBytes(body, "id").String(), nil
}
