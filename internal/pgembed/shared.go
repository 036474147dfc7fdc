package pgembed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// What a shared server's folder holds.
const (
	dataName     = "data"     // the cluster and its socket; each user holds a shared lock on it
	usersName    = "users"    // a FIFO that each user keeps open: its end of file stops the server
	turnName     = "turn"     // locked while joining or leaving; the keeper answers a newcomer in it
	logName      = "log"      // locked for as long as a server lives
	binariesName = "binaries" // where the PostgreSQL that made the cluster is
)

const sharedPatience = 2 * time.Minute

// ErrNotCreated is returned by Join for a folder that holds no server yet.
var ErrNotCreated = errors.New("the embedded PostgreSQL has not been created")

// Shared is one process's hold on a PostgreSQL whose data lasts. The first process to join starts
// the server, and it stops when the last has left or died.
type Shared struct {
	dir string

	mutex       sync.Mutex
	users, data *os.File // nil until joined
}

// NewShared names a server by its folder. It does no I/O.
func NewShared(dir string) *Shared {
	absolute, _ := filepath.Abs(dir)
	return &Shared{dir: cmp.Or(absolute, dir)}
}

// Join takes a hold on the server, which it starts if need be. It creates nothing unless create
// is set, and does nothing a second time.
func (s *Shared) Join(ctx context.Context, create bool) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.users != nil {
		return nil
	}
	if _, err := os.Stat(s.path(dataName)); !create && errors.Is(err, fs.ErrNotExist) {
		return ErrNotCreated
	}
	err := s.join(ctx)
	if err == nil {
		return nil
	}
	s.release()
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("%w; run reprise as the user who owns that folder, or choose another", err)
	}
	return fmt.Errorf("the embedded PostgreSQL in %s: %w", s.dir, err)
}

func (s *Shared) join(ctx context.Context) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	turn, err := s.awaitLock(ctx, turnName)
	if err != nil {
		return err
	}
	defer func() { _ = turn.Close() }()
	_, err = os.Stat(s.path(dataName))
	if errors.Is(err, fs.ErrNotExist) {
		err = s.create(ctx)
	}
	if err != nil {
		return err
	}
	s.data, err = os.Open(s.path(dataName))
	if err != nil {
		return err
	}
	// A backup may have left the FIFO out.
	if err := syscall.Mkfifo(s.path(usersName), 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	s.users, err = s.open(usersName, os.O_RDWR)
	if err != nil {
		return err
	}
	// A keeper that has already seen its last user go will not answer this line; the next one will.
	if err := errors.Join(syscall.Flock(int(s.data.Fd()), syscall.LOCK_SH), turn.Truncate(0)); err != nil {
		return err
	}
	if _, err := s.users.WriteString("\n"); err != nil {
		return err
	}
	started := false
	return poll(ctx, func() error {
		if log, err := s.lock(logName); err == nil {
			defer func() { _ = log.Close() }()
			if started {
				text, _ := os.ReadFile(log.Name())
				return backoff.Permanent(fmt.Errorf("it did not start: %s", text))
			}
			started = true
			err = s.start(ctx, log)
			if err != nil {
				return backoff.Permanent(err)
			}
		}
		if answer, err := turn.Stat(); err != nil || answer.Size() == 0 {
			return fmt.Errorf("it neither answers nor stops; see %s", s.path(logName))
		}
		conn, err := s.connect(ctx)
		if err != nil {
			return err
		}
		return conn.Close(ctx)
	})
}

// URL connects as the superuser, through Dial. Only the folder's owner, and root, can reach the socket.
func (s *Shared) URL() string {
	host := strings.ReplaceAll(url.QueryEscape(s.path(dataName)), "+", "%20")
	return "postgres://postgres@/postgres?port=5432&sslmode=disable&host=" + host
}

// Dial reaches the socket; on Linux, even in a folder whose path is too long for a socket's address.
func (s *Shared) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	data, err := os.Open(s.path(dataName))
	if err != nil {
		return nil, err
	}
	defer func() { _ = data.Close() }()
	dir := data.Name()
	if runtime.GOOS == "linux" {
		dir = fmt.Sprint("/proc/self/fd/", data.Fd())
	}
	return new(net.Dialer).DialContext(ctx, "unix", dir+"/.s.PGSQL.5432")
}

func (s *Shared) connect(ctx context.Context) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig(s.URL())
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	config.DialFunc = s.Dial
	conn, err := pgconn.ConnectConfig(ctx, config)
	if errors.Is(err, syscall.EINVAL) {
		return nil, backoff.Permanent(errors.New("the folder's path is too long for a socket; choose a shorter one"))
	}
	return conn, err
}

// Leave gives up the hold, if there is one. The last user to leave waits for the server to stop.
func (s *Shared) Leave() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.users == nil {
		return
	}
	ctx := context.Background()
	turn, _ := s.awaitLock(ctx, turnName)
	defer func() { _ = turn.Close() }()
	last := syscall.Flock(int(s.data.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
	s.release()
	if last {
		log, _ := s.awaitLock(ctx, logName)
		_ = log.Close()
	}
}

func (s *Shared) release() {
	_ = s.users.Close()
	_ = s.data.Close()
	s.users = nil
	s.data = nil
}

func (s *Shared) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Shared) open(name string, flags int) (*os.File, error) {
	return os.OpenFile(s.path(name), flags|syscall.O_NOFOLLOW, 0o600)
}

// lock opens a file and locks it until it is closed, by every process that has inherited it.
func (s *Shared) lock(name string) (*os.File, error) {
	file, err := s.open(name, os.O_RDWR|os.O_CREATE|os.O_APPEND)
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("another process keeps %s locked: %w", file.Name(), err)
	}
	return file, nil
}

func (s *Shared) awaitLock(ctx context.Context, name string) (file *os.File, err error) {
	err = poll(ctx, func() (err error) {
		file, err = s.lock(name)
		return err
	})
	return file, err
}

func poll(ctx context.Context, try func() error) error {
	_, err := backoff.Retry(ctx, func() (bool, error) { return true, try() },
		backoff.WithBackOff(backoff.NewConstantBackOff(10*time.Millisecond)), backoff.WithMaxElapsedTime(sharedPatience))
	return err
}
