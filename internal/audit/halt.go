package audit

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrHalted means that someone has stopped all sending.
var ErrHalted = errors.New("sending is halted")

// Halt is who stopped all sending, and why.
type Halt struct {
	Author string    `json:"author"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
}

// Halted returns the halt in force, or nil. Before migrate, there is none.
func (r *Reader) Halted(ctx context.Context) (*Halt, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	var halt Halt
	err := r.pool.QueryRow(ctx, `
		SELECT author, reason, started_at FROM (SELECT * FROM reprise.halts ORDER BY run DESC LIMIT 1) latest
		JOIN reprise.runs ON id = run WHERE halted`).Scan(&halt.Author, &halt.Reason, &halt.At)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, r.Explain(err)
	}
	return &halt, nil
}

// SetHalt stops or allows sending, for every operator. Nothing that another run holds can delay it.
func (r *Run) SetHalt(ctx context.Context, halted bool) error {
	event := Unhalted
	if halted {
		event = Halted
	}
	return r.write(ctx, func(tx pgx.Tx) ([]Entry, error) {
		_, err := tx.Exec(ctx, `INSERT INTO reprise.halts (run, halted) VALUES ($1, $2)`, int32(r.ID), halted)
		return []Entry{{Event: event}}, err
	})
}
