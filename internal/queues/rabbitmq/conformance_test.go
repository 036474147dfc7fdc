//go:build stacks

package rabbitmq

import (
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/reprise/reprise/internal/testkit/amqptest"
	"github.com/reprise/reprise/internal/testkit/queuetest"
)

const suiteOptions = `{url: "AMQP", dead_letters: DEAD, retry_window: 1m}`

func TestConformanceWithJSON(t *testing.T) {
	// Another user's name would make the broker refuse a hand-back.
	failed := []amqp.Publishing{
		{Type: "charge", UserId: amqptest.Application, Body: []byte(`{"key": "pay-1", "lines": [{"n": 9007199254740993}]}`)},
		{Headers: amqp.Table{"type": "charge"}, MessageId: "m-2", Body: []byte(`{"key": "pay-2"}`)},
	}
	queuetest.RunCollected(t, queuetest.Collected{Type: Type, Options: suiteOptions, Failed: failed, Key: "key"})
}

func TestConformanceWithSymfony(t *testing.T) {
	failed := queuetest.SampleDeliveries(t, "rabbitmq42-symfony54-dlx")
	queuetest.RunCollected(t, queuetest.Collected{Type: Type, Options: suiteOptions, Failed: failed, Key: "idempotencyKey"})
}
