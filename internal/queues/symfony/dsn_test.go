package symfony

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/config"
)

func describeTransport(text string) string {
	parsed, err := parseTransport(text, "messenger_messages", "", config.Block{})
	switch {
	case err != nil:
		return err.Error()
	case parsed.amqp != nil:
		return parsed.amqp.Broker() + ", queue " + parsed.amqp.Name() + "."
	case parsed.stream == nil:
		return "queue " + parsed.queueName
	}
	return fmt.Sprintf("%s, %s, %s, %t", parsed.stream.server, parsed.stream.name, parsed.stream.group, parsed.stream.serialized)
}

func TestTransports(t *testing.T) {
	for text, want := range map[string]string{
		"high":                                "queue high",
		"doctrine://default":                  "queue default",
		"doctrine://default?queue_name=high":  "queue high",
		"doctrine://default?table_name=other": `set "table" or "live_table"`,
		"redis://cache":                       "Redis database 0 at cache:6379, messages, symfony, true",
		"redis://s3cret@cache:1/in/g/c":       "Redis database 0 at cache:1, in, g, true",
		"rediss://u:s3cret@cache?stream=in&group=g&dbindex=2&serializer=0":      "Redis database 2 at cache:6379, in, g, false",
		"redis://cache?serializer=2&auth=s3cret":                                "serializers 0 (none) and 1 (PHP)",
		"redis://a:1,redis://b:2":                                               "Redis Cluster",
		"redis://cache?sentinel_master=m":                                       "Sentinel",
		"amqp://u:s3cret@mq":                                                    `"/" at mq:5672, queue messages.`,
		"amqp://mq/%2f/payments":                                                `"/" at mq:5672, queue payments.`,
		"amqps://mq/shop/out?queues[in][binding_keys][0]=a&queues[in][flags]=2": `"shop" at mq:5671, queue in.`,
		"amqp://mq?vhost=shop&port=1&password=s3cret":                           `"shop" at mq:1, queue messages.`,
		"amqp://mq?queues[a]=&queues[b]=":                                       "several queues",
		"sqs://key:s3cret@default":                                              `"via: command"`,
	} {
		if got := describeTransport(text); !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func FuzzTransport(f *testing.F) {
	f.Add("redis://u:p@host:1/in/g?dbindex=2")
	f.Add("amqp://u:p@host/%2f/out?queues[in]=")
	f.Add("doctrine://default?queue_name=high")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), "ca") {
			return // it could name a file of certificates
		}
		parsed, err := parseTransport(text, "t", "", config.Block{})
		if err == nil && parsed.stream != nil && (parsed.stream.name == "" || parsed.stream.group == "") {
			t.Errorf("%q has no stream or no group", text)
		}
	})
}
