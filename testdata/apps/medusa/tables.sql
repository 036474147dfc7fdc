-- The columns and types that Medusa 2.21 gives these tables. TestMedusa checks them against the real ones.
CREATE TYPE order_status_enum AS ENUM ('pending', 'completed', 'draft', 'archived', 'canceled', 'requires_action');
CREATE TABLE payment (
  id text PRIMARY KEY, amount numeric, canceled_at timestamptz, captured_at timestamptz, created_at timestamptz,
  currency_code text, data jsonb, deleted_at timestamptz, metadata jsonb, payment_collection_id text,
  payment_session_id text, provider_id text, raw_amount jsonb, updated_at timestamptz
);
CREATE TABLE capture (
  id text PRIMARY KEY, amount numeric, created_at timestamptz, created_by text, deleted_at timestamptz,
  metadata jsonb, payment_id text, raw_amount jsonb, updated_at timestamptz
);
CREATE TABLE refund (
  id text PRIMARY KEY, amount numeric, created_at timestamptz, created_by text, deleted_at timestamptz,
  metadata jsonb, note text, payment_id text, raw_amount jsonb, refund_reason_id text, updated_at timestamptz
);
CREATE TABLE "order" (
  id text PRIMARY KEY, billing_address_id text, canceled_at timestamptz, created_at timestamptz, currency_code text,
  custom_display_id text, customer_id text, deleted_at timestamptz, display_id int4, email text,
  is_draft_order bool, locale text, metadata jsonb, no_notification bool, region_id text, sales_channel_id text,
  shipping_address_id text, status order_status_enum, updated_at timestamptz, version int4
);
CREATE TABLE order_payment_collection (
  id varchar PRIMARY KEY, created_at timestamptz, deleted_at timestamptz, order_id varchar,
  payment_collection_id varchar, updated_at timestamptz
);
CREATE TABLE order_transaction (
  id text PRIMARY KEY, amount numeric, claim_id text, created_at timestamptz, currency_code text,
  deleted_at timestamptz, exchange_id text, order_id text, raw_amount jsonb, reference text, reference_id text,
  return_id text, updated_at timestamptz, version int4
);
CREATE TABLE currency (
  code text PRIMARY KEY, created_at timestamptz, decimal_digits int4, deleted_at timestamptz, name text,
  raw_rounding jsonb, rounding numeric, symbol text, symbol_native text, updated_at timestamptz
);
