package main

import (
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// requestsDense is the dearest case for its size: every dossier has a payment to list.
func requestsDense(l *lab) error {
	o, err := l.stage(plainTable, l.size(20_000), time.Hour, 0)
	if err != nil {
		return err
	}
	defer o.discard()
	return o.countRequests(all, 0, 0.02, fmt.Sprintf("Stripe requests, %s dossiers within one hour, all charged", count(o.failed)),
		"One per dossier: "+count(o.failed))
}

func requestsSparse(l *lab) error {
	o, err := l.stage(plainTable, 50, 30*24*time.Hour, 0)
	if err != nil {
		return err
	}
	defer o.discard()
	payments := l.size(1_000_000)
	return o.countRequests(threeInTen, payments, 10, fmt.Sprintf("Stripe requests, 50 dossiers over 30 days among %s payments", count(payments)),
		"A full scan: "+count((payments+99)/100))
}

// countRequests previews an outage in an account that has taken other payments, evenly, from its start until now.
func (o *outage) countRequests(charged func(int) bool, others int, target float64, work, beside string) error {
	provider, err := o.provider(charged)
	if err != nil {
		return err
	}
	defer provider.Close()
	period := time.Since(o.start)
	for n := range others {
		provider.Seed(simulator.Object{Reference: fmt.Sprint("OTHER-", n), Amount: amountMinor, Created: o.start.Add(period / time.Duration(others) * time.Duration(n))})
	}
	if _, err := o.previewEach(provider, charged); err != nil {
		return err
	}
	spent := provider.Requests()
	each := float64(spent.Reads) / float64(o.failed)
	o.print(line{work: work, ours: fmt.Sprintf("%s (%s lists, %d searches)", count(spent.Reads), count(spent.Lists), spent.Searches), beside: beside,
		result: fmt.Sprintf("%.3g per dossier", each), target: fmt.Sprint("At most ", target), met: each <= target})
	return nil
}
