version: 1
database: "${DATABASE_URL}"
timezone: UTC

providers:
  stripe:
    type: stripe
    base_url: ${STRIPE_URL}
    api_key: rk_test_demo
    account: acct_demo
    mode: test
    object: payment_intent
    reference: metadata.order
    rate: 1000

flows:
  payments:
    effect: one charge per order
    owner: payments-team
    provider: stripe
    sends_key: true
    quiet_period: 0s
    converge_within: 72h
    intentions:
      table: idempotency_keys
      columns:
        key: idempotency_key
        state: status
        reference: order_ref
        amount_minor: amount_cents
        currency: currency
        external_id: psp_id
        created_at: created_at
        updated_at: updated_at
      details: {email: billing_email}
      states:
        in_progress: in_progress
        succeeded: succeeded
        failed_retryable: failed_retryable
        failed_final: failed_final
        unknown: unknown
      writes:
        succeeded:
          - UPDATE orders SET paid = true WHERE ref = @reference
          - INSERT INTO receipts (order_ref) VALUES (@reference)
        failed_retryable: []
        failed_final: []
    on_rollback:
      - UPDATE orders SET paid = false WHERE ref = @reference
      - DELETE FROM receipts WHERE order_ref = @reference
    queues:
      - {type: symfony, messages: [App\Message\ChargeOrder], transports: {async: default}, fields: {key: idempotencyKey, reference: orderRef, amount_minor: amount, currency: currency}}
    replay: {via: queue}
  stock:
    effect: one reservation per order
    provider: none
    quiet_period: 0s
    intentions: {kit: true, retention: forever}

outbox: {url: "http://127.0.0.1:1/events", secret: "${EVENTS_SECRET}"}
webhooks:
  carrier: {scheme: hmac, header: X-Signature, secret: "${CARRIER_SECRET}", fields: {reference: order}}
