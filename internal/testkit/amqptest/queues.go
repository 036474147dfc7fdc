package amqptest

import (
	"crypto/rand"
	"path/filepath"
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
)

// Broker is one test's part of the server: two queues that nobody else uses. Its methods end the test on an error.
type Broker struct {
	// Live and Dead are the names of the queues. They exist only once Declare, or an application, has made them.
	Live, Dead string
	// Channel is the application's. The broker confirms what is published on it.
	Channel *amqp.Channel

	t      testing.TB
	server *server
}

// The kinds of queue. Only a quorum queue has a delivery limit.
const (
	Classic = "classic"
	Quorum  = "quorum"
)

// Start returns once the server runs. The queues are deleted when the test ends.
func Start(t testing.TB) *Broker {
	t.Helper()
	name := "payments-" + strings.ToLower(rand.Text()[:8])
	b := &Broker{Live: name, Dead: name + ".dead", t: t, server: sharedServer(t)}
	var err error
	b.Channel, err = b.server.connection.Channel()
	must(t, err)
	must(t, b.Channel.Confirm(false))
	t.Cleanup(func() {
		_, _ = b.Channel.QueueDelete(b.Live, false, false, false)
		_, _ = b.Channel.QueueDelete(b.Dead, false, false, false)
		_ = b.Channel.Close()
	})
	return b
}

// URL is the virtual host's, for one of the users.
func (b *Broker) URL(user string) string { return urlAt("amqp", user, b.server.address) }

// TLS is the same over TLS, with the file that holds the certificate to trust.
func (b *Broker) TLS(user string) (url, caFile string) {
	return urlAt("amqps", user, b.server.tlsAddress), filepath.Join(b.server.dir, "certificate.pem")
}

// Declare makes Dead, of this kind, and Live, whose dead letters go there.
func (b *Broker) Declare(kind string) {
	b.t.Helper()
	b.DeclareQueue(b.Dead, amqp.Table{"x-queue-type": kind})
	b.DeclareQueue(b.Live, amqp.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": b.Dead})
}

// DeclareQueue makes one durable queue.
func (b *Broker) DeclareQueue(name string, arguments amqp.Table) {
	b.t.Helper()
	_, err := b.Channel.QueueDeclare(name, true, false, false, false, arguments)
	must(b.t, err)
}

// Publish returns once the message is in the queue.
func (b *Broker) Publish(queue string, m amqp.Publishing) {
	b.t.Helper()
	confirmation, err := b.Channel.PublishWithDeferredConfirm("", queue, false, false, m)
	must(b.t, err)
	if !confirmation.Wait() {
		b.t.Fatalf("RabbitMQ refused a message for %s", queue)
	}
}

// Fail publishes a message to Live, which must be empty, and rejects it as a worker does.
func (b *Broker) Fail(m amqp.Publishing) {
	b.t.Helper()
	b.Publish(b.Live, m)
	delivery, _, err := b.Channel.Get(b.Live, false)
	must(b.t, err)
	must(b.t, delivery.Reject(false))
}

// Count leaves out the messages that a consumer holds.
func (b *Broker) Count(queue string) int {
	b.t.Helper()
	found, err := b.Channel.QueueDeclarePassive(queue, true, false, false, false, nil)
	must(b.t, err)
	return found.Messages
}

// Drain takes every message out of a queue.
func (b *Broker) Drain(queue string) []amqp.Delivery {
	b.t.Helper()
	var all []amqp.Delivery
	for {
		delivery, found, err := b.Channel.Get(queue, true)
		must(b.t, err)
		if !found {
			return all
		}
		all = append(all, delivery)
	}
}
