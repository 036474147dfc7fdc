package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"golang.org/x/sync/errgroup"
)

// These rows run one command at two sizes, to show how its cost grows.

func replayInBacklog(l *lab) error {
	small, err := l.stage(symfony, l.size(3000), time.Hour, 0)
	if err != nil {
		return err
	}
	defer small.discard()
	large, err := l.symfonyOutage()
	if err != nil {
		return err
	}
	limit := l.size(200)
	few, err := small.rowsReadByWaves(limit)
	if err != nil {
		return err
	}
	many, err := large.rowsReadByWaves(limit)
	if err != nil {
		return err
	}
	l.print(line{
		work:   fmt.Sprintf("`replay --limit %d` in a backlog of %s: queue rows read after the first look", limit, count(large.failed)),
		ours:   count(many),
		beside: fmt.Sprintf("Itself in a backlog of %s: %s", count(small.failed), count(few)),
		result: fmt.Sprintf("%.2f times as many", float64(many)/float64(few)),
		// How often a wave polls its queue depends on the worker's timing.
		target: "No more, give or take a tenth",
		met:    many <= few+few/10,
	})
	return nil
}

// rowsReadByWaves replays some dossiers, and gives the server's count of the rows that it read in the queue's table.
// That includes the worker's, and leaves out the one scan of the first look.
func (o *outage) rowsReadByWaves(limit int) (int, error) {
	read := 0
	_, _, err := o.change(none, limit, func(o *outage, provider *simulator.Simulator) (measurement, error) {
		m, err := o.replayWithWorker(provider, limit)
		if err != nil {
			return m, err
		}
		if err := o.awaitOtherSessions(); err != nil {
			return m, err
		}
		text, err := o.value(o.name,
			"SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname = 'messenger_messages'")
		if err != nil {
			return m, err
		}
		read, err = strconv.Atoi(text)
		return m, err
	})
	return read - o.failed, err
}

// awaitOtherSessions waits until the database's sessions have ended, which is when they report their counts.
func (o *outage) awaitOtherSessions() error {
	for {
		others, err := o.value("postgres", "SELECT count(*) FROM pg_stat_activity WHERE datname = '"+o.name+"'")
		if err != nil || others == "0" {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// oneAggregate puts every order in one aggregate, with the indexes that docs/performance.md advises.
const oneAggregate = `
	ALTER TABLE idempotency_keys ADD account text NOT NULL DEFAULT 'one', ADD position bigint;
	UPDATE idempotency_keys SET position = substr(order_ref, 5)::bigint;
	CREATE INDEX ON idempotency_keys (psp_id);
	CREATE INDEX ON idempotency_keys (account, status, position);
	CREATE INDEX ON idempotency_keys (account, position) WHERE status IS NULL OR NOT status IN ('succeeded', 'failed_final')`

// keepAnalysing stands in for autovacuum, which is off. Without fresh statistics, a run of minutes would keep the plans
// that it made while the journal was empty.
func (o *outage) keepAnalysing() (stop func() error) {
	ticker := time.NewTicker(15 * time.Second)
	done := make(chan struct{})
	var analyses errgroup.Group
	analyses.Go(func() error {
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return nil
			case <-ticker.C:
				if err := o.exec(o.name, "ANALYZE"); err != nil {
					return err
				}
			}
		}
	})
	return func() error {
		close(done)
		return analyses.Wait()
	}
}

func replayInAggregate(l *lab) error {
	var runs []rate
	for _, size := range []int{l.size(1000), l.size(10_000)} {
		o, err := l.stage(symfony, size, time.Hour, 0)
		if err != nil {
			return err
		}
		defer o.discard()
		o.moreColumns = ", aggregate: account, sequence: position"
		if err := o.exec(o.name, oneAggregate, "VACUUM ANALYZE"); err != nil {
			return err
		}
		run, _, err := o.change(none, size, func(o *outage, provider *simulator.Simulator) (measurement, error) {
			stop := o.keepAnalysing()
			m, err := o.replayWithWorker(provider, size)
			return m, errors.Join(err, stop())
		})
		if err != nil {
			return err
		}
		runs = append(runs, run)
	}
	growth := ratio(runs[1].wall, runs[0].wall)
	l.print(line{
		work:   "`replay` within one aggregate",
		ours:   runs[1].String(),
		beside: "Itself: " + runs[0].String(),
		result: fmt.Sprintf("%.1f times the time", growth),
		target: "At most 12",
		met:    growth <= 12,
	})
	return nil
}
