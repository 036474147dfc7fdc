CREATE TABLE wp_actionscheduler_actions (action_id bigint unsigned NOT NULL AUTO_INCREMENT PRIMARY KEY,
  hook varchar(191) NOT NULL, status varchar(20) NOT NULL, scheduled_date_gmt datetime DEFAULT '$TRIED',
  scheduled_date_local datetime, priority tinyint unsigned NOT NULL DEFAULT 10, args varchar(191), schedule longtext,
  group_id bigint unsigned NOT NULL DEFAULT 0, attempts int NOT NULL DEFAULT 0, last_attempt_gmt datetime DEFAULT '$TRIED',
  last_attempt_local datetime, claim_id bigint unsigned NOT NULL DEFAULT 0, extended_args varchar(8000));
CREATE TABLE wp_actionscheduler_logs (log_id bigint unsigned NOT NULL AUTO_INCREMENT PRIMARY KEY,
  action_id bigint unsigned NOT NULL, message text NOT NULL, log_date_gmt datetime DEFAULT '$TRIED', log_date_local datetime);
-- Long arguments go to extended_args, and args then holds their digest.
INSERT INTO wp_actionscheduler_actions (hook, status, args, extended_args) VALUES
  ('shop_charge', 'failed', '{"token":"pay-1"}', NULL),
  ('shop_charge', 'failed', '9e107d9d372bb6826bd81d3542a419d6', '{"token":"pay-2"}'),
  ('shop_charge', 'pending', '{"token":"pay-3"}', NULL),
  ('shop_charge', 'complete', '{"token":"pay-4"}', NULL);
INSERT INTO wp_actionscheduler_logs (action_id, message) VALUES (1, 'action created'), (1, 'action failed via WP Cron: timed out')
