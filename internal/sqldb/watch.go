package sqldb

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// maxStatement is how long a server that is visibly at work may take to answer.
const maxStatement = 10 * time.Minute

// writeChunk is the most that one write carries, so that a slow link shows its progress.
const writeChunk = 256 << 10

// ErrSilent means that a database stopped answering, and that the connection to it was given up.
var ErrSilent = errors.New("no answer")

// server is what a watchedConn knows of the database at its other end.
type server struct {
	name string
	// waiting, which may be nil, tells the operator what is being waited for.
	waiting func(message string)
	// busy asks, on a new connection, whether the server has been at work on a statement of ours for so long.
	// That tells a slow query from a dead link.
	busy func(ctx context.Context, atLeast time.Duration) bool

	// lastNotice is in Unix nanoseconds. Many connections wait at once, and one notice speaks for all.
	lastNotice atomic.Int64
}

func (s *server) notice(format string, args ...any) {
	now := time.Now().UnixNano()
	last := s.lastNotice.Load()
	if s.waiting == nil || time.Duration(now-last) < Patience()/4 || !s.lastNotice.CompareAndSwap(last, now) {
		return
	}
	s.waiting(fmt.Sprintf(format, args...))
}

// watchedConn gives every wait for a database an end, whichever library makes the call.
//
// The limit is on silence, not on a whole call, so a long scan is never cut while rows arrive. After half of Patience
// it says what is being waited for. At each Patience it asks whether the server is at work, and if not it closes the
// connection. That fails the call, and the pool opens another connection for the next one.
type watchedConn struct {
	net.Conn
	server *server
	gaveUp atomic.Bool
}

// watch runs one read or write.
func (c *watchedConn) watch(call func([]byte) (int, error), data []byte) (int, error) {
	w := &wait{conn: c}
	w.mutex.Lock()
	w.timer = time.AfterFunc(Patience()/2, w.check)
	w.mutex.Unlock()
	count, err := call(data)
	w.end()
	if err != nil && c.gaveUp.Load() {
		return count, silent(c.server.name)
	}
	return count, err
}

func silent(name string) error {
	return fmt.Errorf("%w from database %s; check the server and the network, then run the command again", ErrSilent, name)
}

func (c *watchedConn) Read(data []byte) (int, error) { return c.watch(c.Conn.Read, data) }

func (c *watchedConn) Write(data []byte) (int, error) {
	written := 0
	for written < len(data) {
		count, err := c.watch(c.Conn.Write, data[written:min(written+writeChunk, len(data))])
		written += count
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// wait is one read or write that has not returned yet.
type wait struct {
	conn *watchedConn
	// steps counts the calls of check. They are counted, not timed, so that a process that was suspended
	// does not blame the server when it wakes.
	steps int

	mutex sync.Mutex
	timer *time.Timer
	ended bool
}

func (w *wait) end() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.ended = true
	w.timer.Stop()
}

// check runs at each half of Patience.
func (w *wait) check() {
	server := w.conn.server
	step := Patience() / 2
	w.steps++
	waited := time.Duration(w.steps) * step
	hopeless := waited >= maxStatement
	if w.steps%2 == 0 && !hopeless {
		ctx, cancel := context.WithTimeout(context.Background(), step)
		hopeless = !server.busy(ctx, waited-step)
		cancel()
	}

	w.mutex.Lock()
	defer w.mutex.Unlock()
	// Notices have goroutines of their own: a terminal that takes no output must not hold the connection up.
	switch {
	case w.ended:
		return
	case hopeless:
		go server.notice("Database %s does not answer. Giving this connection up.", server.name)
		w.conn.gaveUp.Store(true)
		_ = w.conn.Close()
		return
	case w.steps == 1 || w.steps%12 == 0:
		go server.notice("Waiting for database %s: no answer for %s.", server.name, waited)
	}
	w.timer.Reset(step)
}
