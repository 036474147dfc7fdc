version: 1
database: ${DATABASE_URL}

providers:
  stripe:
    type: stripe
    base_url: ${STRIPE_URL}
    api_key: ${STRIPE_API_KEY}
    account: ${STRIPE_ACCOUNT}
    mode: test
    object: payment_intent
    reference: metadata.order

flows:
  payments:
    effect: one charge per order
    owner: payments-team
    provider: stripe
    sends_key: true
    quiet_period: 5m
    intentions:
      kit: true
      writes:
        succeeded: ["SELECT order_paid(@reference, @correlation_id)"]
    replay: {via: http, url: "${SHOP_URL}/payments"}

outbox:
  url: ${SHOP_URL}/events
  secret: ${EVENTS_SECRET}

webhooks:
  # Prompts a look-up of the payment that it names.
  stripe:
    scheme: stripe
    secret: ${STRIPE_WEBHOOK_SECRET}
  # Sends {"id": "…", "order": "CMD-1", "status": "shipped", "step": 2}, in any order.
  carrier:
    scheme: hmac
    header: X-Signature
    secret: ${CARRIER_SECRET}
    fields: {reference: order, status: status}
    deliver:
      url: ${SHOP_URL}/events
      secret: ${EVENTS_SECRET}
