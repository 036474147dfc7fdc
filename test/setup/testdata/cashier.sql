CREATE TABLE users (id $SERIAL PRIMARY KEY, email varchar(255), stripe_id varchar(255), pm_type varchar(255),
  pm_last_four varchar(4), trial_ends_at $DATETIME, created_at $DATETIME, updated_at $DATETIME);
CREATE TABLE subscriptions (id $SERIAL PRIMARY KEY, user_id bigint, type varchar(255), stripe_id varchar(255) UNIQUE,
  stripe_status varchar(255), stripe_price varchar(255), quantity int, trial_ends_at $DATETIME, ends_at $DATETIME,
  created_at $DATETIME, updated_at $DATETIME);
CREATE TABLE subscription_items (id $SERIAL PRIMARY KEY, subscription_id bigint, stripe_id varchar(255) UNIQUE,
  stripe_product varchar(255), stripe_price varchar(255), quantity int, created_at $DATETIME, updated_at $DATETIME);
CREATE TABLE failed_jobs (id $SERIAL PRIMARY KEY, uuid varchar(255) UNIQUE, connection text, queue text, payload text,
  exception text, failed_at $DATETIME DEFAULT '$TRIED')
