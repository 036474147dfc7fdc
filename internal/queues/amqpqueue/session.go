package amqpqueue

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/reprise/reprise/internal/sqldb"
)

var errSilent = errors.New("no answer came in time")

// session is a connection with one channel, on which the broker confirms each publish.
type session struct {
	socket     *net.TCPConn
	connection *amqp.Connection
	channel    *amqp.Channel
	// returned gets a message that reached no queue, and closed the reason why the broker ended the channel.
	returned chan amqp.Return
	closed   chan *amqp.Error
	lastUsed time.Time
}

func dial(ctx context.Context, address Address, settings *tls.Config) (*session, error) {
	dialer := net.Dialer{Timeout: sqldb.Patience()}
	socket, err := dialer.DialContext(ctx, "tcp", address.Host)
	if err != nil {
		return nil, err
	}
	s := &session{socket: socket.(*net.TCPConn)}
	if err := s.call(func() error { return s.open(address, settings) }); err != nil {
		s.cut()
		return nil, err
	}
	return s, nil
}

func (s *session) open(address Address, settings *tls.Config) (err error) {
	// The URL only says whether to use TLS, so no error can quote a password.
	url := "amqp://"
	if address.TLS {
		url = "amqps://"
	}
	properties := amqp.NewConnectionProperties()
	properties.SetClientConnectionName("reprise")
	s.connection, err = amqp.DialConfig(url, amqp.Config{
		Dial:            func(string, string) (net.Conn, error) { return s.socket, nil },
		SASL:            []amqp.Authentication{&amqp.PlainAuth{Username: address.User, Password: address.Password}},
		Vhost:           address.VirtualHost,
		TLSClientConfig: settings,
		Properties:      properties,
	})
	if err != nil {
		return err
	}
	s.channel, err = s.connection.Channel()
	if err != nil {
		return err
	}
	s.returned = s.channel.NotifyReturn(make(chan amqp.Return, 1))
	s.closed = s.channel.NotifyClose(make(chan *amqp.Error, 1))
	const noWait = false
	return s.channel.Confirm(noWait)
}

// call bounds an exchange with the broker, which may be silent for as long as a database may.
// The client's calls have no deadline of their own, and end only when the socket does.
func (s *session) call(exchange func() error) error {
	timer := time.AfterFunc(sqldb.Patience(), s.cut)
	err := exchange()
	if !timer.Stop() {
		return errSilent
	}
	return err
}

// ping returns once the channel has read all that was sent before. Setting no prefetch changes nothing.
func (s *session) ping() error {
	const global = false
	return s.call(func() error { return s.channel.Qos(0, 0, global) })
}

// cut resets the connection, so that this machine does not go on to deliver a write that was given up.
func (s *session) cut() {
	_ = s.socket.SetLinger(0)
	_ = s.socket.Close()
}

// close says goodbye first, so that the broker finishes what it has read.
func (s *session) close() {
	_ = s.call(s.channel.Close)
	_ = s.call(s.connection.Close)
	_ = s.socket.Close()
}
