version: 1
database: ${DATABASE_URL}
timezone: Europe/Paris
providers:
  stripe: {type: stripe, api_key: rk_test_1, account: acct_123, mode: test, object: payment_intent, reference: metadata.order}
flows:
  payments:
    effect: one charge per order
    owner: &team payments-team
    provider: stripe
    sends_key: true
    quiet_period: 0s
    intentions:
      table: idempotency_keys
      columns: {key: idempotency_key, state: status, created_at: created_at}
      states:
        in_progress: en_cours
        succeeded: réussi
        failed_final: échec_final
        unknown: [résultat_inconnu, 007]
      writes:
        succeeded: ["UPDATE orders SET paid = true WHERE ref = @reference"]
        failed_final: []
    queues:
      - type: symfony
        messages: [App\Message\ChargeOrder]
        transports: {async: default}
        fields: {key: idempotencyKey, amount_minor: amount}
    errors: {final: ["ValidationFailed"], indeterminate: ["api_error"]}
    replay: {via: queue, max_limit: 500}
  top_ups:
    owner: *team
    provider: stripe
    intentions:
      query: |
        SELECT request_key AS key, created_at, 'unknown' AS state
        FROM top_ups
