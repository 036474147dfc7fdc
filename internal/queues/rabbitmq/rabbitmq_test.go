package rabbitmq

import (
	"fmt"
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/amqpqueue"
	"github.com/reprise/reprise/internal/testkit/queuetest"
)

func TestBadOptionsAreNamed(t *testing.T) {
	for options, want := range map[string]string{
		`{url: "amqp://mq", retry_window: 1m}`:                              `no "dead_letters"`,
		`{url: "amqp://mq", dead_letters: d}`:                               `no "retry_window"`,
		`{url: "amqp://mq", dead_letters: d, queue: d, retry_window: 1m}`:   "is the dead-letter queue",
		`{url: "redis://u:s3cret@mq", dead_letters: d, retry_window: 1m}`:   "amqp://host",
		`{url: "amqps://mq?ca_file=no", dead_letters: d, retry_window: 0s}`: "certificates",
	} {
		_, err := openQueue(queuetest.Options(t, options), queues.Env{Dir: t.TempDir()})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %q", options, err, want)
		}
	}
}

func decodeMessage(t *testing.T, moreOptions string, m amqp.Publishing) *queues.Row {
	t.Helper()
	options := `{url: "amqp://mq", dead_letters: dead, retry_window: 1m` + moreOptions + `}`
	opened, err := openQueue(queuetest.Options(t, options), queues.Env{})
	if err != nil {
		t.Fatal(err)
	}
	row, err := opened.Reader.Decode(amqpqueue.Message{Publishing: m}.Letter("%2F/dead").Original())
	if err != nil {
		t.Fatal(err)
	}
	return row
}

func TestAMessageWithNoDeathNeedsAQueue(t *testing.T) {
	parked := amqp.Publishing{Body: []byte(`{}`), MessageId: "m-1", Headers: amqp.Table{"tenant.id": "7"}}
	if row := decodeMessage(t, "", parked); !strings.Contains(row.CannotRequeue, `set "queue"`) {
		t.Errorf("with no queue: %+v", row)
	}
	row := decodeMessage(t, ", queue: payments", parked)
	id, _ := row.Payload.Field("property:message_id")
	tenant, _ := row.Payload.Field("header:tenant.id")
	if row.CannotRequeue != "" || id != "m-1" || tenant != "7" {
		t.Errorf("with a queue: %+v, id %q, tenant %q", row, id, tenant)
	}
}

func TestSymfonyCopies(t *testing.T) {
	var got []string
	for _, m := range queuetest.SampleDeliveries(t, "rabbitmq42-symfony54-dlx") {
		row := decodeMessage(t, ", queue: payments", m)
		key, _ := row.Payload.Field("idempotencyKey")
		got = append(got, fmt.Sprint(row.Type, " ", key, " ", row.Errors, row.CannotRequeue))
	}
	const later = `App\ChargeOrder pay-0001 [RuntimeException: Provider timed out]`
	if want := `App\ChargeOrder pay-0001 [], ` + later + ", " + later; strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
	stamped := queuetest.SampleDeliveries(t, "rabbitmq42-symfony54-failed-json")[0]
	if row := decodeMessage(t, ", queue: payments", stamped); !strings.Contains(row.CannotRequeue, "type: symfony") {
		t.Errorf("a message of a failure transport gave %+v", row)
	}
}
