package symfony

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues/amqpqueue"
	"github.com/reprise/reprise/internal/queues/redisqueue"
)

// transport is where one of Messenger's transports keeps its messages: under a queue_name, in a stream, or in
// a queue of RabbitMQ.
type transport struct {
	queueName string
	stream    *stream
	amqp      *amqpqueue.Queue
}

func (t transport) inSQL() bool { return t.stream == nil && t.amqp == nil }

// parseTransport reads a value of "failed" or of "transports": a queue_name, or a DSN. table is where a
// Doctrine transport is expected. Errors never quote the DSN.
func parseTransport(text, table, dir string, at config.Block) (transport, error) {
	scheme, _, isDSN := strings.Cut(text, "://")
	switch {
	case !isDSN:
		return transport{queueName: text}, nil
	case scheme == "doctrine":
		name, err := parseDoctrineDSN(text, table)
		if err != nil {
			return transport{}, at.Errorf("%v", err)
		}
		return transport{queueName: name}, nil
	case scheme == "redis", scheme == "rediss":
		stream, err := openStream(text, dir, at)
		return transport{stream: stream}, err
	case scheme == "amqp", scheme == "amqps":
		queue, err := openAMQP(text, dir, at)
		return transport{amqp: queue}, err
	}
	return transport{}, at.Errorf(`only Doctrine, Redis and AMQP transports can be read; ` +
		`leave this one out, and replay its messages with "via: command"`)
}

func parseDoctrineDSN(text, table string) (queueName string, err error) {
	parsed, err := url.Parse(text)
	if err != nil {
		return "", errors.New("the Doctrine DSN cannot be read; write its queue_name instead")
	}
	if named := parsed.Query().Get("table_name"); named != "" && named != table {
		return "", errors.New(`the DSN's table_name is not the queue's; set "table" or "live_table" to it`)
	}
	return cmp.Or(parsed.Query().Get("queue_name"), "default"), nil
}

// The values of a Redis transport's "serializer" option, which are those of phpredis.
const (
	noSerializer  = "0"
	phpSerializer = "1"
)

// openStream reads redis://[user:password@]host[:port][/stream[/group[/consumer]]][?options].
func openStream(dsn, dir string, at config.Block) (*stream, error) {
	address, parsed, err := redisqueue.ParseServer(dsn)
	if err != nil {
		return nil, at.Errorf("%v", err)
	}
	options := parsed.Query()
	if options.Get("sentinel_master")+options.Get("redis_sentinel")+options.Get("sentinel") != "" {
		return nil, at.Errorf("the DSN names a Sentinel; give the address of the primary")
	}
	address.Database, err = strconv.Atoi(cmp.Or(options.Get("dbindex"), "0"))
	if err != nil {
		return nil, at.Errorf("the DSN's dbindex must be a number")
	}
	address.Password = cmp.Or(options.Get("auth"), address.Password)
	address.CAFile = cmp.Or(address.CAFile, options.Get("ssl[cafile]"))
	serializer := cmp.Or(options.Get("serializer"), phpSerializer)
	if serializer != noSerializer && serializer != phpSerializer {
		return nil, at.Errorf(`only the Redis serializers 0 (none) and 1 (PHP) can be read; ` +
			`leave this transport out, and replay its messages with "via: command"`)
	}
	server, err := redisqueue.New(address, dir, at)
	if err != nil {
		return nil, err
	}
	name, rest, _ := strings.Cut(strings.Trim(parsed.Path, "/"), "/")
	group, _, _ := strings.Cut(rest, "/")
	return &stream{
		server:     server,
		name:       cmp.Or(name, options.Get("stream"), "messages"),
		group:      cmp.Or(group, options.Get("group"), "symfony"),
		serialized: serializer == phpSerializer,
	}, nil
}
