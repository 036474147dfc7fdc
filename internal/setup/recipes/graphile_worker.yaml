title: Graphile Worker
prefixed: true
tables:
  _private_jobs: [id, job_queue_id, task_id, payload, priority, run_at, attempts, max_attempts, last_error,
                  created_at, updated_at, key, locked_at, flags]
  _private_tasks: [id, identifier]
queue:
  type: table
  table: _private_jobs
  hands_back: true
  note: Its tables have row-level security. A role that neither owns them nor has BYPASSRLS sees no job at all.
  # No column dates a failure. The worker sets run_at to that moment plus a known delay.
  options: |
    query: |
      SELECT j.id, j.payload, t.identifier AS type, j.last_error AS error,
             GREATEST(j.updated_at, j.run_at - exp(LEAST(j.attempts, 10)) * interval '1 second') AS failed_at,
             j.key AS job_key, j.job_queue_id, j.task_id, j.priority, j.run_at, j.attempts, j.max_attempts,
             j.created_at, j.updated_at, j.flags
      FROM {{table "_private_jobs"}} j JOIN {{table "_private_tasks"}} t ON t.id = j.task_id
      WHERE j.attempts >= j.max_attempts AND j.locked_at IS NULL
    live: |
      SELECT j.id, j.payload, t.identifier AS type, j.key AS job_key, j.run_at
      FROM {{table "_private_jobs"}} j JOIN {{table "_private_tasks"}} t ON t.id = j.task_id
      WHERE j.attempts < j.max_attempts OR j.locked_at IS NOT NULL
    lock: SELECT 1 FROM {{table "_private_jobs"}} WHERE id = @id FOR UPDATE
    close: DELETE FROM {{table "_private_jobs"}} WHERE id = @id
    requeue: UPDATE {{table "_private_jobs"}} SET max_attempts = attempts + 1, run_at = now() WHERE id = @id
    take_back: |
      UPDATE {{table "_private_jobs"}} SET max_attempts = @max_attempts, run_at = @run_at
      WHERE id = @id AND id = @live_id AND attempts = @attempts AND locked_at IS NULL
    restore: |
      INSERT INTO {{table "_private_jobs"}} (id, payload, last_error, key, job_queue_id, task_id,
        priority, run_at, attempts, max_attempts, created_at, updated_at, flags) OVERRIDING SYSTEM VALUE
      VALUES (@id, @payload, @error, @job_key, @job_queue_id, @task_id,
        @priority, @run_at, @attempts, @max_attempts, @created_at, @updated_at, @flags)
