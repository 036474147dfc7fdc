CREATE TABLE spree_orders (id serial PRIMARY KEY, number varchar(32), total numeric(10, 2), state varchar, user_id integer,
  completed_at timestamp, payment_state varchar, email varchar, created_at timestamp(6), updated_at timestamp(6),
  currency varchar DEFAULT 'EUR');
CREATE TABLE spree_payment_methods (id serial PRIMARY KEY, type varchar, name varchar, active boolean, auto_capture boolean);
CREATE TABLE spree_payments (id serial PRIMARY KEY, amount numeric(10, 2) NOT NULL DEFAULT 49.90, order_id integer,
  source_type varchar, source_id integer, payment_method_id integer DEFAULT 1, state varchar, response_code varchar,
  avs_response varchar, created_at timestamp(6) DEFAULT '$TRIED', updated_at timestamp(6) DEFAULT '$TRIED',
  number varchar UNIQUE, cvv_response_code varchar, cvv_response_message varchar);
CREATE TABLE spree_refunds (id serial PRIMARY KEY, payment_id integer, amount numeric(10, 2) NOT NULL,
  transaction_id varchar, created_at timestamp(6) DEFAULT '$TRIED', updated_at timestamp(6) DEFAULT '$TRIED',
  refund_reason_id integer, reimbursement_id integer);
CREATE TABLE spree_log_entries (id serial PRIMARY KEY, source_type varchar, source_id integer, details text,
  created_at timestamp(6), updated_at timestamp(6));
CREATE TABLE solidus_stripe_payment_intents (id bigserial PRIMARY KEY, stripe_intent_id varchar, order_id integer NOT NULL,
  payment_method_id integer NOT NULL, created_at timestamp(6) NOT NULL, updated_at timestamp(6) NOT NULL);
INSERT INTO spree_payment_methods (type) VALUES ('SolidusStripe::PaymentMethod'), ('Spree::PaymentMethod::Check')
