package kit

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Webhook is a verified request, ready to be stored.
type Webhook struct {
	Source, EventID       string
	Body                  []byte
	BodyHash, ContentHash string
	ContentType           string
	// Fields holds the normalised values. Those named key, reference and external_id tie it to a dossier.
	Fields         map[string]string
	MappingVersion string
	Flow           string
	CorrelationID  string
	Traceparent    string
	Deliver        bool
}

// ID is the name under which the relay delivers it.
func (w Webhook) ID() string { return w.Source + ":" + url.PathEscape(w.EventID) }

// Arrival says what a webhook is to those already stored.
type Arrival string

// The arrivals.
const (
	Stored    Arrival = "stored"
	Duplicate Arrival = "duplicate"
	Conflict  Arrival = "conflict" // the same id with other content; the first stays
)

const storeWebhook = `WITH stored AS (
		INSERT INTO reprise_kit.webhooks AS w (id, source, event_id, body, body_hash, content_hash, content_type, fields,
			mapping_version, flow, key, reference, external_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8::jsonb, $9, nullif($10, ''),
			$8 ->> 'key', $8 ->> 'reference', $8 ->> 'external_id')
		ON CONFLICT (id) DO UPDATE SET
			repeats = w.repeats + (w.body_hash = $5 OR w.content_hash = $6)::int,
			conflicts = w.conflicts + (w.body_hash <> $5 AND w.content_hash <> $6)::int,
			conflict_at = CASE WHEN w.body_hash = $5 OR w.content_hash = $6 THEN w.conflict_at ELSE now() END
		RETURNING CASE WHEN w.repeats + w.conflicts = 0 THEN 'stored'
			WHEN w.body_hash = $5 OR w.content_hash = $6 THEN 'duplicate' ELSE 'conflict' END AS arrival
	), queued AS (
		INSERT INTO reprise_kit.outbox (id, source, topic, aggregate, sequence, correlation_id, traceparent)
		SELECT $1, $2, $2, $8 ->> 'aggregate', reprise_kit.next_sequence($8 ->> 'aggregate', $2),
			nullif($11, ''), nullif($12, '')
		FROM stored WHERE arrival = 'stored' AND $13 ON CONFLICT DO NOTHING
	)
	SELECT arrival FROM stored`

// StoreWebhook commits a webhook together with its delivery.
func StoreWebhook(ctx context.Context, pool *pgxpool.Pool, w Webhook) (Arrival, error) {
	var arrival Arrival
	// Under a stricter default, simultaneous tries of one event would fail instead of taking turns.
	options := pgx.TxOptions{BeginQuery: "BEGIN ISOLATION LEVEL READ COMMITTED; " + sqldb.TxLimits()}
	err := pgx.BeginTxFunc(ctx, pool, options, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, storeWebhook, w.ID(), w.Source, w.EventID, w.Body, w.BodyHash, w.ContentHash, w.ContentType,
			w.Fields, w.MappingVersion, w.Flow, w.CorrelationID, w.Traceparent, w.Deliver).Scan(&arrival)
	})
	return arrival, sqldb.Explain(pool, err)
}

// Prompt is a stored webhook about which the provider has not been asked yet.
type Prompt struct{ ID, Key, Reference, ExternalID string }

// Prompts returns a flow's oldest prompts.
func Prompts(ctx context.Context, pool *pgxpool.Pool, flow string, limit int) ([]Prompt, error) {
	rows, _ := pool.Query(ctx, `SELECT id, coalesce(key, ''), coalesce(reference, ''), coalesce(external_id, '')
		FROM reprise_kit.webhooks WHERE flow = $1 AND decided_at IS NULL ORDER BY received_at LIMIT $2`, flow, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Prompt])
}

// Decide records what came of look-ups, by the prompt's ID.
func Decide(ctx context.Context, pool *pgxpool.Pool, decisions map[string]string) error {
	var batch pgx.Batch
	for id, decision := range decisions {
		batch.Queue("UPDATE reprise_kit.webhooks SET decision = $2, decided_at = now() WHERE id = $1",
			id, dossier.CleanError(decision))
	}
	return pool.SendBatch(ctx, &batch).Close()
}

// StoredWebhook is what "show" displays of a webhook.
type StoredWebhook struct {
	Source         string            `json:"source"`
	EventID        string            `json:"event_id"`
	ReceivedAt     time.Time         `json:"received_at"`
	BodyHash       string            `json:"body_hash"`
	Fields         map[string]string `json:"fields"`
	MappingVersion string            `json:"mapping_version"`
	Repeats        int64             `json:"repeats"`
	Conflicts      int64             `json:"conflicts"`
	// Decision is what came of the look-up, and Delivery the state of the row in the outbox.
	Decision string `json:"decision"`
	Delivery string `json:"delivery,omitempty"`
	// Body is read only on request.
	Body string `json:"body,omitempty"`
}

// MaxShownWebhooks bounds what is shown for one dossier.
const MaxShownWebhooks = 200

// namesDossier is the condition that a webhook is about the dossier of namesOf. A webhook has no scope, so
// where several scopes may have its key, it must not name another reference.
const namesDossier = `coalesce(flow, @flow) = @flow AND (reference = @reference OR external_id = ANY (@external)
	OR key = @key AND (reference IS NULL OR @scope = '' OR @reference = @key))`

func namesOf(d *dossier.Dossier) sqldb.Args {
	external := []string{}
	if d.Intention != nil && d.Intention.ExternalID != "" {
		external = append(external, d.Intention.ExternalID)
	}
	for _, effect := range d.Answer.Effects {
		external = append(external, effect.ID)
	}
	return sqldb.Args{"flow": sqldb.Text(d.Flow), "scope": sqldb.Text(d.Scope), "key": sqldb.TextOrNull(d.Key),
		"reference": sqldb.TextOrNull(d.Reference), "external": sqldb.List(external)}
}

// WebhooksOf returns the latest webhooks that name a dossier, or that it is the delivery of, oldest first.
func WebhooksOf(ctx context.Context, db sqldb.Querier, d *dossier.Dossier, withBody bool) ([]StoredWebhook, error) {
	found := []StoredWebhook{}
	if ok, err := readable(ctx, db, "webhooks", "outbox"); !ok {
		return found, err
	}
	body := "NULL::bytea"
	if withBody {
		body = "w.body"
	}
	err := db.Query(ctx, `SELECT json_build_object('source', w.source, 'event_id', event_id, 'received_at', received_at,
			'body_hash', body_hash, 'fields', fields, 'mapping_version', mapping_version,
			'repeats', repeats, 'conflicts', conflicts,
			'decision', coalesce(decision,
				CASE WHEN flow IS NULL THEN 'no look-up: the source names no flow' ELSE 'look-up pending' END),
			'delivery', o.state), `+body+`
		FROM reprise_kit.webhooks w LEFT JOIN reprise_kit.outbox o ON o.id = w.id AND o.source = w.source
		WHERE w.id = @key OR `+namesDossier+`
		ORDER BY received_at DESC LIMIT `+strconv.Itoa(MaxShownWebhooks),
		namesOf(d),
		func(row sqldb.Row) error {
			found = append(found, StoredWebhook{Body: string(row.Values[1])})
			return json.Unmarshal(row.Values[0], &found[len(found)-1])
		})
	slices.Reverse(found)
	return found, err
}
