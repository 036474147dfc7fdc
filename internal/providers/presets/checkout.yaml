# Checkout.com's payments, by reference. If your account has a host with a prefix of its own, set base_url.
title: Checkout.com
live:
  base_url: https://api.checkout.com
  dashboard: https://dashboard.checkout.com/payments/all-payments/payment/{id}
test:
  base_url: https://api.sandbox.checkout.com
settings:
  api_key: {help: "a secret key that may read the details of payments", secret: CHECKOUT_API_KEY}
declare:
  lag: {help: "the longest that a payment takes to show in the list, which Checkout.com does not publish", example: 15m}
  canary: {help: "the reference of an old payment, since no reply names the account", example: CMD-1}
http:
  auth: {bearer: "{$api_key}"}
  url: /payments?reference={reference}&limit=100&skip={page}
  id_url: /payments/{id}
  items: (if .total_count == 0 then .data // [] else .data end)
  # There is no has_more: only the total tells of another page.
  first_page: 0
  next: (($page + (.data | length)) as $read | if $read < (.total_count | numbers) then $read else null end)
  total: total_count
  fields:
    id: id
    reference: reference
    status: (if (.balances.total_refunded // 0) > 0 then "Refunded" else .status end)
    amount_minor: (if .status == "Partially Captured" then .balances.total_captured else .amount end)
    currency: currency
    created_at: requested_on
    customer: customer.id
  statuses:
    produced: [Captured, Partially Captured, Paid]
    pending: [Pending, Authorized, Active, Requested]
    refused: [Declined, Canceled, Expired]
    reversed: [Voided, Refunded, Partially Refunded]
    ignored: Card Verified
