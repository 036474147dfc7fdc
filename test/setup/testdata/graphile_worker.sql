CREATE SCHEMA graphile_worker;
CREATE TABLE graphile_worker._private_tasks (id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY, identifier text NOT NULL);
CREATE TABLE graphile_worker._private_jobs (id bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY, job_queue_id integer,
  task_id integer NOT NULL DEFAULT 1, payload json NOT NULL, priority smallint NOT NULL DEFAULT 0,
  run_at timestamptz NOT NULL, attempts smallint NOT NULL DEFAULT 0, max_attempts smallint NOT NULL DEFAULT 25,
  last_error text, created_at timestamptz NOT NULL DEFAULT '$TRIED+00', updated_at timestamptz NOT NULL DEFAULT '$TRIED+00',
  key text UNIQUE, locked_at timestamptz, locked_by text, revision integer NOT NULL DEFAULT 0, flags jsonb,
  is_available boolean GENERATED ALWAYS AS (locked_at IS NULL AND attempts < max_attempts) STORED NOT NULL);
INSERT INTO graphile_worker._private_tasks (identifier) VALUES ('charge');
-- The third job is at its last attempt, with a worker. A failure puts run_at some six hours ahead.
INSERT INTO graphile_worker._private_jobs (payload, attempts, last_error, run_at, locked_at)
SELECT json_build_object('token', 'pay-' || n), 25, 'timed out', timestamptz '$TRIED+00' + exp(10) * interval '1 second',
       CASE WHEN n = 3 THEN now() END
FROM generate_series(1, 3) n
