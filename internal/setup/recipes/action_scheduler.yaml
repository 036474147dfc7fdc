title: Action Scheduler
prefixed: true
tables:
  actionscheduler_actions: [action_id, hook, status, scheduled_date_gmt, args, schedule, group_id, attempts,
                            last_attempt_gmt, claim_id, extended_args]
  actionscheduler_logs: [log_id, action_id, message, log_date_gmt]
queue:
  type: table
  table: actionscheduler_actions
  timezone: UTC
  hands_back: true
  note: A closed action shows as canceled. A recurring one is never handed back, since its series would run twice.
  options: |
    query: |
      SELECT a.action_id AS id, COALESCE(a.extended_args, a.args) AS payload, a.hook AS type, l.message AS error,
             GREATEST(a.last_attempt_gmt, COALESCE(l.log_date_gmt, a.last_attempt_gmt)) AS failed_at,
             a.args, a.extended_args, a.schedule, a.group_id, a.attempts, a.scheduled_date_gmt, a.last_attempt_gmt
      FROM {{table "actionscheduler_actions"}} a
      LEFT JOIN {{table "actionscheduler_logs"}} l
        ON l.log_id = (SELECT MAX(log_id) FROM {{table "actionscheduler_logs"}} WHERE action_id = a.action_id)
      WHERE a.status = 'failed'
    live: |
      SELECT action_id AS id, COALESCE(extended_args, args) AS payload, hook AS type, scheduled_date_gmt AS run_at
      FROM {{table "actionscheduler_actions"}} WHERE status IN ('pending', 'in-progress')
    lock: SELECT 1 FROM {{table "actionscheduler_actions"}} WHERE action_id = @id FOR UPDATE
    close: UPDATE {{table "actionscheduler_actions"}} SET status = 'canceled' WHERE action_id = @id
    requeue: |
      UPDATE {{table "actionscheduler_actions"}} SET status = 'pending', claim_id = 0
      WHERE action_id = @id AND COALESCE(schedule, '') NOT REGEXP '(Interval|Cron)Schedule'
    take_back: |
      UPDATE {{table "actionscheduler_actions"}} SET status = 'failed'
      WHERE action_id = @id AND action_id = @live_id AND status = 'pending' AND claim_id = 0
    restore: |
      INSERT INTO {{table "actionscheduler_actions"}} (action_id, hook, status,
        args, extended_args, schedule, group_id, attempts, scheduled_date_gmt, last_attempt_gmt)
      VALUES (@id, @type, 'failed',
        @args, @extended_args, @schedule, @group_id, @attempts, @scheduled_date_gmt, @last_attempt_gmt)
      ON DUPLICATE KEY UPDATE status = IF(status IN ('canceled', 'complete'), 'failed', status)
