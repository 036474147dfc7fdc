title: Solid Queue
tables:
  solid_queue_jobs: [id, arguments, class_name, queue_name, priority, active_job_id, scheduled_at, finished_at]
  solid_queue_failed_executions: [job_id, error, created_at]
  solid_queue_ready_executions: [job_id, queue_name, priority, created_at]
queue:
  type: table
  table: solid_queue_failed_executions
  timezone: UTC
  hands_back: true
  note: A hand-back skips concurrency controls, and does not reset Active Job's retry counters.
  options: |
    query: |
      SELECT j.id, j.arguments AS payload, j.class_name AS type, f.error, f.created_at AS failed_at,
             j.queue_name, j.priority, j.active_job_id, j.created_at, j.updated_at
      FROM solid_queue_failed_executions f JOIN solid_queue_jobs j ON j.id = f.job_id
    live: |
      SELECT id, arguments AS payload, class_name AS type, scheduled_at AS run_at FROM solid_queue_jobs j
      WHERE finished_at IS NULL AND NOT EXISTS (SELECT 1 FROM solid_queue_failed_executions WHERE job_id = j.id)
    close: DELETE FROM solid_queue_jobs WHERE id = @id
    requeue:
      - DELETE FROM solid_queue_failed_executions WHERE job_id = @id
      - |
        INSERT INTO solid_queue_ready_executions (job_id, queue_name, priority, created_at)
        VALUES (@id, @queue_name, @priority, @failed_at)
    take_back:
      - DELETE FROM solid_queue_ready_executions WHERE job_id = @live_id
      - INSERT INTO solid_queue_failed_executions (job_id, error, created_at) VALUES (@id, @error, @failed_at)
    restore:
      - DELETE FROM solid_queue_jobs WHERE id = @id AND finished_at IS NOT NULL
      - |
        INSERT INTO solid_queue_jobs (id, arguments, class_name, queue_name, priority, active_job_id, created_at, updated_at)
        VALUES (@id, @payload, @type, @queue_name, @priority, @active_job_id, @created_at, @updated_at)
      - INSERT INTO solid_queue_failed_executions (job_id, error, created_at) VALUES (@id, @error, @failed_at)
