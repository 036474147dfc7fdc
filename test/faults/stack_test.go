package faults

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/pgembed"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// A stack is one choice of adapters.
type stack struct {
	queue, via, provider string
	mariaDB              bool // for the application; the journal stays in PostgreSQL
	pooled               bool // the application is behind PgBouncer in transaction mode
	effect               shop.Effect
	// finish is the "via" of the flow's finish, or "" if its writes are all there is to do.
	finish string
}

var queues = map[string]shop.Queue{"symfony": shop.Symfony{}, "laravel": shoptest.Laravel, "river": shoptest.River, "table": shoptest.Table}

var (
	viaQueue = stack{queue: "symfony", via: "queue", provider: "stripe"}
	viaHTTP  = stack{queue: "symfony", via: "http", provider: "stripe"}
	// bothWays goes through every scenario.
	bothWays = []stack{viaQueue, viaHTTP}
	// otherStacks go through the scenarios in which the adapters differ, and the random mixes.
	otherStacks = []stack{
		{queue: "laravel", via: "queue", provider: "mollie"},
		{queue: "river", via: "queue", provider: "stripe"},
		{queue: "table", via: "queue", provider: "http"},
		{queue: "symfony", via: "queue", provider: "stripe", mariaDB: true},
		{queue: "laravel", via: "queue", provider: "stripe", mariaDB: true},
		{queue: "table", via: "http", provider: "http", mariaDB: true},
		{queue: "laravel", via: "command", provider: "stripe"},
	}
	allStacks = append(append([]stack{}, bothWays...), otherStacks...)
)

func (s stack) isQuick() bool {
	return slices.Contains([]stack{viaQueue, protectedByKey, finishByCall, finishByReplay, captures, refunds}, s)
}

func (s stack) String() string {
	words := []string{s.queue, s.provider, "via", s.via}
	if s.mariaDB {
		words = append(words, "mariadb")
	}
	if s.effect != shop.Charge {
		words = append(words, string(s.effect))
	}
	if s.finish != "" {
		words = append(words, "finish", s.finish)
	}
	if s.pooled {
		words = append(words, "pgbouncer")
	}
	return strings.Join(words, "-")
}

// retryCommand does what "artisan queue:retry {uuid}" does, without the time that PHP takes to start.
func (tr *trial) retryCommand() string {
	bin, err := pgembed.Binaries(tr.T.Context())
	tr.Check(err)
	return fmt.Sprintf("[%q, --no-psqlrc, %q, --command, %q]", filepath.Join(bin, "psql"), tr.journal,
		"WITH job AS (DELETE FROM failed_jobs WHERE uuid = '{uuid}' RETURNING queue, payload) "+
			"INSERT INTO jobs (queue, payload, attempts, available_at, created_at) SELECT queue, payload, 0, 0, 0 FROM job")
}
