package shoptest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/sqldb"
)

// jobs is a queue that keeps live messages in "jobs" and failed ones in "failed_jobs", with Laravel's columns.
type jobs struct {
	yaml   string
	encode func(shop.Order) string
	decode func(payload string) shop.Order
}

// Laravel is Laravel's database queue, with one try for each job.
var Laravel shop.Queue = &jobs{
	yaml: `{type: laravel, messages: [` + shop.Class + `], fields: ` + shop.Fields + `}`,
	encode: func(o shop.Order) string {
		class, _ := json.Marshal(shop.Class)
		command, _ := json.Marshal(o.PHP())
		return `{"uuid":"` + rand.Text() + `","displayName":` + string(class) + `,"job":"Illuminate\\Queue\\CallQueuedHandler@call",` +
			`"maxTries":1,"retryUntil":null,"data":{"commandName":` + string(class) + `,"command":` + string(command) + `}}`
	},
	decode: func(payload string) shop.Order { return shop.OrderInPHP(gjson.Get(payload, "data.command").String()) },
}

// Table is a queue of JSON payloads that reprise knows only through the statements of "type: table".
var Table shop.Queue = &jobs{
	yaml: `{type: table, table: failed_jobs, columns: {error: exception}, fields: ` + shop.Fields +
		`, live: "SELECT id, payload FROM jobs"` +
		`, requeue: "INSERT INTO jobs (queue, payload, attempts, available_at, created_at) VALUES (@queue, @payload, 0, 0, 0)"` +
		`, take_back: "DELETE FROM jobs WHERE id = @live_id AND attempts = 0"}`,
	encode: shop.Order.JSON,
	decode: func(payload string) (o shop.Order) {
		_ = json.Unmarshal([]byte(payload), &o)
		return o
	},
}

func (q *jobs) YAML() string    { return q.yaml }
func (q *jobs) Channel() string { return "" }

func (q *jobs) Tables() []string {
	return []string{
		`CREATE TABLE jobs (id bigserial PRIMARY KEY, queue varchar(255) NOT NULL, payload text NOT NULL, attempts smallint NOT NULL,
			reserved_at bigint, available_at bigint NOT NULL, created_at bigint NOT NULL)`,
		`CREATE TABLE failed_jobs (id bigserial PRIMARY KEY, uuid varchar(255) UNIQUE, connection text NOT NULL, queue text NOT NULL,
			payload text NOT NULL, exception text NOT NULL, failed_at timestamp(0) NOT NULL)`,
	}
}

func unix(at time.Time) sqldb.Arg { return sqldb.Text(strconv.FormatInt(at.Unix(), 10)) }

func exec(ctx context.Context, tx sqldb.Tx, statement string, args sqldb.Args) error {
	_, err := tx.Exec(ctx, statement, args)
	return err
}

func (q *jobs) Push(ctx context.Context, tx sqldb.Tx, o shop.Order, now time.Time) error {
	return exec(ctx, tx, `INSERT INTO jobs (queue, payload, attempts, available_at, created_at) VALUES ('default', @payload, 0, @now, @now)`,
		sqldb.Args{"payload": sqldb.Text(q.encode(o)), "now": unix(now)})
}

func (q *jobs) read(ctx context.Context, from sqldb.Querier, statement string, args sqldb.Args) ([]shop.Message, error) {
	var messages []shop.Message
	err := from.Query(ctx, statement, args, func(row sqldb.Row) error {
		body := string(row.Values[1])
		failed := string(row.Values[2]) == "1"
		messages = append(messages, shop.Message{Order: q.decode(body), ID: string(row.Values[0]), Body: body, Failed: failed})
		return nil
	})
	return messages, err
}

func (q *jobs) Take(ctx context.Context, tx sqldb.Tx, now time.Time) (*shop.Message, error) {
	args := sqldb.Args{"now": unix(now)}
	next, err := q.read(ctx, tx, `SELECT id, payload, 0 FROM jobs WHERE queue = 'default' AND reserved_at IS NULL AND available_at <= @now
		ORDER BY id LIMIT 1 FOR UPDATE`, args)
	if err != nil || len(next) == 0 {
		return nil, err
	}
	args["id"] = sqldb.Text(next[0].ID)
	return &next[0], exec(ctx, tx, `UPDATE jobs SET reserved_at = @now, attempts = attempts + 1 WHERE id = @id`, args)
}

func (q *jobs) Fail(ctx context.Context, tx sqldb.Tx, m shop.Message, cause string, now time.Time) error {
	if m.Body == "" {
		m.Body = q.encode(m.Order)
	}
	args := sqldb.Args{"uuid": sqldb.TextOrNull(gjson.Get(m.Body, "uuid").String()), "payload": sqldb.Text(m.Body),
		"cause": sqldb.Text(cause), "now": shop.Date(now.Truncate(time.Second))}
	// The worker repeats this when it cannot tell whether the commit went through.
	return exec(ctx, tx, `INSERT INTO failed_jobs (uuid, connection, queue, payload, exception, failed_at)
		SELECT @uuid, 'database', 'default', @payload, @cause, @now FROM (SELECT 1) one
		WHERE NOT EXISTS (SELECT 1 FROM failed_jobs WHERE uuid = @uuid)`, args)
}

func (q *jobs) Ack(ctx context.Context, tx sqldb.Tx, m shop.Message) error {
	return exec(ctx, tx, `DELETE FROM jobs WHERE id = @id`, sqldb.Args{"id": sqldb.Text(m.ID)})
}

func (q *jobs) List(ctx context.Context, from sqldb.Querier) ([]shop.Message, error) {
	return q.read(ctx, from, `SELECT id, payload, 1 FROM failed_jobs UNION ALL SELECT id, payload, 0 FROM jobs ORDER BY 3, 1`, nil)
}
