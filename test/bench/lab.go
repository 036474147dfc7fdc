package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise/reprise/internal/pgembed"
)

// serverSettings leave every commit flushed to disk. They keep checkpoints and vacuums, which
// would fall on one side of a comparison only, out of the timings.
var serverSettings = []string{"fsync=on", "synchronous_commit=on", "shared_buffers=1GB", "max_wal_size=8GB",
	"checkpoint_timeout=1h", "autovacuum=off", "maintenance_work_mem=512MB"}

// lab is what the rows share.
type lab struct {
	options
	ctx       context.Context
	out       io.Writer
	root, dir string // the checkout, and a folder that lasts as long as the lab
	server    *pgembed.Server
	databases int
	// symfony is staged once: writing its rows takes longer than any command.
	symfony *outage
}

func openLab(ctx context.Context, o options, out io.Writer) (*lab, error) {
	root, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return nil, fmt.Errorf("run the benchmark inside reprise's checkout: %w", err)
	}
	l := &lab{options: o, ctx: ctx, out: out, root: strings.TrimSpace(string(root))}
	l.dir, err = os.MkdirTemp("", "reprise-bench-")
	if err != nil {
		return nil, err
	}
	if l.binary == "" {
		l.binary = filepath.Join(l.dir, "reprise")
		_, err = l.measure(exec.CommandContext(ctx, "go", "build", "-C", l.root, "-o", l.binary, "./cmd/reprise"))
	}
	if err == nil {
		l.server, err = pgembed.Start(ctx, serverSettings...)
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *lab) close() {
	if l.server != nil {
		l.server.Stop()
	}
	_ = os.RemoveAll(l.dir)
}

// size scales a number of rows.
func (l *lab) size(full int) int { return max(int(float64(full)*l.scale), 10) }

// database creates a copy of template, which is "template1" for an empty one.
func (l *lab) database(template string) (string, error) {
	l.databases++
	name := fmt.Sprint("bench_", l.databases)
	return name, l.exec("postgres", "CREATE DATABASE "+name+" TEMPLATE "+template)
}

func (l *lab) drop(database string) {
	_ = l.exec("postgres", "DROP DATABASE "+database+" WITH (FORCE)")
}

// exec runs scripts, each in a transaction of its own.
func (l *lab) exec(database string, scripts ...string) error {
	for _, script := range scripts {
		if _, err := l.value(database, script); err != nil {
			return err
		}
	}
	return nil
}

// value runs a script and gives its first value, as text.
func (l *lab) value(database, script string) (string, error) {
	conn, err := pgconn.Connect(l.ctx, l.server.URL(database))
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close(l.ctx) }()
	results, err := conn.Exec(l.ctx, script).ReadAll()
	if err != nil || len(results[0].Rows) == 0 {
		return "", err
	}
	return string(results[0].Rows[0][0]), nil
}

// expectRows fails unless "table WHERE condition" has so many rows.
func (l *lab) expectRows(database, from string, want int) error {
	got, err := l.value(database, "SELECT count(*) FROM "+from)
	if err != nil {
		return err
	}
	return expect("rows in "+from, got, fmt.Sprint(want))
}

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}
