// Package amqpqueue is what the queue adapters share about RabbitMQ: connections with deadlines, counts that
// consume nothing, dead letters that are collected into the journal, and publishes that are never sent twice.
package amqpqueue

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// maxIdle is how many connections wait for their next use.
const maxIdle = 4

// Server is one virtual host. It connects when first used, and is safe for concurrent use.
type Server struct {
	address Address
	tls     *tls.Config
	// at is where the configuration names the server.
	at   config.Block
	idle chan *session
}

// New prepares a server. The address's relative files are read from dir.
func New(address Address, dir string, at config.Block) (*Server, error) {
	if len(address.VirtualHost) > maxNameBytes {
		return nil, at.Errorf("the name of a virtual host has at most %d bytes", maxNameBytes)
	}
	settings, err := address.tlsConfig(dir)
	if err != nil {
		return nil, at.Errorf("%v", err)
	}
	return &Server{address: address, tls: settings, at: at, idle: make(chan *session, maxIdle)}, nil
}

// String names the virtual host, without credentials.
func (s *Server) String() string {
	return fmt.Sprintf("RabbitMQ virtual host %q at %s", s.address.VirtualHost, s.address.Host)
}

// take gives a session to one user at a time. It finds one that has died while idle, before a publish is lost on it.
func (s *Server) take(ctx context.Context) (*session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case used := <-s.idle:
		if !used.channel.IsClosed() && (time.Since(used.lastUsed) < time.Second || used.ping() == nil) {
			return used, nil
		}
		used.cut()
	default:
	}
	opened, err := dial(ctx, s.address, s.tls)
	return opened, s.explain(err)
}

// release keeps a session for later, unless its last call ended in an error.
func (s *Server) release(used *session, err error) {
	if err != nil {
		used.cut()
		return
	}
	used.lastUsed = time.Now()
	select {
	case s.idle <- used:
	default:
		used.close()
	}
}

// explain names the server in an error. A refusal that only the configuration can mend becomes a fault in it.
func (s *Server) explain(err error) error {
	fault := func(text string) error { return s.at.Errorf("%s: %s", s, text) }
	refusal, refused := refusalIn(err)
	switch {
	case err == nil, errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, errSilent):
		return fmt.Errorf("%w: %s gave no answer within %s", queues.ErrBrokerUnreadable, s, sqldb.Patience())
	case errors.Is(err, amqp.ErrCredentials):
		return fault("the user or the password is wrong or missing; put them in the URL")
	case errors.Is(err, amqp.ErrVhost), refused && refusal.Code == amqp.NotAllowed:
		return fault("it does not exist, or this user may not enter it; check the URL's path, where / is written %2f")
	case refused && refusal.Code == amqp.NotFound:
		return fault(refusal.Reason + "; check the queue's name and the virtual host")
	case refused && refusal.Code == amqp.AccessRefused:
		return fault(refusal.Reason + "; see docs/rabbitmq.md for the rights that its user needs")
	}
	return fmt.Errorf("%w: %s: %w", queues.ErrBrokerUnreadable, s, err)
}

// refusalIn finds the broker's own refusal of one call, after which that call has had no effect.
func refusalIn(err error) (*amqp.Error, bool) {
	refusal, found := errors.AsType[*amqp.Error](err)
	if !found || !refusal.Server {
		return nil, false
	}
	codes := []int{amqp.NotFound, amqp.AccessRefused, amqp.NotAllowed, amqp.PreconditionFailed}
	return refusal, slices.Contains(codes, refusal.Code)
}
