CREATE TABLE solid_queue_jobs (id bigint PRIMARY KEY, queue_name varchar(255) NOT NULL DEFAULT 'default',
  class_name varchar(255) NOT NULL, arguments text, priority integer NOT NULL DEFAULT 0, active_job_id varchar(255),
  scheduled_at timestamp(6), finished_at timestamp(6), concurrency_key varchar(255),
  created_at timestamp(6) NOT NULL DEFAULT '$TRIED', updated_at timestamp(6) NOT NULL DEFAULT '$TRIED');
CREATE TABLE solid_queue_failed_executions (id bigserial PRIMARY KEY,
  job_id bigint NOT NULL UNIQUE REFERENCES solid_queue_jobs ON DELETE CASCADE, error text, created_at timestamp(6) NOT NULL);
CREATE TABLE solid_queue_ready_executions (id bigserial PRIMARY KEY,
  job_id bigint NOT NULL UNIQUE REFERENCES solid_queue_jobs ON DELETE CASCADE, queue_name varchar(255) NOT NULL,
  priority integer NOT NULL DEFAULT 0, created_at timestamp(6) NOT NULL);
INSERT INTO solid_queue_jobs (id, class_name, arguments)
SELECT n, 'ChargeJob', '{"executions": 1, "arguments": ["pay-' || n || '"]}' FROM generate_series(1, 3) n;
INSERT INTO solid_queue_failed_executions (job_id, error, created_at)
SELECT n, '{"exception_class": "Net::ReadTimeout"}', '$TRIED' FROM generate_series(1, 2) n
