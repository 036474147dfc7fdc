package symfony

import (
	"cmp"
	"encoding/json"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/amqpqueue"
	"github.com/reprise/reprise/internal/queues/jsondoc"
)

// defaultRetryWindow is far longer than Messenger's default retries, which take 7 seconds in all.
const defaultRetryWindow = 5 * time.Minute

// contentTypeHeader is the one header that the AMQP transport sends as a property.
const contentTypeHeader = "Content-Type"

// openAMQP reads amqp://[user:password@]host[:port][/vhost[/exchange]][?options].
func openAMQP(dsn, dir string, at config.Block) (*amqpqueue.Queue, error) {
	address, rest, options, err := amqpqueue.ParseServer(dsn)
	if err != nil {
		return nil, at.Errorf("%v", err)
	}
	host, port, _ := net.SplitHostPort(address.Host)
	address.Host = net.JoinHostPort(cmp.Or(options.Get("host"), host), cmp.Or(options.Get("port"), port))
	address.VirtualHost = cmp.Or(options.Get("vhost"), address.VirtualHost)
	if !strings.Contains(strings.SplitN(dsn, "?", 2)[0], "@") {
		address.User = cmp.Or(options.Get("login"), address.User)
		address.Password = cmp.Or(options.Get("password"), address.Password)
	}
	if address.TLS {
		address.CAFile = options.Get("cacert")
		address.CertFile = options.Get("cert")
		address.KeyFile = options.Get("key")
	}
	name, err := amqpQueueName(rest, options)
	if err != nil {
		return nil, at.Errorf("%v", err)
	}
	server, err := amqpqueue.New(address, dir, at)
	if err != nil {
		return nil, err
	}
	queue, err := server.Queue(name)
	return &queue, err
}

// amqpQueueName is the name under the option "queues". Without one, the queue is named after the exchange in the path.
func amqpQueueName(path []string, options url.Values) (string, error) {
	var names []string
	for option := range options {
		if rest, isQueue := strings.CutPrefix(option, "queues["); isQueue {
			name, _, _ := strings.Cut(rest, "]")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	switch {
	case len(names) > 1:
		return "", errors.New("the DSN has several queues, and a failed message does not say which was its own; " +
			"keep only the one that this flow's workers read")
	case len(names) == 1:
		return names[0], nil
	case len(path) > 0:
		return path[0], nil
	}
	return "messages", nil
}

// encodedOfMessage gives a message's body and headers as a Doctrine row has them.
func encodedOfMessage(m amqpqueue.Message) queues.Original {
	headers, _ := json.Marshal(m.TextHeaders()) // strings always encode
	return encodedRow(m.Body, headers)
}

// amqpMessage is the reverse of encodedOfMessage. A message that was collected keeps its other properties.
func amqpMessage(failed, encoded queues.Original) (m amqpqueue.Message, err error) {
	m.Headers = map[string]any{}
	if letter, collected := queues.LetterOf(failed); collected {
		m, err = amqpqueue.Open(letter)
		if err != nil {
			return m, err
		}
		delete(m.Headers, stampHeader+failureStamp)
	}
	m.Body = encoded.Get("body")
	// PHP's serializer needs no header, so its message is sent whatever the column holds.
	headers, _ := jsondoc.Parse(encoded.Get("headers"))
	for name, header := range headers.Members() {
		text, _ := header.Text()
		if name == contentTypeHeader {
			m.ContentType = text
		} else {
			m.Headers[name] = text
		}
	}
	return m, nil
}
