package redisqueue

import (
	"context"
	"errors"
	"fmt"

	"github.com/gomodule/redigo/redis"

	"github.com/reprise/reprise/internal/queues"
)

const (
	// MaxLive bounds the live jobs that one snapshot reads. Redis serves nobody else while it is taken.
	MaxLive = 50_000
	// PageSize is how many entries one call reads of a structure that can be read in pages.
	PageSize = 200
)

// The types of key, in Redis's words.
const (
	List      = "list"
	Set       = "set"
	SortedSet = "zset"
	Hash      = "hash"
	Stream    = "stream"
)

// Key is a key with the type that it must have, if it exists.
type Key struct{ Name, Type string }

// Command is a command's name, then its arguments.
type Command []any

// Do runs one command that only reads.
func (s *Server) Do(ctx context.Context, command ...any) (any, error) {
	replies, err := s.Pipeline(ctx, []Command{command})
	if err != nil {
		return nil, err
	}
	return replies[0], nil
}

// Pipeline runs commands that only read, in one round trip. Other clients' commands may run between them.
func (s *Server) Pipeline(ctx context.Context, commands []Command) ([]any, error) {
	if len(commands) == 0 {
		return nil, nil
	}
	conn, err := s.pool.GetContext(ctx)
	if err != nil {
		return nil, s.explain(err)
	}
	defer func() { _ = conn.Close() }()
	for _, command := range commands {
		if err := conn.Send(command[0].(string), command[1:]...); err != nil {
			return nil, s.explain(err)
		}
	}
	// An empty command collects the replies to what was sent.
	replies, err := redis.Values(redis.DoContext(conn, ctx, ""))
	if err != nil {
		return nil, s.explain(err)
	}
	return replies, s.firstRefusal(replies)
}

// Together is Pipeline with no other client's command in between.
func (s *Server) Together(ctx context.Context, commands []Command) ([]any, error) {
	results, err := s.TogetherDespiteTypes(ctx, commands)
	if err != nil {
		return nil, err
	}
	return results, s.firstRefusal(results)
}

// TogetherDespiteTypes is Together for keys that each hold one job. A key of the wrong type
// gives a redis.Error as its result, and hides no other.
func (s *Server) TogetherDespiteTypes(ctx context.Context, commands []Command) ([]any, error) {
	transaction := append([]Command{{"MULTI"}}, commands...)
	replies, err := s.Pipeline(ctx, append(transaction, Command{"EXEC"}))
	if err != nil {
		return nil, err
	}
	results, err := redis.Values(replies[len(replies)-1], nil)
	return results, s.explain(err)
}

func (s *Server) firstRefusal(replies []any) error {
	for _, reply := range replies {
		if refusal, refused := reply.(redis.Error); refused {
			return s.explain(refusal)
		}
	}
	return nil
}

// Snapshot reads all the values of lists, sorted sets and hashes at one moment. Reading them in
// pages would skip the jobs that shift while workers take others.
func (s *Server) Snapshot(ctx context.Context, keys []Key) ([][][]byte, error) {
	var counts, reads []Command
	for _, key := range keys {
		switch key.Type {
		case List:
			counts = append(counts, Command{"LLEN", key.Name})
			reads = append(reads, Command{"LRANGE", key.Name, 0, -1})
		case SortedSet:
			counts = append(counts, Command{"ZCARD", key.Name})
			reads = append(reads, Command{"ZRANGE", key.Name, 0, -1})
		default:
			counts = append(counts, Command{"HLEN", key.Name})
			reads = append(reads, Command{"HVALS", key.Name})
		}
	}
	if err := s.checkLength(ctx, counts); err != nil {
		return nil, err
	}
	replies, err := s.Together(ctx, reads)
	if err != nil {
		return nil, err
	}
	values := make([][][]byte, len(keys))
	for i, reply := range replies {
		values[i], err = redis.ByteSlices(reply, nil)
		if err != nil {
			return nil, s.explain(err)
		}
	}
	return values, nil
}

func (s *Server) checkLength(ctx context.Context, counts []Command) error {
	replies, err := s.Pipeline(ctx, counts)
	if err != nil {
		return err
	}
	total := 0
	for _, reply := range replies {
		count, _ := redis.Int(reply, nil)
		total += count
	}
	if total > MaxLive {
		return fmt.Errorf("%w: the live queue in %s is too long to see: it holds %d jobs, and the limit is %d; "+
			"let the workers shorten it, then try again", queues.ErrBrokerUnreadable, s, total, MaxLive)
	}
	return nil
}

// EachMember reads a sorted set in pages. A member that is there all along is visited, perhaps twice.
func (s *Server) EachMember(ctx context.Context, key string, visit func(member []byte, score float64) error) error {
	return s.eachPage(ctx, Command{"ZSCAN", key}, Command{"COUNT", PageSize}, func(page []any) error {
		for i := 0; i+1 < len(page); i += 2 {
			member, memberErr := redis.Bytes(page[i], nil)
			score, scoreErr := redis.Float64(page[i+1], nil)
			if err := errors.Join(memberErr, scoreErr); err != nil {
				return s.explain(err)
			}
			if err := visit(member, score); err != nil {
				return err
			}
		}
		return nil
	})
}

// KeysMatching lists the keys that match a pattern of SCAN.
func (s *Server) KeysMatching(ctx context.Context, pattern string) ([]string, error) {
	const keysPerCall = 5000 // some milliseconds
	var keys []string
	err := s.eachPage(ctx, Command{"SCAN"}, Command{"MATCH", pattern, "COUNT", keysPerCall}, func(page []any) error {
		found, err := redis.Strings(page, nil)
		keys = append(keys, found...)
		return s.explain(err)
	})
	return keys, err
}

// eachPage follows the cursor of a SCAN or a ZSCAN, which goes between the two parts of the command.
func (s *Server) eachPage(ctx context.Context, before, after Command, visit func(page []any) error) error {
	cursor := "0"
	for {
		command := append(append(Command{}, before...), cursor)
		reply, err := redis.Values(s.Do(ctx, append(command, after...)...))
		if err != nil {
			return err
		}
		var page []any
		if _, err := redis.Scan(reply, &cursor, &page); err != nil {
			return s.explain(err)
		}
		if err := visit(page); err != nil {
			return err
		}
		if cursor == "0" {
			return nil
		}
	}
}

// OtherDatabases gives the server's other numbered databases, to look for a queue that is not where the URL says.
// A server may have fewer than these.
func (s *Server) OtherDatabases() []*Server {
	const defaultCount = 16
	var others []*Server
	for number := range defaultCount {
		if number == s.address.Database {
			continue
		}
		other := &Server{address: s.address, tls: s.tls, at: s.at}
		other.address.Database = number
		other.pool = &redis.Pool{DialContext: other.dial} // keeps no connection
		others = append(others, other)
	}
	return others
}
