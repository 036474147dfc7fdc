package daemon

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/status"
)

const (
	// readingTimeout ends a reading that the server takes too long over, so that its flow shows as unreadable.
	readingTimeout = 5 * time.Minute
	// restFactor keeps the readings of a large flow to a small share of the database's time.
	restFactor = 10
	maxRest    = 5 * time.Minute
)

// snapshot holds the latest readings, so that a scrape waits for no database. Each is nil before its first.
type snapshot struct {
	flows  []atomic.Pointer[status.Flow]
	events atomic.Pointer[status.Events]
}

// addWatch reads the indicators of each flow apart, and posts the alerts. It is not on River, so that
// it can tell when River's work has stopped.
func addWatch(d *Daemon) error {
	reader := status.Reader{Config: d.config, Sources: d.sources, Cached: true, Started: time.Now()}
	every := time.Duration(d.config.Alerts.CheckEvery)
	flows := d.sources.Flows
	latest := &snapshot{flows: make([]atomic.Pointer[status.Flow], len(flows))}
	notifier := newAlertNotifier(d)
	for i, flow := range flows {
		look := d.lookUpsOf(flow, every)
		unreadable := &unreadableAlert{notifier: notifier}
		d.watch(min(every, cmp.Or(time.Duration(flow.ReconcileEvery), every)), flow.Name, func(ctx context.Context) (time.Time, error) {
			lookErr := look(ctx)
			limited, cancel := context.WithTimeout(ctx, readingTimeout)
			defer cancel()
			reading := reader.Flow(limited, d.sources.View(), flow)
			latest.flows[i].Store(reading)
			postErr := unreadable.follow(ctx, reading)
			return reading.At, cmp.Or(reading.Err, lookErr, postErr, notifier.announce(ctx, reading.At, reading.Alerts))
		})
	}
	d.watch(every, "", func(ctx context.Context) (time.Time, error) {
		limited, cancel := context.WithTimeout(ctx, readingTimeout)
		defer cancel()
		reading := reader.Events(limited)
		latest.events.Store(reading)
		return reading.At, cmp.Or(reading.Err, notifier.announce(ctx, reading.At, reading.Alerts))
	})
	return d.serveMetrics(latest)
}

// lookUpsOf gives the function that looks up a flow that no schedule does. A look that outlasts patience goes on
// beside the readings, which must not wait for a slow provider.
func (d *Daemon) lookUpsOf(flow *preview.Flow, patience time.Duration) func(context.Context) error {
	ended := make(chan error, 1)
	running := false
	return func(ctx context.Context) error {
		if flow.ReconcileEvery > 0 || flow.Provider == nil {
			return nil
		}
		if !running {
			running = true
			d.background.Go(func() { ended <- d.look(ctx, flow) })
		}
		select {
		case err := <-ended:
			running = false
			return err
		case <-time.After(patience):
			return nil
		}
	}
}

// watch calls read until the daemon stops. read says when its work on the database began. An error is logged once while it lasts.
func (d *Daemon) watch(every time.Duration, flow string, read func(context.Context) (time.Time, error)) {
	log := d.log.With(about(flow, "", "", "")...)
	d.loops = append(d.loops, func(ctx context.Context) {
		logged := ""
		for {
			began, err := read(ctx)
			pause := max(every, min(restFactor*time.Since(began), maxRest))
			switch {
			case ctx.Err() != nil:
				return
			case err == nil && logged != "":
				logged = ""
				log.Info("watching works again")
			case err != nil && err.Error() != logged:
				logged = err.Error()
				log.Error("watching failed, and is tried again until it works", "error", err)
			}
			if err != nil {
				pause = every // the time may have gone in waiting, not in work
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
		}
	})
}
