package faults

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/reprise/reprise/internal/testkit"
)

// proxy stands between reprise and PostgreSQL, to lose the reply to a COMMIT that went through.
type proxy struct {
	address string
	// countdown is the number of commits left before the one whose reply is lost. It fires on reaching 0.
	countdown atomic.Int64
	lost      atomic.Int64
}

func startProxy(t testing.TB, socket string) *proxy {
	p := &proxy{}
	p.address = testkit.Listen(t, func(client net.Conn) { p.serve(client, socket) }).Addr().String()
	return p
}

func (p *proxy) serve(client net.Conn, socket string) {
	defer client.Close()
	server, err := net.Dial("unix", socket)
	if err != nil {
		return
	}
	defer server.Close()
	var asked nestedWrite
	go func() {
		_, _ = io.Copy(io.MultiWriter(&asked, server), client)
		_ = server.Close()
	}()
	from := bufio.NewReader(server)
	to := bufio.NewWriter(client)
	wrote := false
	for {
		head, err := from.Peek(5)
		if err != nil {
			return
		}
		message := make([]byte, 1+binary.BigEndian.Uint32(head[1:]))
		if _, err := io.ReadFull(from, message); err != nil {
			return
		}
		completes := func(tag string) bool { return message[0] == 'C' && bytes.HasPrefix(message[5:], []byte(tag)) }
		// A write outside a transaction has committed when the server says that it is idle.
		committed := completes("COMMIT") || (wrote && message[0] == 'Z' && message[5] == 'I')
		wrote = wrote || (completes("SELECT") && asked.Swap(false))
		wrote = (wrote || completes("INSERT") || completes("UPDATE") || completes("DELETE")) && !committed && !completes("ROLLBACK")
		if committed && p.countdown.Add(-1) == 0 {
			p.lost.Add(1)
			return
		}
		_, _ = to.Write(message)
		if from.Buffered() == 0 && to.Flush() != nil {
			return
		}
	}
}

// nestedWrite notices a write within a WITH, which the server reports as a SELECT.
type nestedWrite struct{ atomic.Bool }

func (n *nestedWrite) Write(sent []byte) (int, error) {
	if bytes.Contains(sent, []byte("AS (UPDATE ")) {
		n.Store(true)
	}
	return len(sent), nil
}
