package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// application is a way of keeping failed messages.
type application struct {
	// console is under testdata/apps, and queue is the entry in reprise.yaml.
	console, queue string
	// install creates the queue's tables. It returns the start of the statement that writes a
	// failed message for each order, whose columns are n, key, ref and at.
	install func(*outage) (string, error)
}

var (
	symfony = application{"symfony/bin/console", `{type: symfony, messages: [App\Message\ChargeOrder], transports: {async: default},
          fields: {key: idempotencyKey, reference: billed.ref, amount_minor: amount, currency: currency}}`, installSymfony}
	laravel = application{"laravel/artisan", `{type: laravel, messages: [App\Jobs\ChargeOrder],
          fields: {key: idempotencyKey, reference: order, amount_minor: amount, currency: currency}}`, installLaravel}
	// plainTable has small rows, for sizes at which stack traces would take minutes to write.
	plainTable = application{"", `{type: table, table: failed_commands, columns: {id: id, payload: payload, error: last_error, failed_at: failed_at},
          fields: {key: key, reference: order, amount_minor: amount, currency: currency}}`, installPlainTable}
)

// console runs a PHP application's command. With no provider its handler does nothing.
func (o *outage) console(provider string, args ...string) (measurement, error) {
	script := filepath.Join(o.root, "testdata", "apps", o.app.console)
	command := exec.CommandContext(o.ctx, "php", append([]string{"-d", "memory_limit=-1", script}, args...)...)
	command.Env = append(os.Environ(), "DB_DRIVER=pgsql", "DB_SOCKET="+o.server.SocketDir(), "DB_NAME="+o.name, "DB_USER=postgres",
		"PROVIDER_URL="+provider, "PROVIDER_KEY="+simulator.APIKey, "APP_VAR="+o.dir, "APP_RETRIES=3")
	return o.measure(command)
}

// failOnce has the real worker fail order 0 against a provider that is down, and moves its row to
// the table "model". Every other row is that one with another key, reference and date.
func (o *outage) failOnce(table, setUp string, work ...string) error {
	provider, err := simulator.Start(simulator.Options{})
	if err != nil {
		return err
	}
	defer provider.Close()
	provider.SetWrites(simulator.Unavailable)
	err = o.exec(o.name, fmt.Sprintf(`INSERT INTO orders VALUES ('%[2]s');
		INSERT INTO idempotency_keys VALUES ('%[1]s', 'in_progress', '%[2]s', %[3]d, 'EUR', NULL, now(), now())`, key(0), reference(0), amountMinor))
	for _, args := range [][]string{{setUp}, {"app:dispatch"}, work} {
		if err == nil {
			_, err = o.console(provider.URL, args...)
		}
	}
	return cmp.Or(err, o.expectRows(o.name, table, 1),
		o.exec(o.name, "CREATE TABLE model AS TABLE "+table+"; TRUNCATE orders, idempotency_keys, "+table))
}

// likeModel is a column of the model row, with the order's key and reference.
func likeModel(expression string) string {
	return fmt.Sprintf(`replace(replace((SELECT %s FROM model), '%s', key), '%s', ref)`, expression, key(0), reference(0))
}

func installSymfony(o *outage) (string, error) {
	err := o.failOnce("messenger_messages", "messenger:setup-transports", "messenger:consume", "async", "--limit=4", "--sleep=0.01", "--time-limit=60")
	const dateless = `regexp_replace(body, '\d{4}-\d\d-\d\d \d\d:\d\d:\d\d', 'THE-DATE', 'g')`
	return `INSERT INTO messenger_messages (id, body, headers, queue_name, created_at, available_at)
		SELECT n, replace(` + likeModel(dateless) + `, 'THE-DATE', at::text), (SELECT headers FROM model), 'failed', at, at`, err
}

func installLaravel(o *outage) (string, error) {
	err := o.failOnce("failed_jobs", "app:setup", "queue:work", "--queue=payments", "--tries=1", "--once")
	return `INSERT INTO failed_jobs SELECT n, md5(key)::uuid, 'database', 'payments',
		replace(` + likeModel("payload") + `, (SELECT uuid FROM model), md5(key)::uuid::text), ` + likeModel("exception || ''") + `, at`, err
}

func installPlainTable(o *outage) (string, error) {
	err := o.exec(o.name, `CREATE TABLE failed_commands (id bigint PRIMARY KEY, payload text NOT NULL, last_error text, failed_at timestamp NOT NULL)`)
	return fmt.Sprintf(`INSERT INTO failed_commands SELECT n, format('{"key":"%%s","order":"%%s","amount":%d,"currency":"EUR"}', key, ref),
		'No reply from the provider', at`, amountMinor), err
}

// symfonyOutage is the hour in which 100,000 Symfony messages failed.
func (l *lab) symfonyOutage() (*outage, error) {
	var err error
	if l.symfony == nil {
		l.symfony, err = l.stage(symfony, l.size(100_000), time.Hour, 0)
	}
	return l.symfony, err
}
