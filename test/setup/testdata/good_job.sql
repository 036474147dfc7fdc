CREATE TABLE good_jobs (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), queue_name text, priority integer,
  serialized_params jsonb, scheduled_at timestamp(6), performed_at timestamp(6), finished_at timestamp(6), error text,
  created_at timestamp(6) NOT NULL DEFAULT '$TRIED', updated_at timestamp(6) NOT NULL DEFAULT '$TRIED',
  active_job_id uuid, concurrency_key text, cron_key text, retried_good_job_id uuid, cron_at timestamp(6), batch_id uuid,
  batch_callback_id uuid, is_discrete boolean, executions_count integer, job_class text, error_event smallint,
  labels text[], locked_by_id uuid, locked_at timestamp(6), lock_type smallint);
INSERT INTO good_jobs (job_class, serialized_params, finished_at, error, labels)
SELECT 'CapturePaymentJob', jsonb_build_object('executions', 1, 'arguments',
         jsonb_build_array(jsonb_build_object('_aj_globalid', 'gid://shop/Spree::Payment/' || n))),
       CASE WHEN n < 3 THEN timestamp '$TRIED' END, CASE WHEN n < 3 THEN 'Stripe::APIConnectionError: timed out' END, '{a,b}'
FROM generate_series(1, 3) n;
INSERT INTO good_jobs (job_class, serialized_params, finished_at, error) VALUES
  ('PaymentReceiptJob', '{"arguments": [{"_aj_globalid": "gid://shop/Spree::Payment/2"}]}', '$TRIED', 'Net::OpenTimeout'),
  ('CapturePaymentJob', '{"arguments": [{"_aj_globalid": "gid://shop/Spree::Payment/4"}]}', '$TRIED', NULL)
