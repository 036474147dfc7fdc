package dbtest

import (
	"bytes"
	"net"
	"net/url"
	"path/filepath"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit"
)

// Link carries connections to a test's server over loopback TCP. It can fall silent without closing anything,
// as a network does after a failover, or when a laptop's lid is shut.
type Link struct {
	// URL reaches the database through the link.
	URL string

	mutex sync.Mutex
	// generation grows at each cut. A connection works only in the generation in which it was opened.
	generation int
	down       bool
	// trigger, if set, says how many bytes of a client's write get through before a cut, or -1 for no cut.
	trigger func(sent []byte) int
	conns   []net.Conn
}

// NewLink opens a link to the database at a URL that this package gave.
func NewLink(t testing.TB, database string) *Link {
	t.Helper()
	parsed, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	socket := filepath.Join(parsed.Query().Get("host"), ".s.PGSQL.5432")
	options := "sslmode=disable"
	if sqldb.DialectOf(database) == sqldb.MySQL {
		socket = parsed.Query().Get("unix_socket")
		options = "tls=false"
	}
	link := &Link{}
	t.Cleanup(link.Reset)
	listener := testkit.Listen(t, func(client net.Conn) { link.connect(client, socket) })
	parsed.Host = listener.Addr().String()
	parsed.RawQuery = options
	link.URL = parsed.String()
	return link
}

// Cut silences the open connections for good. New ones work.
func (l *Link) Cut() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.generation++
}

// CutAt cuts once, in the first write of a client that holds marker. The server gets it up to the marker's end.
func (l *Link) CutAt(marker string) {
	l.CutWhen(func(sent []byte) int {
		if i := bytes.Index(sent, []byte(marker)); i >= 0 {
			return i + len(marker)
		}
		return -1
	})
}

// CutWhen shows each write of a client to trigger, one at a time. When that returns a length,
// so many of the bytes get through, and the link is cut.
func (l *Link) CutWhen(trigger func(sent []byte) int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.trigger = trigger
}

// Cuts counts the cuts so far.
func (l *Link) Cuts() int {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.generation
}

// SetDown silences every connection, new ones too, or lets new ones work again.
func (l *Link) SetDown(down bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.generation++
	l.down = down
}

// Reset closes every connection at both ends, as their keepalives would in the end.
func (l *Link) Reset() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, conn := range l.conns {
		_ = conn.Close()
	}
	l.conns = nil
}

func (l *Link) connect(client net.Conn, socket string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.conns = append(l.conns, client)
	if l.down {
		return
	}
	server, err := net.Dial("unix", socket)
	if err != nil {
		_ = client.Close()
		return
	}
	l.conns = append(l.conns, server)
	go l.carry(client, server, l.generation, true)
	go l.carry(server, client, l.generation, false)
}

// carry copies one direction. Once the connection is silent, it drops what it reads, and does not pass a close on.
func (l *Link) carry(from, to net.Conn, generation int, fromClient bool) {
	buffer := make([]byte, 64<<10)
	for {
		count, err := from.Read(buffer)
		passed, alive := l.admit(buffer[:count], generation, fromClient)
		if len(passed) > 0 {
			_, _ = to.Write(passed)
		}
		if err != nil {
			if alive {
				_ = to.Close()
			}
			return
		}
	}
}

func (l *Link) admit(data []byte, generation int, fromClient bool) (passed []byte, alive bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if generation != l.generation {
		return nil, false
	}
	if fromClient && l.trigger != nil && len(data) > 0 {
		if length := l.trigger(data); length >= 0 {
			l.trigger = nil
			l.generation++
			return data[:length], false
		}
	}
	return data, true
}
