package amqpqueue

import (
	"maps"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/reprise/reprise/internal/queues"
)

// Message is a message with its properties, as the client library has them.
type Message struct {
	amqp.Publishing
	// Exchange and RoutingKey say how it came to the dead-letter queue. They are only kept for the record.
	Exchange, RoutingKey string
}

// deliveryCounters are headers that the broker changes at each delivery. They are no part of the message.
var deliveryCounters = []string{"x-delivery-count", "x-acquired-count"}

func messageOf(d amqp.Delivery) Message {
	for _, name := range deliveryCounters {
		delete(d.Headers, name)
	}
	return Message{Exchange: d.Exchange, RoutingKey: d.RoutingKey, Publishing: amqp.Publishing{
		Headers:         d.Headers,
		ContentType:     d.ContentType,
		ContentEncoding: d.ContentEncoding,
		DeliveryMode:    d.DeliveryMode,
		Priority:        d.Priority,
		CorrelationId:   d.CorrelationId,
		ReplyTo:         d.ReplyTo,
		Expiration:      d.Expiration,
		MessageId:       d.MessageId,
		Timestamp:       d.Timestamp,
		Type:            d.Type,
		UserId:          d.UserId,
		AppId:           d.AppId,
		Body:            d.Body,
	}}
}

// TextProperties points to each property that is text, by its name in AMQP.
func (m *Message) TextProperties() map[string]*string {
	return map[string]*string{
		"exchange":         &m.Exchange,
		"routing_key":      &m.RoutingKey,
		"content_type":     &m.ContentType,
		"content_encoding": &m.ContentEncoding,
		"correlation_id":   &m.CorrelationId,
		"reply_to":         &m.ReplyTo,
		"expiration":       &m.Expiration,
		"message_id":       &m.MessageId,
		"type":             &m.Type,
		"user_id":          &m.UserId,
		"app_id":           &m.AppId,
	}
}

// Letter is the message as the journal stores it.
func (m Message) Letter(source string) queues.Letter {
	properties := amqp.Table{"headers": m.Headers, "delivery_mode": m.DeliveryMode, "priority": m.Priority}
	if !m.Timestamp.IsZero() {
		properties["timestamp"] = m.Timestamp
	}
	for name, text := range m.TextProperties() {
		if *text != "" {
			properties[name] = *text
		}
	}
	return queues.Letter{Source: source, Properties: encodeTable(properties), Body: append([]byte{}, m.Body...)}
}

// Open undoes Message.Letter. The message's Headers are never nil.
func Open(letter queues.Letter) (Message, error) {
	properties, err := decodeTable(letter.Properties)
	m := Message{}
	m.Body = letter.Body
	m.Headers = amqp.Table{}
	headers, _ := properties["headers"].(amqp.Table)
	maps.Copy(m.Headers, headers)
	m.DeliveryMode, _ = properties["delivery_mode"].(uint8)
	m.Priority, _ = properties["priority"].(uint8)
	m.Timestamp, _ = properties["timestamp"].(time.Time)
	for name, text := range m.TextProperties() {
		*text, _ = properties[name].(string)
	}
	return m, err
}

// TextHeaders gives the headers that are text, less those that the broker or reprise has added.
func (m Message) TextHeaders() map[string]string {
	headers := map[string]string{}
	for name, value := range m.Headers {
		if text, isText := value.(string); isText && !recordsDeath(name) {
			headers[name] = text
		}
	}
	return headers
}

func recordsDeath(header string) bool {
	return header == deathHeader ||
		strings.HasPrefix(header, "x-first-death-") || strings.HasPrefix(header, "x-last-death-")
}

// withoutDeaths lets the broker date the next death afresh. RabbitMQ 3 would keep the date of the first.
func (m Message) withoutDeaths() Message {
	m.Headers = maps.Clone(m.Headers)
	maps.DeleteFunc(m.Headers, func(name string, _ any) bool { return recordsDeath(name) })
	return m
}

// publishing is the message as this user can send it to one queue, where it must survive a restart.
func (m Message) publishing(user string) amqp.Publishing {
	publishing := m.Publishing
	publishing.Headers = maps.Clone(m.Headers)
	// The broker would also deliver it to the queues that these name.
	delete(publishing.Headers, "CC")
	delete(publishing.Headers, "BCC")
	if publishing.UserId != user {
		publishing.UserId = "" // the broker refuses another user's name
	}
	publishing.DeliveryMode = amqp.Persistent
	publishing.Expiration = ""
	return publishing
}
