package change

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/internal/sqldb"
)

var errInDoubt = errors.New("the commit was not confirmed")

// Tx is one transaction in each database that a change touches. Nearly always there is one.
type Tx struct {
	run *Run
	// open is in the order of first use.
	open []openTx
	// removals follow the commit. The attempts that share a transaction share this list.
	removals *[]removal
	// closed names the messages of several items that this transaction has closed.
	closed []string
}

type openTx struct {
	db sqldb.DB
	tx sqldb.Tx
}

// in gives the transaction in db, and begins it on first use.
func (t *Tx) in(ctx context.Context, db sqldb.DB) (sqldb.Tx, error) {
	for _, open := range t.open {
		if open.db == db {
			return open.tx, nil
		}
	}
	tx, err := t.run.begin(ctx, db)
	if err != nil {
		return nil, err
	}
	t.open = append(t.open, openTx{db: db, tx: tx})
	return tx, nil
}

// begin waits patiently for locks until one has outlasted that patience. A long transaction of the
// application's seldom holds just one row, so after that the run hardly waits at all.
func (r *Run) begin(ctx context.Context, db sqldb.DB) (sqldb.Tx, error) {
	if r.metLock.Load() {
		return sqldb.BeginHurried(ctx, db)
	}
	return db.Begin(ctx)
}

// always allows a commit that rests on no absence, and so has no deadline.
func always() error { return nil }

// commit is the one way in which the application's rows change. It runs write for each attempt of
// the group, asks allowed one last time, and commits.
//
// Databases commit in the order of first use. The intention is always written first, so that stopping
// between two databases leaves a message too many, never one too few.
func (r *Run) commit(ctx context.Context, group wave, allowed func() error, write func(*Tx, *attempt) error) error {
	t := &Tx{run: r, removals: new([]removal)}
	defer func() {
		for _, open := range t.open {
			open.tx.Rollback(ctx)
		}
	}()
	err := t.writeAll(ctx, group, write)
	// A group gives way to any lock at once, so only one dossier alone shows that a lock lasts.
	if sqldb.IsLocked(err) && len(group) == 1 {
		r.metLock.Store(true)
		return fmt.Errorf("the application holds a lock on its rows; run the command again once that has ended (%w)", err)
	}
	if err != nil {
		return err
	}
	crashPoint("before-commit")
	if err := allowed(); err != nil {
		return err
	}
	for _, open := range t.open {
		if err := open.tx.Commit(ctx); err != nil {
			return fmt.Errorf("%w: %w", errInDoubt, err)
		}
		crashPoint("after-commit")
	}
	if err := removeFromBrokers(ctx, *t.removals); err != nil {
		// Part of the change is made, so the cause must not pass for one that means "nothing was done".
		return fmt.Errorf("%w: the broker may still have the message: %s", errInDoubt, err.Error())
	}
	return nil
}

// writeAll lets the attempts of a group share their round trips. They are all in one database.
// Those of a bundle need not be, and are written one after the other.
func (t *Tx) writeAll(ctx context.Context, group wave, write func(*Tx, *attempt) error) error {
	if len(group) == 1 || group[0].bundle != nil {
		for _, a := range group {
			if err := write(t, a); err != nil {
				return err
			}
		}
		return nil
	}
	db := t.run.engine.DB
	shared, err := t.in(ctx, db)
	if err != nil {
		return err
	}
	return sqldb.Together(ctx, shared, len(group), func(i int, own sqldb.Tx) error {
		return write(&Tx{run: t.run, open: []openTx{{db: db, tx: own}}, removals: t.removals}, group[i])
	})
}
