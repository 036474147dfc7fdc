package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"time"
)

// deskPages times the slowest of the desk's list pages, once its first look has ended.
func deskPages(l *lab) error {
	const target = 300 * time.Millisecond
	o, err := l.stage(plainTable, l.size(100_000), time.Hour, 0)
	if err != nil {
		return err
	}
	defer o.discard()
	provider, err := o.provider(threeInTen)
	if err != nil {
		return err
	}
	defer provider.Close()
	desk, err := o.repriseCommand(provider, "desk", "--listen", "0", "--json")
	if err != nil {
		return err
	}
	lines, err := desk.StdoutPipe()
	if err := cmp.Or(err, desk.Start()); err != nil {
		return err
	}
	defer func() {
		_ = desk.Process.Signal(syscall.SIGTERM)
		_ = desk.Wait()
	}()
	measuring, measured := context.WithCancel(l.ctx)
	defer measured()
	peak := make(chan int, 1)
	go func() { peak <- watchMemory(desk.Process.Pid, measuring.Done()) }()
	var listening struct{ URL string }
	if err := json.NewDecoder(lines).Decode(&listening); err != nil {
		return err
	}

	started := time.Now()
	page := ""
	for err == nil && !strings.Contains(page, "Open: ") {
		page, err = fetchPage(listening.URL)
	}
	first := time.Since(started)
	if err := cmp.Or(err, expect("the overview has every dossier", strings.Contains(page, count(o.failed)+" dossiers"), true)); err != nil {
		return err
	}
	var slowest time.Duration
	for n := range 100 {
		filter := []string{"", "class=replayable", "code=effect-confirmed", "flow=payments"}[n%4]
		started := time.Now()
		page, err := fetchPage(fmt.Sprintf("%s/dossiers?%s&page=%d", listening.URL, filter, n*n))
		slowest = max(slowest, time.Since(started))
		if err := cmp.Or(err, expect("the page lists dossiers", strings.Contains(page, "/dossier?flow="), true)); err != nil {
			return err
		}
	}
	measured()
	l.print(line{
		work:   fmt.Sprintf("The desk's list pages, with %s open dossiers", count(o.failed)),
		ours:   fmt.Sprintf("First look %s, %s MiB", seconds(first), count(<-peak)),
		result: fmt.Sprintf("Slowest of 100: %d ms", slowest.Milliseconds()),
		target: "Under 300 ms", met: slowest < target,
	})
	return nil
}

func fetchPage(url string) (string, error) {
	reply, err := http.Get(url)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	page, err := io.ReadAll(reply.Body)
	return string(page), cmp.Or(err, expect("the status of "+url, reply.StatusCode, http.StatusOK))
}
