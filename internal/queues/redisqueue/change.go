package redisqueue

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/reprise/reprise/internal/queues"
)

// checkTypes starts every script. Redis does not roll a script back, so a key of the wrong type must be
// found before the first write. It takes the types off the front of ARGV.
const checkTypes = `
for i, key in ipairs(KEYS) do
	local wanted = table.remove(ARGV, 1)
	local found = redis.call('TYPE', key).ok
	if found ~= 'none' and found ~= wanted then return -i end
end
`

// Change runs a Lua script once, and returns its result as text. The script returns 0, before any write, when the
// message is not as it was read: that is ErrChanged. It adds a message before it removes it from elsewhere.
//
// With ErrNotSent too, nothing was written. After any other error, some or all of the script may have run.
func (s *Server) Change(ctx context.Context, script string, keys []Key, args ...any) (string, error) {
	command := []any{checkTypes + script, len(keys)}
	for _, key := range keys {
		command = append(command, key.Name)
	}
	for _, key := range keys {
		command = append(command, key.Type)
	}
	conn, err := s.pool.GetContext(ctx)
	if err != nil {
		return "", notSent(s.explain(err))
	}
	defer func() { _ = conn.Close() }()
	if err := ctx.Err(); err != nil {
		return "", notSent(err)
	}
	reply, err := conn.Do("EVAL", append(command, args...)...)
	if refusedWhole(err) {
		return "", notSent(s.explain(err))
	}
	if err != nil {
		return "", s.explain(err)
	}
	number, isNumber := reply.(int64)
	switch {
	case !isNumber:
		return redis.String(reply, nil)
	case number < 0:
		key := keys[-number-1]
		return "", notSent(s.Errorf("key %q is not a %s; check the queue's names and prefix", key.Name, key.Type))
	case number == 0:
		return "", queues.ErrChanged
	}
	return "", nil
}

func notSent(cause error) error { return fmt.Errorf("%w: %w", queues.ErrNotSent, cause) }

// refusedWhole reports whether the user may not run the script at all. A refusal of one of its
// commands mentions the script, and may have come after a write.
func refusedWhole(err error) bool {
	refusal, _ := errors.AsType[redis.Error](err)
	return strings.HasPrefix(string(refusal), "NOPERM") && !strings.Contains(string(refusal), "script")
}

// Taken turns the result of a script that takes a message back into that of Writer.TakeBack.
func Taken(err error) (bool, error) {
	if errors.Is(err, queues.ErrChanged) {
		return false, nil
	}
	return err == nil, err
}

// CheckWrites returns nil when the user may run scripts on a key. The script that it tries writes nothing.
func (s *Server) CheckWrites(ctx context.Context, key Key) error {
	_, err := s.Change(ctx, "return 1", []Key{key})
	return err
}
