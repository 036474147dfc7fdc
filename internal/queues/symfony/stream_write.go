package symfony

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/redisqueue"
)

// streamFunctions starts every script. They are about one stored message, which is delayed when it has no id.
// An entry's content never changes, so its id and its count of deliveries say whether it is as it was read.
const streamFunctions = `
	local stream, delayed = KEYS[1], KEYS[2]
	local group, id, deliveries, content, due = unpack(ARGV)

	local function isAfter(first, second)
		local a, b = string.match(first, '(%d+)-(%d+)')
		local c, d = string.match(second, '(%d+)-(%d+)')
		return tonumber(a) > tonumber(c) or (a == c and tonumber(b) > tonumber(d))
	end

	-- How often workers have been given the message, or nil when it is gone or handled.
	local function delivered()
		if id == '' then return redis.call('ZSCORE', delayed, content) and 0 or nil end
		if #redis.call('XRANGE', stream, id, id) == 0 then return nil end
		for _, found in ipairs(redis.call('XINFO', 'GROUPS', stream)) do
			local about = {}
			for i = 1, #found, 2 do about[found[i]] = found[i + 1] end
			if about['name'] == group then
				if isAfter(id, about['last-delivered-id']) then return 0 end
				local pending = redis.call('XPENDING', stream, group, id, id, 1)[1]
				return pending and pending[4] or nil
			end
		end
		return nil
	end

	local function unchanged() return delivered() == (tonumber(deliveries) or 0) end

	local function remove()
		if id == '' then return redis.call('ZREM', delayed, content) end
		redis.call('XACK', stream, group, id)
		return redis.call('XDEL', stream, id)
	end
`

const (
	removeScript = streamFunctions + `
		if not unchanged() then return 0 end
		return remove()`
	// moveScript adds ARGV[6] to the stream KEYS[3].
	moveScript = streamFunctions + `
		if not unchanged() then return 0 end
		redis.call('XADD', KEYS[3], '*', 'message', ARGV[6])
		return remove()`
	// restoreScript returns the entry's new id: a stream takes no id that is older than its last.
	restoreScript = streamFunctions + `
		if delivered() then return 0 end
		if id == '' then return redis.call('ZADD', delayed, due, content) end
		return redis.call('XADD', stream, '*', 'message', content)`
	addScript = `return redis.call('XADD', KEYS[1], '*', 'message', ARGV[1])`
)

func (s *stream) keys() []redisqueue.Key { return []redisqueue.Key{s.key(), s.delayedKey()} }

// arguments are those that streamFunctions reads.
func (s *stream) arguments(stored queues.Original) []any {
	return []any{s.group, stored.Get("id"), stored.Get("deliveries"), stored.Get("message"), stored.Get("due")}
}

// Check returns ErrChanged unless the message is as it was read. It writes nothing.
func (s *stream) Check(ctx context.Context, stored queues.Original) error {
	same := false
	err := s.Load(ctx, []string{string(stored.Get(redisqueue.RowCell))}, func(m redisqueue.Message) error {
		same = m.Original.Equal(stored)
		return nil
	})
	if err == nil && !same {
		return queues.ErrChanged
	}
	return err
}

// Remove implements failureStore.
func (s *stream) Remove(ctx context.Context, stored queues.Original) error {
	_, err := s.server.Change(ctx, removeScript, s.keys(), s.arguments(stored)...)
	return err
}

func (s *stream) add(ctx context.Context, content []byte) error {
	_, err := s.server.Change(ctx, addScript, []redisqueue.Key{s.key()}, content)
	return err
}

// moveToStream removes a failed message and adds its hand-back to a live stream: in one script, if one can reach both.
func moveToStream(ctx context.Context, from failureStore, live *stream, failed queues.Original, content []byte) error {
	if s, inRedis := from.(*stream); inRedis && s.server.Same(live.server) {
		_, err := s.server.Change(ctx, moveScript, append(s.keys(), live.key()), append(s.arguments(failed), content)...)
		return err
	}
	// Removing first is what keeps two hand-backs apart. Until the second write, the message is only in the archive.
	err := from.Remove(ctx, failed)
	switch {
	case errors.Is(err, queues.ErrChanged), errors.Is(err, queues.ErrNotSent):
		return err
	case err != nil:
		return errors.Join(queues.ErrNotSent, err)
	}
	return live.add(ctx, content)
}

// Restore returns the message as it then stands.
func (s *stream) Restore(ctx context.Context, failed queues.Original) (queues.Original, error) {
	id, err := s.server.Change(ctx, restoreScript, s.keys(), s.arguments(failed)...)
	if err != nil || id == "" {
		return failed, err
	}
	return s.entryMessage(id, failed.Get("message"), delivery{}).Original, nil
}
