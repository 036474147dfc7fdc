CREATE SCHEMA pgboss;
CREATE TYPE pgboss.job_state AS ENUM ('created', 'retry', 'active', 'completed', 'cancelled', 'failed');
CREATE TABLE pgboss.job (id uuid NOT NULL DEFAULT gen_random_uuid(), name text NOT NULL,
  priority integer NOT NULL DEFAULT 0, data jsonb, state pgboss.job_state NOT NULL DEFAULT 'created',
  retry_limit integer NOT NULL DEFAULT 2, retry_count integer NOT NULL DEFAULT 0, retry_delay integer NOT NULL DEFAULT 0,
  retry_backoff boolean NOT NULL DEFAULT false, retry_delay_max integer, expire_seconds integer NOT NULL DEFAULT 900,
  deletion_seconds integer NOT NULL DEFAULT 604800, singleton_key text, singleton_on timestamp,
  start_after timestamptz NOT NULL DEFAULT now(), created_on timestamptz NOT NULL DEFAULT now(), started_on timestamptz,
  completed_on timestamptz, keep_until timestamptz NOT NULL DEFAULT now() + interval '14 days', output jsonb,
  dead_letter text, policy text, PRIMARY KEY (name, id)) PARTITION BY LIST (name);
CREATE TABLE pgboss.job_common PARTITION OF pgboss.job DEFAULT;
INSERT INTO pgboss.job (name, data, state, retry_count, completed_on, output) VALUES
  ('charge', '{"token": "pay-1"}', 'failed', 2, '$TRIED+00', '{"message": "timed out"}'),
  ('charge', '{"token": "pay-2"}', 'failed', 2, '$TRIED+00', '{"message": "timed out"}'),
  ('charge', '{"token": "pay-3"}', 'retry', 1, NULL, NULL),
  ('charge', '{"token": "pay-4"}', 'completed', 0, '$TRIED+00', NULL)
