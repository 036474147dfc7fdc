# Braintree's GraphQL API, searched by order id.
title: Braintree
live:
  base_url: https://payments.braintree-api.com
  dashboard: https://www.braintreegateway.com/merchants/{$account}/transactions/{id}
test:
  base_url: https://payments.sandbox.braintree-api.com
settings:
  account: {help: "the merchant id", example: abc123def456}
  public_key: {help: "the public key of a user who may only search", secret: BRAINTREE_PUBLIC_KEY}
  private_key: {help: "that user's private key", secret: BRAINTREE_PRIVATE_KEY}
declare:
  lag: {help: "the longest that a transaction takes to show in a search, which Braintree does not publish", example: 15m}
http:
  auth:
    basic: {user: "{$public_key}", password: "{$private_key}"}
  headers: {Braintree-Version: "2019-01-01"}
  url: /graphql
  body:
    query: &query |
      query Transactions($input: TransactionSearchInput!, $after: String) {
        viewer { merchant { id } }
        search {
          transactions(input: $input, first: 50, after: $after) {
            pageInfo { hasNextPage endCursor }
            edges { node { legacyId orderId status createdAt amount { value currencyCode } refunds { id } disputes { id } } }
          }
        }
      }
    variables: {input: {orderId: {is: "{reference}"}}, after: "{page}"}
  id_url: /graphql
  id_body:
    query: *query
    variables: {input: {id: {is: "{id}"}}}
  expect:
    - ((.errors | length) == 0 or error("the reply is an error"))
    - (.data.viewer.merchant.id == $account or error("the reply is not of the pinned account"))
  # A null in place of the edges is a failure, and not "no match".
  items: (.data.search.transactions.edges | arrays | map(.node))
  next: (.data.search.transactions.pageInfo | if (.hasNextPage | booleans) then .endCursor | strings | select(. != "") else null end)
  fields:
    id: legacyId
    reference: orderId
    status: (if (.refunds | length) > 0 then "REFUNDED" elif (.disputes | length) > 0 then "DISPUTED" else .status end)
    amount_decimal: amount.value
    currency: amount.currencyCode
    created_at: createdAt
  statuses:
    produced: [SUBMITTED_FOR_SETTLEMENT, SETTLING, SETTLED, SETTLEMENT_CONFIRMED]
    pending: [AUTHORIZING, AUTHORIZED, SETTLEMENT_PENDING]
    refused: [FAILED, GATEWAY_REJECTED, PROCESSOR_DECLINED, AUTHORIZATION_EXPIRED]
    reversed: [VOIDED, SETTLEMENT_DECLINED, REFUNDED, DISPUTED]
  absence: {pinned: true}
