//go:build stacks

package workers

import (
	"fmt"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/reprise/reprise/internal/testkit/amqptest"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// The dead-letter queue is a quorum queue, which would drop a message at its 21st delivery.
func TestAHundredPreviewsLeaveRabbitMQUnchanged(t *testing.T) {
	t.Parallel()
	app := JSONOnRabbit(t)
	app.Outage(3, 0)
	looker := clitest.New(t, strings.Replace(app.Config(viaQueue), app.Proxy.URL, app.Broker.URL(amqptest.Looker), 1))
	for range 100 {
		looker.Must("preview").Says("3 not collected") // before migrate, too
	}
	looker.Must("migrate")
	looker.Must("doctor").Says("but not change").Says("reprise collect")
	looker.Must("collect", "--dry-run").Says("3 messages would be collected")
	for range 4 {
		looker.Run("collect", "--yes").Expect(2).Says("ACCESS_REFUSED")
	}
	left := app.Broker.Drain(app.Broker.Dead)
	expect(t, "dead letters", len(left), 3)
	for i, delivery := range left {
		body := fmt.Sprintf(`{"order":%q,"amount":%d,"currency":"EUR"}`, Reference(i+1), 1001+i)
		expect(t, "a dead letter", string(delivery.Body), body)
		expect(t, "it was delivered before", delivery.Redelivered, false)
	}
}

func TestCollectKeepsEveryMessageAndCanGiveItBack(t *testing.T) {
	t.Parallel()
	app := JSONOnRabbit(t)
	app.Outage(1, 0)
	foreign := amqp.Publishing{
		Type:      "newsletter",
		Priority:  3,
		Timestamp: time.Unix(1_700_000_000, 0),
		Headers:   amqp.Table{"latin1": "caf\xe9", "tries": int16(2), "list": []any{true, nil, []byte{0}}},
		Body:      []byte(`{"to":"everyone"}`),
	}
	for _, m := range []amqp.Publishing{foreign, foreign, {Type: "charge", Body: []byte("\xff{")}, {}} {
		app.Broker.Publish(app.Broker.Dead, m)
	}
	url, caFile := app.Broker.TLS(amqptest.Operator)
	untrusted := clitest.New(t, strings.Replace(app.Config(viaQueue), app.Proxy.URL, url, 1))
	untrusted.Run("preview").Expect(1).Says("certificate")
	cli := clitest.New(t, strings.Replace(app.Config(viaQueue), app.Proxy.URL, url+"?ca_file="+caFile, 1))
	cli.Must("migrate")

	cli.Must("collect", "--yes").Says("5 messages collected")
	expect(t, "the preview", awaitRetryWindow(t, cli), "map[effect-absent:1 undecodable:2]")
	cli.Must("preview").Says("newsletter")

	cli.Run("collect", "--return", "--yes").Expect(2).Says("--reason")
	cli.Must("collect", "--return", "--yes", "--reason", "they are another team's").Says("5 messages returned")
	expect(t, "collected messages", app.Collected(), 0)
	back := app.Broker.Drain(app.Broker.Dead)
	expect(t, "dead letters", len(back), 5)
	expect(t, "the first still says where it failed", back[0].Headers["x-death"] != nil, true)
	for _, got := range back[1:3] {
		delete(got.Headers, "x-delivery-count")
		same := reflect.DeepEqual(got.Headers, foreign.Headers) && string(got.Body) == string(foreign.Body) &&
			got.Type == foreign.Type && got.Priority == foreign.Priority && got.Timestamp.Equal(foreign.Timestamp)
		if !same {
			t.Errorf("returned as %+v", got)
		}
	}
	expect(t, "the damaged body", string(back[3].Body), "\xff{")
	cli.Must("audit", "verify")
}

func TestServeCollects(t *testing.T) {
	t.Parallel()
	app := JSONOnRabbit(t)
	app.Outage(2, 2)
	cli := clitest.New(t, app.Config(viaQueue)+"    reconcile_every: 200ms\n")
	cli.Must("migrate")
	serve := cli.Start("serve", "--listen", "127.0.0.1:0")
	defer serve.Signal(syscall.SIGTERM)
	clitest.Eventually(t, "both orders to be paid, with no message left", func() bool {
		return app.Count("orders WHERE paid") == 2 && app.Failed() == 0
	})
}

func TestARabbitMQThatIsSilentOrAwayStopsOnlyItsFlow(t *testing.T) {
	t.Parallel()
	app := JSONOnRabbit(t)
	dbtest.Script(t, app.URL, `CREATE TABLE failed_tips (id serial, payload text, failed_at timestamptz);
		INSERT INTO failed_tips (payload, failed_at) VALUES ('{"key": "tip-1"}', now())`)
	config := app.Config(viaQueue) + `  tips:
    effect: one charge per tip
    owner: tips-team
    provider: stripe
    queues: [{type: table, table: failed_tips, fields: {key: key}}]
`
	expectLeftOut := func(config, says string) {
		t.Helper()
		result := clitest.New(t, config).Run("preview", "--json").Expect(2).Says(says)
		expect(t, "the dossiers in sight", tally(result, "dossier", "key"), "map[tip-1:1]")
		expect(t, "it prints the password", strings.Contains(result.Stderr, amqptest.Password), false)
	}
	expectLeftOut(strings.Replace(config, amqptest.Password, amqptest.Password+"-old", 1), "the password is wrong")
	app.Proxy.Silence(true)
	expectLeftOut(config, "gave no answer")
	app.Proxy.Stop()
	expectLeftOut(config, "the broker cannot be read")
}
