package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/creack/pty"
	"github.com/reprise/reprise/internal/demo/simulator"
)

// A real provider is slow and busy, and has a rate limit. These rows measure the wait that an operator feels.
const (
	providerLatency = 300 * time.Millisecond
	paymentsAnHour  = 5000
	defaultRate     = 20
	// defaultLimit is how many dossiers a replay sends when it is given no --limit.
	defaultLimit = 10
)

func slowProvider(l *lab) error {
	o, err := l.stage(symfony, l.size(200), 30*time.Minute, 0)
	if err != nil {
		return err
	}
	defer o.discard()
	o.rate = defaultRate
	provider, err := o.busyProvider()
	if err != nil {
		return err
	}
	defer provider.Close()
	if _, err := o.reprise(provider, "migrate"); err != nil {
		return err
	}

	m, spent, err := spending(provider, func() (measurement, error) { return o.previewEach(provider, none) })
	if err != nil {
		return err
	}
	work := fmt.Sprintf("`preview` of %d absent dossiers, at 300 ms a request and 5,000 payments an hour", o.failed)
	l.print(floorLine(work, m, spent), budgetLine(spent, o.failed))

	m, spent, err = spending(provider, func() (measurement, error) { return o.reprise(provider, "show", key(1)) })
	if err != nil {
		return err
	}
	l.print(floorLine("The same: `show` of one", m, spent))

	m, spent, err = spending(provider, func() (measurement, error) { return o.defaultReplay(provider) })
	if err != nil {
		return err
	}
	l.print(floorLine("The same: `replay`, with its defaults", m, spent))

	wait, err := o.untilLocalFacts(provider, key(o.failed))
	if err != nil {
		return err
	}
	l.print(line{
		work: "The same: the local facts of `show`", ours: seconds(wait), result: seconds(wait),
		target: "Under a second", met: wait < time.Second,
	})
	return nil
}

// untilLocalFacts times "show" up to the table that it prints while it waits, which it does only on a terminal.
func (o *outage) untilLocalFacts(provider *simulator.Simulator, key string) (time.Duration, error) {
	command, err := o.repriseCommand(provider, "show", key)
	if err != nil {
		return 0, err
	}
	command.Env = append(os.Environ(), "TERM=xterm-256color")
	started := time.Now()
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		return 0, err
	}
	defer func() { _ = terminal.Close() }()
	var wait time.Duration
	for lines := bufio.NewScanner(terminal); lines.Scan(); {
		if wait == 0 && strings.Contains(lines.Text(), "LOCAL") {
			wait = time.Since(started)
		}
	}
	return wait, errors.Join(command.Wait(), expect("show printed local facts", wait > 0, true))
}

// busyProvider has taken other payments from a day before the outage until now.
func (o *outage) busyProvider() (*simulator.Simulator, error) {
	provider, err := o.provider(none)
	if err != nil {
		return nil, err
	}
	step := time.Duration(float64(time.Hour) / (paymentsAnHour * o.scale))
	for at := o.start.Add(-24 * time.Hour); time.Since(at) > 0; at = at.Add(step) {
		provider.Seed(simulator.Object{Reference: fmt.Sprint("OTHER-", at.UnixMilli()), Amount: amountMinor, Created: at})
	}
	provider.SetLatency(providerLatency)
	return provider, nil
}

func (o *outage) defaultReplay(provider *simulator.Simulator) (measurement, error) {
	stop, err := o.startWorker(provider)
	if err != nil {
		return measurement{}, err
	}
	m, err := o.reprise(provider, "replay", "--reason", "benchmark", "--yes")
	return m, errors.Join(err, stop(),
		expect("second charges", provider.Tally().Seconds, 0),
		o.expectRows(o.name, "orders WHERE paid", defaultLimit))
}

// spending runs a command, and counts what it asked of the provider.
func spending(provider *simulator.Simulator, command func() (measurement, error)) (measurement, simulator.Counts, error) {
	before := provider.Requests()
	m, err := command()
	spent := provider.Requests()
	spent.Reads -= before.Reads
	spent.Listed -= before.Listed
	return m, spent, err
}

// floorLine compares a command's time with the least that the rate limit allows for its requests.
func floorLine(work string, m measurement, spent simulator.Counts) line {
	floor := time.Duration(spent.Reads) * time.Second / defaultRate
	target := floor*13/10 + time.Second
	return line{
		work:   work,
		ours:   fmt.Sprintf("%s, %d requests", seconds(m.wall), spent.Reads),
		beside: "The rate limit's floor: " + seconds(floor),
		result: fmt.Sprintf("%.2f times the floor", ratio(m.wall, floor)),
		target: "At most 1.3 times, plus 1 s",
		met:    m.wall <= target,
	}
}

func budgetLine(spent simulator.Counts, absent int) line {
	budget := float64(spent.Listed)/100 + 0.12*float64(absent)
	return line{
		work:   "The same: Stripe requests",
		ours:   count(spent.Reads),
		beside: count(spent.Listed) + " payments listed",
		result: fmt.Sprintf("%.3f per absent dossier, beyond 1 per 100 listed", float64(spent.Reads*100-spent.Listed)/100/float64(absent)),
		target: "At most 0.12",
		met:    float64(spent.Reads) <= budget,
	}
}
