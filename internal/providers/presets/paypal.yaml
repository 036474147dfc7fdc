# PayPal's transaction search. It has no filter on the reference, so it is listed by date.
title: PayPal
live:
  base_url: https://api-m.paypal.com
  dashboard: https://www.paypal.com/activity/payment/{id}
test:
  base_url: https://api-m.sandbox.paypal.com
settings:
  account: {help: "the merchant id, from the account's settings", example: ABCDEF123}
  client_id: {help: "the client id of an app that may search transactions", secret: PAYPAL_CLIENT_ID}
  secret: {help: "that app's secret", secret: PAYPAL_SECRET}
  reference: {help: "where a payment carries its reference, invoice_id or custom_field", default: invoice_id}
http:
  auth:
    oauth2: {token_url: /v1/oauth2/token, client_id: "{$client_id}", client_secret: "{$secret}"}
  # Without balance_affecting_records_only=N, what has moved no money yet is hidden.
  url: /v1/reporting/transactions?start_date={from}&end_date={to}&balance_affecting_records_only=N&page_size=500&page={page}
  id_url: /v1/reporting/transactions?start_date={from}&end_date={to}&balance_affecting_records_only=N&transaction_id={id}
  window: 30d
  expect: (.account_number == $account or error("the reply is not of the pinned account"))
  items: (if .total_items == 0 then [] else .transaction_details | arrays | map(.transaction_info) end)
  first_page: 1
  next: (if $page < (.total_pages | numbers) then $page + 1 else null end)
  total: total_items
  fields:
    id: transaction_id
    reference: .[$reference]
    # A hold, a fee and a conversion repeat the invoice id, and each has the status S. The event code tells them apart.
    status: |
      (.transaction_status as $status | .transaction_event_code | strings
      | if startswith("T00") then $status
        elif startswith("T13") then (if $status == "P" or $status == "S" then "authorised" else "voided" end)
        elif IN("T1106", "T1107", "T1114", "T1115", "T1201") then (if $status == "D" then "other" else "refunded" end)
        elif IN("T1105", "T1108", "T1109", "T1110", "T1111", "T1116", "T1117") then "other"
        elif .[0:3] | IN("T01", "T02", "T03", "T04", "T15", "T21") then "other"
        else . end)
    follows: (if .paypal_reference_id_type == "TXN" then .paypal_reference_id else null end)
    amount_decimal: (.transaction_amount.value | ltrimstr("-"))
    currency: transaction_amount.currency_code
    created_at: transaction_initiation_date
  statuses:
    produced: S
    pending: [P, authorised]
    refused: [D, voided]
    reversed: [V, F, refunded]
    ignored: other
  absence:
    lag: 3h
    until: [last_refreshed_datetime, end_date]
    retention: 1090d # a little under the three years that are searched
    pinned: true
  key_lifetime: 6h
  rate: 0.8 # PayPal publishes no limit; about 50 requests a minute is reported
