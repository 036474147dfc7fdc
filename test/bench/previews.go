package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/sqldb"
)

func previewSymfony(l *lab) error {
	o, err := l.symfonyOutage()
	if err != nil {
		return err
	}
	return o.previewBeside("Symfony", "messenger_messages", "length(body)", []string{"messenger:failed:show", "--max=" + strconv.Itoa(o.failed)}, 5)
}

func previewLaravel(l *lab) error {
	o, err := l.stage(laravel, l.size(100_000), time.Hour, 0)
	if err != nil {
		return err
	}
	defer o.discard()
	return o.previewBeside("Laravel", "failed_jobs", "length(payload) + length(exception)", []string{"queue:failed"}, 3)
}

// previewBeside compares preview with the framework's listing, and with a client that does nothing with the rows.
func (o *outage) previewBeside(framework, table, rowSize string, listing []string, target float64) error {
	provider, err := o.provider(threeInTen)
	if err != nil {
		return err
	}
	defer provider.Close()
	size, err := o.value(o.name, "SELECT round(("+rowSize+") / 1000.0, 1) FROM "+table+" LIMIT 1")
	if err != nil {
		return err
	}
	each, err := o.previewEach(provider, threeInTen)
	if err != nil {
		return err
	}
	requests := provider.Requests().Reads
	runs, err := o.inTurn(func() (measurement, error) { return o.preview(provider, threeInTen) }, func() (measurement, error) { return o.stream(table) })
	if err != nil {
		return err
	}
	ours := runs[0]
	stream := runs[1]
	peer, err := o.console("", listing...)
	if err := cmp.Or(err, expect("messages listed", bytes.Count(peer.output, []byte(`\ChargeOrder `)), o.failed)); err != nil {
		return err
	}
	faster := ratio(peer.wall, ours.wall)
	slower := ratio(ours.wall, stream.wall)
	streamed := line{work: "The same", beside: "pgx, discarding the rows: " + seconds(stream.wall), result: fmt.Sprintf("%.2f times its time", slower)}
	o.print(line{
		work: fmt.Sprintf("`preview` of %s %s rows of %s KB", count(o.failed), framework, size), ours: fmt.Sprintf("%s, %s requests", ours, count(requests)),
		beside: fmt.Sprintf("`%s`: %s, %s MiB", listing[0], seconds(peer.wall), count(peer.peakMiB)),
		result: fmt.Sprintf("%.1f times faster", faster), target: fmt.Sprint("At least ", target), met: faster >= target,
	}, streamed, memoryLine(ours, 128), line{work: "The same with `--json`, a line per dossier", ours: each.String(), result: count(each.peakMiB) + " MiB"})
	return nil
}

// stream reads a table through pgx, with reprise's own connection settings, and discards it.
func (o *outage) stream(table string) (measurement, error) {
	started := time.Now()
	pool, err := sqldb.OpenPool(o.server.URL(o.name))
	if err != nil {
		return measurement{}, err
	}
	defer pool.Close()
	rows, _ := pool.Query(o.ctx, "SELECT * FROM "+table)
	read := 0
	for rows.Next() {
		read++
	}
	return measurement{wall: time.Since(started)}, cmp.Or(rows.Err(), expect("rows streamed", read, o.failed))
}

func previewMillion(l *lab) error {
	var previews []func() (measurement, error)
	small := l.size(100_000)
	for _, size := range []int{small, 10 * small} {
		o, err := l.stage(plainTable, size, time.Hour, 0)
		if err != nil {
			return err
		}
		defer o.discard()
		provider, err := o.provider(threeInTen)
		if err != nil {
			return err
		}
		defer provider.Close()
		previews = append(previews, func() (measurement, error) { return o.preview(provider, threeInTen) })
	}
	runs, err := l.inTurn(previews...)
	if err != nil {
		return err
	}
	growth := ratio(runs[1].wall, runs[0].wall)
	l.print(line{work: fmt.Sprintf("`preview` of %s dossiers with small rows", count(10*small)), ours: runs[1].String(),
		beside: fmt.Sprintf("Itself at %s: %s", count(small), seconds(runs[0].wall)),
		result: fmt.Sprintf("%.1f times the time", growth), target: "At most 11", met: growth <= 11}, memoryLine(runs[1], 512))
	return nil
}

func previewHistory(l *lab) error {
	total := l.size(10_000_000)
	return l.amongClosed(total, fmt.Sprintf("`preview` of 100 open dossiers among %s intentions", count(total)),
		func(o *outage, provider *simulator.Simulator) (measurement, error) {
			return o.preview(provider, threeInTen)
		})
}

// showClosed asks by external id, the one name that has no index.
func showClosed(l *lab) error {
	closed := l.size(1_000_000)
	return l.amongClosed(closed+100, fmt.Sprintf("`show` with %s closed intentions", count(closed)),
		func(o *outage, provider *simulator.Simulator) (measurement, error) {
			n := o.failed + closed/2
			if provider.Effects(reference(n)) == 0 {
				if err := o.chargeInThePast(provider, n); err != nil {
					return measurement{}, err
				}
			}
			m, err := o.reprise(provider, "show", provider.Objects(reference(n))[0].ID)
			right := bytes.Contains(m.output, []byte(key(n))) && bytes.Contains(m.output, []byte("effect-confirmed"))
			return m, cmp.Or(err, expect("the dossier is shown as confirmed", right, true))
		})
}

// chargeInThePast gives a closed order its payment.
func (o *outage) chargeInThePast(provider *simulator.Simulator, n int) error {
	where := " WHERE idempotency_key = '" + key(n) + "'"
	text, err := o.value(o.name, "SELECT created_at FROM idempotency_keys"+where)
	if err != nil {
		return err
	}
	created, err := time.Parse(time.DateTime, text)
	id := provider.Seed(simulator.Object{Reference: reference(n), Amount: amountMinor, Created: created})
	return cmp.Or(err, o.exec(o.name, "UPDATE idempotency_keys SET psp_id = '"+id+"'"+where))
}

// amongClosed times a command on 100 open dossiers in a table of so many intentions.
func (l *lab) amongClosed(total int, work string, command func(*outage, *simulator.Simulator) (measurement, error)) error {
	o, err := l.stage(symfony, 100, time.Hour, max(total-100, 0))
	if err != nil {
		return err
	}
	defer o.discard()
	provider, err := o.provider(threeInTen)
	if err != nil {
		return err
	}
	defer provider.Close()
	runs, err := l.inTurn(func() (measurement, error) { return command(o, provider) })
	if err != nil {
		return err
	}
	l.print(line{work: work, ours: runs[0].String(), result: seconds(runs[0].wall), target: "Under a second", met: runs[0].wall < time.Second})
	return nil
}
