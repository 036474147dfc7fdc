# EasyPost's shipments, listed by date. The effect is the purchase of a label, and its amount is the rate's.
title: EasyPost
settings:
  api_key: {help: "an API key of that mode", secret: EASYPOST_API_KEY}
declare:
  lag: {help: "the longest that a label takes to show, batches included, which EasyPost does not publish", example: 15m}
  canary: {help: "the id of an old shipment, since no reply names the account", example: shp_123}
  reach_back: {help: "the longest time between the creation of a shipment and the purchase of its label", example: 1h}
http:
  base_url: https://api.easypost.com
  auth:
    basic: {user: "{$api_key}"}
  url: /v2/shipments?purchased=true&start_datetime={from}&end_datetime={to}&page_size=100&before_id={page}
  id_url: /v2/shipments/{id}
  expect: |
    (.shipments // [.] | all(.mode == {live: "production", test: "test"}[$mode])
    or error("the reply is an error, or not of the pinned mode"))
  items: shipments
  next: (if (.has_more | booleans) then .shipments[-1].id | strings else null end)
  fields:
    id: id
    reference: reference
    # A shipment's own status is only that of its tracking.
    status: |
      (if .refund_status | IN("submitted", "refunded") then "refunded"
      elif .postage_label != null then "purchased"
      else "not purchased" end)
    amount_decimal: selected_rate.rate
    currency: selected_rate.currency
    created_at: (.postage_label.created_at // .created_at)
  statuses:
    produced: purchased
    pending: not purchased
    reversed: refunded
  rate: 4 # lists are limited to 5 requests a second
