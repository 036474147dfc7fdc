# Mercado Pago's payment search, by external reference.
title: Mercado Pago
settings:
  account: {help: "the collector's id, which is your user id", example: "123456789"}
  api_key: {help: "an access token", secret: MERCADOPAGO_API_KEY}
declare:
  lag: {help: "the longest that a payment takes to show in a search, which Mercado Pago does not publish", example: 15m}
  canary: {help: "the reference of a payment of the last eleven months, since an empty reply names no account", example: CMD-1}
http:
  base_url: https://api.mercadopago.com
  auth: {bearer: "{$api_key}"}
  url: /v1/payments/search?external_reference={reference}&sort=date_created&criteria=asc&limit=30&offset={page}
  id_url: /v1/payments/{id}
  expect: |
    (.results // [.] | all((.collector_id | tostring) == $account and .live_mode == ($mode == "live"))
    or error("the reply is an error, or not of the pinned account and mode"))
  items: results
  first_page: 0
  next: (($page + (.results | length)) as $read | if $read < (.paging.total | numbers) then $read else null end)
  total: paging.total
  fields:
    id: id
    reference: external_reference
    status: (if (.transaction_amount_refunded // 0) > 0 then "refunded" else .status end)
    amount_decimal: transaction_amount
    currency: currency_id
    created_at: date_created
  statuses:
    produced: approved
    pending: [pending, authorized, in_process]
    refused: [rejected, cancelled]
    reversed: [refunded, charged_back, in_mediation]
  absence:
    retention: 360d # a little under the twelve months that are searched
