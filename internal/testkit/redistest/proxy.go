package redistest

import (
	"bytes"
	"io"
	"net"
	"sync/atomic"

	"github.com/reprise/reprise/internal/testkit"
)

// Proxy stands between a client and a Server, on loopback, and can fail as a network does.
type Proxy struct {
	URL string

	loseReplies, dropScripts, silent atomic.Bool
	scripts, faults                  atomic.Int64
}

// LoseRepliesToScripts lets each script run, then cuts its connection in place of the reply.
func (p *Proxy) LoseRepliesToScripts(on bool) { p.loseReplies.Store(on) }

// DropScripts cuts the connection of each script, which never runs.
func (p *Proxy) DropScripts(on bool) { p.dropScripts.Store(on) }

// Silence keeps connections open, and passes nothing on.
func (p *Proxy) Silence(on bool) { p.silent.Store(on) }

// Scripts counts those that clients have sent.
func (p *Proxy) Scripts() int { return int(p.scripts.Load()) }

// Faults counts the scripts that were dropped, or whose reply was.
func (p *Proxy) Faults() int { return int(p.faults.Load()) }

// Proxy starts one, which ends with the test.
func (s *Server) Proxy() *Proxy {
	s.t.Helper()
	p := &Proxy{}
	listener := testkit.Listen(s.t, func(client net.Conn) { p.serve(client, s.Address) })
	p.URL = "redis://" + listener.Addr().String()
	return p
}

func (p *Proxy) serve(client net.Conn, address string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	var cutAtReply atomic.Bool
	go func() {
		pass(client, server, func([]byte) bool { return !cutAtReply.Load() })
		_ = client.Close()
	}()
	pass(writerUnless{server, &p.silent}, client, func(request []byte) bool {
		if !bytes.Contains(request, []byte("\r\nEVAL\r\n")) {
			return true
		}
		p.scripts.Add(1)
		if p.loseReplies.Load() || p.dropScripts.Load() {
			p.faults.Add(1)
		}
		cutAtReply.Store(p.loseReplies.Load())
		return !p.dropScripts.Load()
	})
}

// pass copies until allow refuses what was read.
func pass(to io.Writer, from io.Reader, allow func([]byte) bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || !allow(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// writerUnless discards what it is given while a flag is set.
type writerUnless struct {
	io.Writer
	discard *atomic.Bool
}

func (w writerUnless) Write(data []byte) (int, error) {
	if w.discard.Load() {
		return len(data), nil
	}
	return w.Writer.Write(data)
}
