# Square's payments, listed by date. A list is of one location, so use one provider for each.
title: Square
live:
  base_url: https://connect.squareup.com
  dashboard: https://squareup.com/dashboard/sales/transactions/{id}
test:
  base_url: https://connect.squareupsandbox.com
settings:
  account: {help: "the merchant id", example: ML1ABCDEF}
  location: {help: "the id of the location at which the application takes its payments", example: L1ABCDEF}
  api_key: {help: "an access token with PAYMENTS_READ and MERCHANT_PROFILE_READ", secret: SQUARE_API_KEY}
declare:
  lag: {help: "the longest that a payment takes to show, which Square says is several seconds", example: 1m}
http:
  auth: {bearer: "{$api_key}"}
  headers: {Square-Version: "2025-08-20"}
  check:
    url: /v2/locations/{$location}
    expect: (.location.merchant_id == $account or error("the location is not of the pinned account"))
  url: /v2/payments?location_id={$location}&begin_time={from}&end_time={to}&limit=100&cursor={page}
  id_url: /v2/payments/{id}
  # An empty list comes as {}, so a reply with any key that is not known is refused.
  expect: ((keys - ["payments", "payment", "cursor", "errors"]) + (.errors // []) == [] or error("the reply is an error"))
  items: (if has("payments") then .payments elif has("payment") then .payment else [] end)
  # A page may be short. Only the lack of a cursor ends the list.
  next: cursor
  fields:
    id: id
    reference: reference_id
    status: (if (.refunded_money.amount // 0) > 0 then "REFUNDED" else .status end)
    amount_minor: amount_money.amount
    currency: amount_money.currency
    created_at: created_at
  statuses:
    produced: COMPLETED
    pending: [APPROVED, PENDING]
    refused: [CANCELED, FAILED]
    reversed: REFUNDED
  absence: {pinned: true}
