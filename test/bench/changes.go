package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// rate is so many messages handled by a command.
type rate struct {
	measurement
	messages int
}

func (r rate) perSecond() float64 { return float64(r.messages) / r.wall.Seconds() }

func (r rate) String() string {
	return fmt.Sprintf("%s in %s, %s/s", count(r.messages), seconds(r.wall), count(int(r.perSecond())))
}

func rateLine(work string, ours rate, requests int, command string, peer rate, target float64) line {
	times := ours.perSecond() / peer.perSecond()
	return line{
		work: work,
		ours: fmt.Sprintf("%s (CPU %s, %s MiB, %s requests)",
			ours, seconds(ours.cpu), count(ours.peakMiB), count(requests)),
		beside: fmt.Sprintf("`%s`: %s", command, peer),
		result: fmt.Sprintf("%.1f times its rate", times),
		target: fmt.Sprint("At least ", target),
		met:    times >= target,
	}
}

func replayOutage(l *lab) error {
	o, err := l.stage(symfony, l.size(10_000), time.Hour, 0)
	if err != nil {
		return err
	}
	defer o.discard()
	peer, err := o.blindly([]string{"messenger:failed:retry", "--force"})
	if err != nil {
		return err
	}
	ours, requests, err := o.replay(o.failed, "--max-wave", "1000")
	if err != nil {
		return err
	}
	l.print(rateLine("`replay --max-wave 1000`", ours, requests, "messenger:failed:retry --force", peer, 3))
	ours, requests, err = o.replay(o.failed / 5)
	if err != nil {
		return err
	}
	l.print(rateLine("`replay` with the default waves of 50", ours, requests, "messenger:failed:retry --force", peer, 1.5))
	return nil
}

// replay sends so many dossiers of a copy of the outage to a worker that answers at once.
func (o *outage) replay(limit int, flags ...string) (ours rate, requests int, err error) {
	return o.change(none, limit, func(o *outage, provider *simulator.Simulator) (measurement, error) {
		return o.replayWithWorker(provider, limit, flags...)
	})
}

func (o *outage) replayWithWorker(provider *simulator.Simulator, limit int, flags ...string) (measurement, error) {
	stop, err := o.startWorker(provider)
	if err != nil {
		return measurement{}, err
	}
	args := []string{"replay", "--limit", strconv.Itoa(limit), "--reason", "benchmark", "--yes"}
	m, err := o.reprise(provider, append(args, flags...)...)
	return m, errors.Join(err, stop())
}

func reconcileOutage(l *lab) error {
	o, err := l.symfonyOutage()
	if err != nil {
		return err
	}
	// The peer takes its ids as arguments, of which a command line holds only so many.
	var removals [][]string
	for id := range o.failed {
		if id%20_000 == 0 {
			removals = append(removals, []string{"messenger:failed:remove", "--force"})
		}
		last := &removals[len(removals)-1]
		*last = append(*last, strconv.Itoa(id+1))
	}
	peer, err := o.blindly(removals...)
	if err != nil {
		return err
	}
	ours, requests, err := o.change(all, o.failed, func(o *outage, provider *simulator.Simulator) (measurement, error) {
		return o.reprise(provider, "reconcile", "--yes")
	})
	if err != nil {
		return err
	}
	l.print(rateLine("`reconcile` of converged dossiers", ours, requests, "messenger:failed:remove --force", peer, 3),
		memoryLine(ours.measurement, 256))
	return nil
}

// blindly empties a copy of the outage with Symfony's commands, and a handler that does nothing.
func (o *outage) blindly(commands ...[]string) (rate, error) {
	o, err := o.copy()
	if err != nil {
		return rate{}, err
	}
	defer o.discard()
	total := rate{messages: o.failed}
	for _, args := range commands {
		m, err := o.console("", args...)
		if err != nil {
			return rate{}, err
		}
		total.wall += m.wall
	}
	return total, o.expectRows(o.name, "messenger_messages", 0)
}

// change runs one of reprise's commands on a copy of the outage, and checks that it closed so many dossiers.
func (o *outage) change(charged func(int) bool, closed int, command func(*outage, *simulator.Simulator) (measurement, error)) (rate, int, error) {
	o, err := o.copy()
	if err != nil {
		return rate{}, 0, err
	}
	defer o.discard()
	provider, err := o.provider(charged)
	if err != nil {
		return rate{}, 0, err
	}
	defer provider.Close()
	if _, err := o.reprise(provider, "migrate"); err != nil {
		return rate{}, 0, err
	}
	m, err := command(o, provider)
	if err != nil {
		return rate{}, 0, err
	}
	requests := provider.Requests().Reads
	_, err = o.reprise(provider, "audit", "verify")
	return rate{m, closed}, requests, errors.Join(err,
		expect("the provider's ledger, with its old payment", provider.Tally(), simulator.Tally{Effects: closed + 1}),
		o.expectRows(o.name, "messenger_messages", o.failed-closed),
		o.expectRows(o.name, "idempotency_keys WHERE status = 'succeeded' AND psp_id IS NOT NULL", closed),
		o.expectRows(o.name, "orders WHERE paid", closed),
		o.expectRows(o.name, "reprise.attempts WHERE outcome = 'succeeded'", closed),
		o.expectRows(o.name, "reprise.archive", closed))
}
