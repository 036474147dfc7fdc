// Package demo stages a payment outage on private parts, and runs the real commands on it.
package demo

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/pgembed"
)

const (
	payments = 200
	// outageAge is past the 24 hours for which Stripe remembers a key.
	outageAge = 26 * time.Hour
)

// fate is what the outage did to some of the payments.
type fate struct {
	count     int
	behaviour simulator.Behaviour
	refunded  bool // by support, after the customer complained
}

var fates = []fate{
	{count: 124, behaviour: simulator.Unavailable},
	{count: 60, behaviour: simulator.DropReply},
	{count: 6, behaviour: simulator.Decline},
	{count: 6, behaviour: simulator.Hold},
	{count: 2, behaviour: simulator.DropReply, refunded: true},
	{count: 2, behaviour: simulator.Crash},
}

var prices = []int64{4990, 1990, 12900, 2450, 7500, 990, 3490}

// fateOf deals the fates out of order, and the same way each time.
func fateOf(n int) fate {
	const stride = 37 // shares no factor with payments
	place := n * stride % payments
	for _, f := range fates {
		place -= f.count
		if place < 0 {
			return f
		}
	}
	panic("the fates do not add up to the payments")
}

// failedAfter spreads the failures over some forty minutes, as a surge that tails off.
func failedAfter(n int) time.Duration {
	const peak = 12 * time.Minute
	return time.Duration(float64(peak) * math.Sqrt(-2*math.Log(1-(float64(n)+0.5)/payments)))
}

// Incident is a shop on the day after an outage. Its provider is back and its worker runs.
type Incident struct {
	dir       string // holds reprise.yaml, and a link to the program
	database  string
	simulator *simulator.Simulator
	shop      *shop.Shop
	// before is the ledger as the outage left it.
	before simulator.Tally
	// refunds is what the provider's dashboard would tell: "CMD-1 (re_1)".
	refunds []string
	closers []func()
}

// Stage starts every part and runs the outage. program is the path of reprise itself.
func Stage(ctx context.Context, program string) (*Incident, error) {
	incident := &Incident{}
	if err := incident.start(ctx, program); err != nil {
		incident.Close()
		return nil, err
	}
	return incident, nil
}

func (i *Incident) start(ctx context.Context, program string) error {
	server, err := pgembed.Start(ctx, "fsync=off")
	if err != nil {
		return err
	}
	i.closers = append(i.closers, server.Stop)
	if err := createDatabase(ctx, server, "shop"); err != nil {
		return err
	}
	i.database = server.URL("shop")
	if err := shop.Install(ctx, i.database, shop.Symfony{}); err != nil {
		return err
	}
	i.simulator, err = simulator.Start(simulator.Options{})
	if err != nil {
		return err
	}
	i.closers = append(i.closers, i.simulator.Close)
	application, err := shop.Open(shop.Options{Database: i.database, Provider: i.simulator.URL, Ships: true})
	if err != nil {
		return err
	}
	i.shop = application
	i.closers = append(i.closers, application.Close)
	if err := i.outage(ctx, application); err != nil {
		return err
	}
	if err := application.AddEmails(ctx); err != nil {
		return err
	}
	i.simulator.SetSearchLag(time.Minute)
	i.before = i.simulator.Tally()
	application.StartWorker()

	i.dir, err = os.MkdirTemp("", "reprise-demo-")
	if err != nil {
		return err
	}
	i.closers = append(i.closers, func() { _ = os.RemoveAll(i.dir) })
	if err := os.Symlink(program, i.program()); err != nil {
		return err
	}
	settings := shop.Settings{QuietPeriod: 5 * time.Minute, Emails: true}
	return os.WriteFile(i.config(), []byte(application.Config(settings)), 0o600)
}

func createDatabase(ctx context.Context, server *pgembed.Server, name string) error {
	conn, err := pgx.Connect(ctx, server.URL("postgres"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, "CREATE DATABASE "+name)
	return err
}

// outage sends each order through the shop's worker, with both clocks set back.
func (i *Incident) outage(ctx context.Context, application *shop.Shop) error {
	defer i.simulator.Rewind(0)
	defer application.Rewind(0)
	for n := range payments {
		behind := outageAge + failedAfter(payments-1) - failedAfter(n)
		i.simulator.Rewind(behind)
		application.Rewind(behind)
		order := shop.Order{
			Key: fmt.Sprint("pay-", 1001+n), Reference: fmt.Sprint("CMD-", 1001+n),
			Amount: prices[n%len(prices)], Currency: "EUR",
		}
		i.simulator.Script(order.Reference, fateOf(n).behaviour)
		if err := application.Place(ctx, order); err != nil {
			return err
		}
		if _, err := application.WorkOnce(); err != nil {
			return err
		}
		if fateOf(n).refunded {
			refund := i.simulator.Refund(i.simulator.Objects(order.Reference)[0].ID, order.Amount)
			i.refunds = append(i.refunds, order.Reference+" ("+refund+")")
		}
	}
	return nil
}

func (i *Incident) config() string  { return filepath.Join(i.dir, "reprise.yaml") }
func (i *Incident) program() string { return filepath.Join(i.dir, "reprise") }

// Close stops every part and removes its files.
func (i *Incident) Close() {
	for _, closer := range slices.Backward(i.closers) {
		closer()
	}
}
