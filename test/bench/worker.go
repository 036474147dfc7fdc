package main

import (
	"context"
	"regexp"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/demo/simulator"
)

var keyInBody = regexp.MustCompile(`pay-(\d{8})`)

// startWorker starts a worker that answers at once: it takes every waiting message in one
// transaction. It has no guard, so a message that is sent twice shows in the provider's ledger.
func (o *outage) startWorker(provider *simulator.Simulator) (stop func() error, err error) {
	conn, err := pgx.Connect(o.ctx, o.server.URL(o.name))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(o.ctx)
	_, err = conn.Exec(ctx, "LISTEN messenger_messages")
	ended := make(chan error, 1)
	go func(err error) {
		for err == nil {
			_, err = conn.WaitForNotification(ctx)
			if err == nil {
				err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return handleWaiting(ctx, tx, provider) })
			}
		}
		_ = conn.Close(o.ctx)
		if ctx.Err() != nil {
			err = nil
		}
		ended <- err
	}(err)
	return func() error { cancel(); return <-ended }, nil
}

func handleWaiting(ctx context.Context, tx pgx.Tx, provider *simulator.Simulator) error {
	rows, _ := tx.Query(ctx, `DELETE FROM messenger_messages WHERE queue_name = 'default' RETURNING body`)
	var keys, references, ids []string
	for rows.Next() {
		match := keyInBody.FindSubmatch(rows.RawValues()[0])
		reference := "CMD-" + string(match[1])
		keys = append(keys, string(match[0]))
		references = append(references, reference)
		ids = append(ids, provider.Seed(simulator.Object{Reference: reference, Amount: amountMinor}))
	}
	if len(keys) == 0 || rows.Err() != nil {
		return rows.Err()
	}
	_, err := tx.Exec(ctx, `
		WITH paid AS (UPDATE orders SET paid = true WHERE ref = ANY($2))
		UPDATE idempotency_keys SET status = 'succeeded', psp_id = id, updated_at = now()
		FROM unnest($1::text[], $3::text[]) AS charged(key, id) WHERE idempotency_key = key`, keys, references, ids)
	return err
}
