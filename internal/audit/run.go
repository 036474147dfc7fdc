package audit

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// ErrLockLost means that the run's session has ended, so others may take it for dead.
var ErrLockLost = errors.New("the run lost its connection to the journal, so it stopped; run the command again to settle and go on")

// Actor is who runs what, and why.
type Actor struct {
	Command string `json:"command"`
	Author  string `json:"author"`
	Reason  string `json:"reason"`
	// Limits goes into the first entry of a replay, and is nil in other runs.
	Limits *Limits `json:"-"`
}

// Run is this process's handle on a live run.
type Run struct {
	Actor
	ID   RunID
	Host string

	role    string
	lock    sqldb.SessionLock
	journal *Journal
	release context.CancelFunc
	ended   chan struct{} // closed when the run can no longer count on its lock
	freed   chan struct{} // closed when the lock has been given back, as far as that is possible
}

// Start records a run, which lives until Close. Its lock is held by a session, not renewed by a
// heartbeat, so an operator who is paused is never taken for dead.
func (j *Journal) Start(ctx context.Context, actor Actor) (*Run, error) {
	actor.Author = dossier.CleanError(actor.Author)
	actor.Reason = dossier.CleanError(actor.Reason)
	host, _ := os.Hostname()
	run := &Run{Actor: actor, Host: host, journal: j, ended: make(chan struct{}), freed: make(chan struct{})}
	conn, err := pgx.ConnectConfig(ctx, j.pool.raw.Config().ConnConfig)
	if err != nil {
		return nil, j.Explain(err)
	}
	err = pgx.BeginTxFunc(ctx, conn, writing(), func(tx pgx.Tx) error { return run.open(ctx, escaping(tx)) })
	if err != nil {
		_ = conn.Close(ctx)
		return nil, fmt.Errorf("starting a run in the journal: %w", j.Explain(err))
	}
	var held context.Context
	held, run.release = context.WithCancel(context.Background())
	go run.hold(held, conn)
	return run, nil
}

// open adds the run's row and its first entry, and takes its lock for the session.
func (r *Run) open(ctx context.Context, tx pgx.Tx) error {
	err := tx.QueryRow(ctx, `
		INSERT INTO reprise.runs (command, author, host, reason) VALUES ($1, $2, $3, $4)
		RETURNING id, role, pg_backend_pid()`,
		r.Command, r.Author, r.Host, r.Reason).Scan((*int32)(&r.ID), &r.role, &r.lock.Process)
	if err != nil {
		return err
	}
	r.lock.Class = lockSpace
	r.lock.ID = int32(r.ID)
	// Keepalives free the lock within two minutes of the operator's machine going dark.
	_, err = tx.Exec(ctx, `
		SELECT pg_advisory_lock($1, $2), (SELECT count(set_config(name, value, false))
		FROM (VALUES ('tcp_keepalives_idle', '60'), ('tcp_keepalives_interval', '10'), ('tcp_keepalives_count', '6'),
		             ('idle_session_timeout', '0')) AS wanted(name, value) JOIN pg_settings USING (name))`,
		r.lock.Class, r.lock.ID)
	if err != nil {
		return err
	}
	return r.stage(ctx, tx, []Entry{{Event: RunStarted, Limits: r.Limits}})
}

// hold keeps the lock's session until the run is closed, or its connection fails or falls silent.
func (r *Run) hold(ctx context.Context, conn *pgx.Conn) {
	sqldb.KeepSession(ctx, conn, func() {})
	close(r.ended)
	r.lock.Release(conn, r.journal.pool.raw)
	close(r.freed)
}

// Alive returns ErrLockLost once the run no longer holds its lock.
func (r *Run) Alive() error {
	select {
	case <-r.ended:
		return ErrLockLost
	default:
		return nil
	}
}

// Close frees the run's lock. What it left open is for recovery to settle.
func (r *Run) Close() {
	r.release()
	<-r.freed
}

// Group counts the dossiers of one flow that have one verdict.
type Group struct {
	Flow    string            `json:"flow"`
	Class   dossier.Class     `json:"class"`
	Code    dossier.Code      `json:"code"`
	Waiting bool              `json:"waiting"`
	Count   int               `json:"count"`
	Amounts map[string]string `json:"amounts"`
}

// Report is what a run found, did and left.
type Report struct {
	Before   []Group                 `json:"before"`
	After    []Group                 `json:"after"`
	Outcomes map[dossier.Outcome]int `json:"outcomes"`
	// Stopped says why the run ended early, if it did.
	Stopped string `json:"stopped,omitempty"`
}

// Finish records the run's report.
func (r *Run) Finish(ctx context.Context, report Report) error {
	text, err := document(report)
	if err != nil {
		return err
	}
	return r.write(ctx, func(tx pgx.Tx) ([]Entry, error) {
		_, err := tx.Exec(ctx, `UPDATE reprise.runs SET finished_at = clock_timestamp(), report = $2 WHERE id = $1`,
			int32(r.ID), text)
		return []Entry{{Event: RunFinished, Detail: report.Stopped}}, err
	})
}
