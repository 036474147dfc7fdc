//go:build stacks

package symfony

import (
	"slices"
	"testing"

	"github.com/reprise/reprise/internal/testkit/queuetest"
)

func TestConformanceOnRabbitMQ(t *testing.T) {
	queuetest.RunCollected(t, queuetest.Collected{
		Type:    Type,
		Options: `{failed: "AMQP/DEAD", transports: {async: "AMQP/other?queues[LIVE]="}}`,
		Failed: slices.Concat(
			queuetest.SampleDeliveries(t, "rabbitmq42-symfony54-failed-json"),
			queuetest.SampleDeliveries(t, "rabbitmq42-symfony54-failed-php")),
		Key: "idempotencyKey",
	})
}
