package workers

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/testkit/amqptest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// RabbitApp is an application that uses RabbitMQ, and PostgreSQL for its tables and for the journal.
type RabbitApp struct {
	*App
	Broker *amqptest.Broker
	// Proxy is reprise's way to the broker, as a user with the manual's rights.
	Proxy *amqptest.Proxy
	// Collects says that its failed messages are in RabbitMQ, and Blind that its live ones are.
	Collects, Blind bool
}

// retryWindow is short because the applications retry at once, and mark their intention as soon as they start.
const retryWindow = "retry_window: 1s"

func startRabbit(t testing.TB) *RabbitApp {
	t.Helper()
	const check = "require 'Symfony/Component/Messenger/Bridge/Amqp/autoload.php'; new AMQPConnection();"
	if exec.Command("php", "-r", check).Run() != nil {
		t.Skip("PHP cannot use RabbitMQ; install the packages php-amqp and php-symfony-amqp-messenger")
	}
	broker := amqptest.Start(t)
	return &RabbitApp{Broker: broker, Proxy: broker.Proxy()}
}

// Collected counts the messages that are in the journal's table.
func (a *RabbitApp) Collected() int {
	if a.Count("pg_tables WHERE schemaname = 'reprise' AND tablename = 'collected'") == 0 {
		return 0
	}
	return a.Count("reprise.collected")
}

func (a *RabbitApp) failsToRabbit() {
	a.Collects = true
	a.failed = func() int { return a.Broker.Count(a.Broker.Dead) + a.Collected() }
}

func (a *RabbitApp) worksOnRabbit() {
	a.Blind = true
	a.live = func() int { return a.Broker.Count(a.Broker.Live) }
}

// deadLetterBlock is the entry of "type: rabbitmq", given its last keys.
func (a *RabbitApp) deadLetterBlock(rest string) string {
	return fmt.Sprintf("{type: rabbitmq, url: %q, dead_letters: %s, %s, %s", a.Proxy.URL, a.Broker.Dead, retryWindow, rest)
}

// JSONOnRabbit is an application with no framework. Its dead letters go to a quorum queue.
func JSONOnRabbit(t testing.TB) *RabbitApp {
	t.Helper()
	a := startRabbit(t)
	a.Broker.Declare(amqptest.Quorum)
	settings := []string{"AMQP_URL=" + a.Broker.URL(amqptest.Application), "AMQP_QUEUE=" + a.Broker.Live}
	a.App = newConsoleApp(t, dbtest.Postgres(t), "php", "rabbitmq/app.php", settings)
	a.dispatch = func() { a.Run("dispatch") }
	a.work = func() func() { return a.start("work", workerLifetime) }
	a.queue = a.deadLetterBlock(`messages: [charge],
         fields: {key: "property:message_id", reference: order, amount_minor: amount, currency: currency}}`)
	a.failsToRabbit()
	a.worksOnRabbit()
	return a
}

// SymfonyWithDeadLetters is Symfony with no failure transport that keeps anything. Its queue has a dead-letter exchange.
func SymfonyWithDeadLetters(t testing.TB, retries int) *RabbitApp {
	t.Helper()
	a := startRabbit(t)
	a.Broker.Declare(amqptest.Quorum)
	arguments := "queues[" + a.Broker.Live + "][arguments]"
	options := arguments + "[x-dead-letter-exchange]=&" + arguments + "[x-dead-letter-routing-key]=" + a.Broker.Dead
	dsn := a.Broker.URL(amqptest.Application) + "/" + a.Broker.Live + "?" + options
	a.App = Symfony(t, dbtest.Postgres(t), "APP_DSN_async="+dsn, "APP_DSN_failed=in-memory://", "APP_RETRIES="+strconv.Itoa(retries))
	_, fields, _ := strings.Cut(a.queue, "{async: default},")
	a.queue = a.deadLetterBlock(`messages: [App\Message\ChargeOrder],` + fields)
	a.failsToRabbit()
	a.worksOnRabbit()
	return a
}

// SymfonyOnRabbit is Symfony with some transports on RabbitMQ and some on Redis. The others are on Doctrine.
func SymfonyOnRabbit(t testing.TB, onRabbit, onRedis []string, settings ...string) *RabbitApp {
	t.Helper()
	a := startRabbit(t)
	queues := map[string]string{LiveTransport: a.Broker.Live, FailureTransport: a.Broker.Dead}
	for _, name := range onRabbit {
		settings = append(settings, "APP_DSN_"+name+"="+a.Broker.URL(amqptest.Application)+"/"+queues[name])
	}
	a.App = SymfonyOnRedis(t, dbtest.Postgres(t), onRedis, settings...)
	for _, name := range onRabbit {
		dsn := strconv.Quote(a.Proxy.URL + "/" + queues[name])
		if name == LiveTransport {
			a.queue = strings.Replace(a.queue, "{async: default}", "{async: "+dsn+"}, "+retryWindow, 1)
			a.worksOnRabbit()
		} else {
			a.queue = strings.Replace(a.queue, "{type: symfony,", "{type: symfony, failed: "+dsn+",", 1)
			a.failsToRabbit()
		}
	}
	return a
}
