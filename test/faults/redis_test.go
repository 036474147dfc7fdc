//go:build stacks

package faults

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"
	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/redistest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// redisQueue is Laravel with its live jobs in Redis. Its failed ones are those of the embedded Queue.
type redisQueue struct {
	shop.Queue
	server *redistest.Server
	link   *redistest.Proxy
}

func startRedis(t *testing.T) broker {
	server := redistest.Start(t)
	return &redisQueue{Queue: shoptest.Laravel, server: server, link: server.Proxy()}
}

// YAML gives the redis driver to the connection that the failed rows name.
func (q *redisQueue) YAML() string {
	options := fmt.Sprintf("{type: laravel, connections: [other], redis: {url: %q, connections: [database]},", q.link.URL)
	return strings.Replace(q.Queue.YAML(), "{type: laravel,", options, 1)
}

func (q *redisQueue) Push(context.Context, sqldb.Tx, shop.Order, time.Time) error {
	return errors.New("the scenarios on Redis seed their failures")
}

func (q *redisQueue) jobs(script string) ([]shop.Message, error) {
	payloads, err := redis.Strings(q.server.Do("EVAL", script, 2, "queues:default", "queues:default:reserved"), nil)
	var messages []shop.Message
	for _, payload := range payloads {
		order := shop.OrderInPHP(gjson.Get(payload, "data.command").String())
		messages = append(messages, shop.Message{Order: order, ID: payload, Body: payload})
	}
	return messages, err
}

func (q *redisQueue) Take(context.Context, sqldb.Tx, time.Time) (*shop.Message, error) {
	taken, err := q.jobs(`local job = redis.call('LPOP', KEYS[1])
		if not job then return {} end
		redis.call('ZADD', KEYS[2], 0, job)
		return {job}`)
	if len(taken) == 0 {
		return nil, err
	}
	return &taken[0], err
}

func (q *redisQueue) Ack(_ context.Context, _ sqldb.Tx, m shop.Message) error {
	q.server.Do("ZREM", "queues:default:reserved", m.Body)
	return nil
}

func (q *redisQueue) List(ctx context.Context, from sqldb.Querier) ([]shop.Message, error) {
	live, liveErr := q.jobs(`local jobs = redis.call('LRANGE', KEYS[1], 0, -1)
		for _, job in ipairs(redis.call('ZRANGE', KEYS[2], 0, -1)) do table.insert(jobs, job) end
		return jobs`)
	failed, err := q.Queue.List(ctx, from)
	return append(live, failed...), errors.Join(liveErr, err)
}

func (q *redisQueue) breakLink(d dice) {
	pick(d, q.link.LoseRepliesToScripts, q.link.LoseRepliesToScripts, q.link.DropScripts)(true)
}

func (q *redisQueue) mendLink() {
	q.link.LoseRepliesToScripts(false)
	q.link.DropScripts(false)
}

func (q *redisQueue) brokenWrites() int { return q.link.Faults() }

func (q *redisQueue) redeliver() {
	q.server.Lua(`for _, job in ipairs(redis.call('ZRANGE', 'queues:default:reserved', 0, -1)) do
			redis.call('RPUSH', 'queues:default', job)
		end
		redis.call('DEL', 'queues:default:reserved')`)
}
