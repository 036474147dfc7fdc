package pgembed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// keeper is the shell script that runs a shared server, and outlives the process that started it.
//
// Its input is a FIFO that every user of the server keeps open. A newcomer writes a line there, and the keeper
// answers on descriptor 4, which tells the newcomer that the server is not about to stop. When the last user has
// gone, the input ends and the keeper stops the server. It repeats the signal, which a starting server would miss.
const keeper = `exec 5<&0
"$@" </dev/null 4>&- 5<&- &
server=$!
(while read -r _; do echo >&4; done; while kill -INT $server; do sleep 0.05; done) <&5 >/dev/null 2>&1 &
wait $server
kill $!`

// create makes the cluster under another name first, so that an interruption leaves no half of one.
func (s *Shared) create(ctx context.Context) error {
	bin, err := Binaries(ctx)
	if err != nil {
		return err
	}
	fresh := s.path(dataName + ".new")
	err = errors.Join(os.RemoveAll(fresh), os.Mkdir(fresh, 0o700),
		os.WriteFile(s.path(binariesName), []byte(bin), 0o600), os.WriteFile(s.path(".gitignore"), []byte("*\n"), 0o600))
	if err != nil {
		return err
	}
	if _, err := handOver(fresh); err != nil {
		return err
	}
	data, err := os.Open(fresh)
	if err != nil {
		return err
	}
	defer func() { _ = data.Close() }()
	initdb := exec.CommandContext(ctx, filepath.Join(bin, "initdb"), "-U", "postgres", "-A", "trust",
		"-E", "UTF8", "--locale=C", "--data-checksums")
	if err := giveCluster(initdb, data); err != nil {
		return err
	}
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, out)
	}
	if err := os.Rename(fresh, s.path(dataName)); err != nil {
		return err
	}
	dir, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// start runs the keeper, which inherits the lock on log.
func (s *Shared) start(ctx context.Context, log *os.File) error {
	// A cluster opens only under the major version that made it, which may no longer be the newest installed.
	recorded, _ := os.ReadFile(s.path(binariesName))
	bin := string(recorded)
	if _, err := os.Stat(filepath.Join(bin, "postgres")); err != nil || !filepath.IsAbs(bin) {
		bin, err = Binaries(ctx)
		if err != nil {
			return err
		}
	}
	// Each is opened anew, so that the keeper does not inherit this user's locks.
	users, usersErr := s.open(usersName, os.O_RDONLY)
	answers, answersErr := s.open(turnName, os.O_WRONLY|os.O_APPEND)
	data, dataErr := os.Open(s.path(dataName))
	defer func() {
		_ = users.Close()
		_ = answers.Close()
		_ = data.Close()
	}()
	if err := errors.Join(usersErr, answersErr, dataErr, log.Truncate(0)); err != nil {
		return err
	}
	server := exec.Command("/bin/sh", "-c", keeper, "sh", filepath.Join(bin, "postgres"), "-k", ".", "-p", "5432",
		"-c", "listen_addresses=", "-c", "timezone=UTC", "-c", "log_checkpoints=off",
		// A failed statement's log line would hold its values, and so payloads.
		"-c", "log_min_error_statement=panic", "-c", "log_error_verbosity=terse")
	if err := giveCluster(server, data); err != nil {
		return err
	}
	server.Stdin = users
	server.Stdout = log
	server.Stderr = log
	server.ExtraFiles = append(server.ExtraFiles, answers)
	// The descriptor must block, whatever Go's poller made of it.
	if err := syscall.SetNonblock(int(users.Fd()), false); err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	go func() { _ = server.Wait() }()
	return nil
}

// giveCluster makes a command run on a cluster, as its owner, in a session that Ctrl-C does not reach.
func giveCluster(command *exec.Cmd, data *os.File) error {
	info, err := data.Stat()
	if err != nil {
		return err
	}
	path := data.Name()
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if owner := info.Sys().(*syscall.Stat_t); os.Geteuid() == 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}
		// That user owns the cluster, but may not enter root's folders above it.
		if runtime.GOOS == "linux" {
			path = "/proc/self/fd/3/"
		}
	}
	// The server outlives this process, and has no use for the secrets in its environment.
	command.Dir = "/"
	command.ExtraFiles = []*os.File{data}
	command.Env = []string{"PGDATA=" + path, "PATH=/usr/bin:/bin", "LC_ALL=C"}
	return nil
}
