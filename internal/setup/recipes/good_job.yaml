title: GoodJob
tables:
  good_jobs: [id, queue_name, priority, serialized_params, scheduled_at, performed_at, finished_at, error, created_at,
              updated_at, active_job_id, concurrency_key, batch_id, executions_count, job_class, error_event, labels]
queue:
  type: table
  table: good_jobs
  timezone: UTC
  note: It retries a job in Ruby, under a lock, so a replay needs a command. It deletes failed jobs after 14 days.
  retry_command: '[bin/rails, runner, "GoodJob::Job.find(ARGV.first).retry_job", "{id}"]'
  options: |
    query: |
      SELECT id, serialized_params AS payload, job_class AS type, error, finished_at AS failed_at, queue_name,
             priority, scheduled_at, performed_at, created_at, updated_at, active_job_id, concurrency_key,
             batch_id, executions_count, error_event, labels
      FROM good_jobs WHERE finished_at IS NOT NULL AND error IS NOT NULL
    live: |
      SELECT id, serialized_params AS payload, job_class AS type, scheduled_at AS run_at
      FROM good_jobs WHERE finished_at IS NULL
    close: DELETE FROM good_jobs WHERE id = @id
    restore:
      - DELETE FROM good_jobs WHERE id = @id AND finished_at IS NOT NULL
      - |
        INSERT INTO good_jobs (id, serialized_params, job_class, error, finished_at, queue_name,
          priority, scheduled_at, performed_at, created_at, updated_at, active_job_id, concurrency_key,
          batch_id, executions_count, error_event, labels)
        VALUES (@id, @payload, @type, @error, @failed_at, @queue_name,
          @priority, @scheduled_at, @performed_at, @created_at, @updated_at, @active_job_id, @concurrency_key,
          @batch_id, @executions_count, @error_event, @labels)
