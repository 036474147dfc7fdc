# GoCardless's payments, listed by date.
title: GoCardless
live:
  base_url: https://api.gocardless.com
  dashboard: https://manage.gocardless.com/payments/{id}
test:
  base_url: https://api-sandbox.gocardless.com
settings:
  account: {help: "the creditor's id", example: CR000ABC}
  api_key: {help: "an access token, read-only if you can", secret: GOCARDLESS_API_KEY}
  reference: {help: "where a payment carries its reference, such as metadata.order", example: metadata.order}
declare:
  lag: {help: "the longest that a payment takes to show in the list, which GoCardless does not publish", example: 15m}
http:
  auth: {bearer: "{$api_key}"}
  headers: {GoCardless-Version: "2015-07-06"}
  check:
    url: /creditors/{$account}
    expect: (.creditors.id == $account or error("the token is not of the pinned creditor"))
  url: /payments?creditor={$account}&created_at%5Bgte%5D={from}&created_at%5Blte%5D={to}&limit=500&after={page}
  id_url: /payments/{id}
  expect: ([.payments] | flatten | all(.links.creditor == $account) or error("the reply is an error, or not of the pinned creditor"))
  items: payments
  next: (.meta.cursors | objects | select(has("after")) | .after)
  fields:
    id: id
    reference: (getpath($reference | split(".")))
    status: (if (.amount_refunded // 0) > 0 then "refunded" else .status end)
    # A payment that has failed can be tried again, under the same id.
    final: .status != "failed"
    amount_minor: amount
    currency: currency
    created_at: created_at
  statuses:
    produced: [confirmed, paid_out]
    pending: [pending_customer_approval, pending_submission, submitted]
    refused: [cancelled, customer_approval_denied, failed]
    reversed: [charged_back, refunded]
  absence: {pinned: true}
