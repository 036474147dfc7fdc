title: pg-boss
prefixed: true
tables:
  job: [id, name, data, state, retry_limit, retry_count, singleton_key, start_after, started_on, completed_on,
        keep_until, output]
queue:
  type: table
  table: job
  hands_back: true
  note: It removes failed jobs, after 12 hours in version 10 and after 7 days in version 12. Raise that.
  options: |
    query: |
      SELECT id, data AS payload, name AS type, output AS error, completed_on AS failed_at,
             singleton_key, retry_limit, retry_count
      FROM {{table "job"}} WHERE state = 'failed'
    live: |
      SELECT id, data AS payload, name AS type, singleton_key, start_after AS run_at
      FROM {{table "job"}} WHERE state IN ('created', 'retry', 'active')
    close: UPDATE {{table "job"}} SET state = 'cancelled' WHERE name = @type AND id = @id
    requeue: |
      UPDATE {{table "job"}} SET state = 'retry', retry_limit = retry_limit + 1, completed_on = NULL,
        keep_until = GREATEST(keep_until, now() + interval '1 day')
      WHERE name = @type AND id = @id
    take_back: |
      UPDATE {{table "job"}} SET state = 'failed', retry_limit = @retry_limit, completed_on = @failed_at
      WHERE name = @type AND id = @id AND id = @live_id AND state = 'retry' AND retry_count = @retry_count
    restore: |
      INSERT INTO {{table "job"}} AS j
        (id, data, name, output, completed_on, singleton_key, retry_limit, retry_count, state)
      VALUES (@id, @payload, @type, @error, @failed_at, @singleton_key, @retry_limit, @retry_count, 'failed')
      ON CONFLICT (name, id) DO UPDATE SET state = 'failed', output = @error, completed_on = @failed_at
      WHERE j.state IN ('cancelled', 'completed')
