package amqptest

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"sync/atomic"

	"github.com/reprise/reprise/internal/testkit"
)

// Proxy stands between reprise and the server, on loopback, and can fail as a network does.
type Proxy struct {
	// URL is the Operator's.
	URL string
	// Stop refuses further connections.
	Stop func()

	loseConfirms, dropPublishes, dropAcks, silent atomic.Bool
	publishes, faults                             atomic.Int64
}

// LoseConfirmations lets each publish through, then cuts its connection in place of the confirmation.
func (p *Proxy) LoseConfirmations(on bool) { p.loseConfirms.Store(on) }

// DropPublishes cuts the connection of each publish, which never arrives.
func (p *Proxy) DropPublishes(on bool) { p.dropPublishes.Store(on) }

// DropAcknowledgements cuts the connection of each acknowledgement, which never arrives.
func (p *Proxy) DropAcknowledgements(on bool) { p.dropAcks.Store(on) }

// Silence keeps connections open, and passes nothing on.
func (p *Proxy) Silence(on bool) { p.silent.Store(on) }

// Publishes counts those that clients have sent.
func (p *Proxy) Publishes() int { return int(p.publishes.Load()) }

// Faults counts the writes that were dropped, or whose reply was.
func (p *Proxy) Faults() int { return int(p.faults.Load()) }

// Proxy starts one, which ends with the test.
func (b *Broker) Proxy() *Proxy {
	b.t.Helper()
	p := &Proxy{}
	listener := testkit.Listen(b.t, func(client net.Conn) { p.serve(client, b.server.address) })
	p.URL = urlAt("amqp", Operator, listener.Addr().String())
	p.Stop = func() { _ = listener.Close() }
	return p
}

// The class and the method with which these frames start.
var (
	basicPublish = []byte{0, 60, 0, 40}
	basicAck     = []byte{0, 60, 0, 80}
)

func (p *Proxy) serve(client net.Conn, address string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	const greetingBytes = 8
	if _, err := io.CopyN(server, client, greetingBytes); err != nil {
		return
	}
	go func() {
		p.pass(client, server, func(method []byte) bool { return bytes.Equal(method, basicAck) && p.loseConfirms.Load() })
		_ = client.Close()
	}()
	p.pass(server, client, func(method []byte) bool {
		if bytes.Equal(method, basicPublish) {
			p.publishes.Add(1)
			return p.dropPublishes.Load()
		}
		return bytes.Equal(method, basicAck) && p.dropAcks.Load()
	})
}

// pass copies frames until cuts says so of one.
func (p *Proxy) pass(to io.Writer, from io.Reader, cuts func(method []byte) bool) {
	// A frame has a type, a channel and a size, then its payload and an end mark.
	const headerBytes, methodFrame = 7, 1
	for {
		frame := make([]byte, headerBytes)
		if _, err := io.ReadFull(from, frame); err != nil {
			return
		}
		frame = append(frame, make([]byte, binary.BigEndian.Uint32(frame[3:])+1)...)
		if _, err := io.ReadFull(from, frame[headerBytes:]); err != nil {
			return
		}
		if frame[0] == methodFrame && cuts(frame[headerBytes:headerBytes+len(basicAck)]) {
			p.faults.Add(1)
			return
		}
		if p.silent.Load() {
			continue
		}
		if _, err := to.Write(frame); err != nil {
			return
		}
	}
}
