title: WooCommerce with its Stripe gateway
provider: stripe
prefixed: true
tables:
  wc_orders: [id, status, type, currency, total_amount, billing_email, payment_method, date_created_gmt, date_updated_gmt]
  wc_orders_meta: [order_id, meta_key, meta_value]
  wc_order_operational_data: [order_id, date_paid_gmt]
  options: [option_name, option_value]
facts:
  site: SELECT option_value FROM {{table "options"}} WHERE option_name = 'siteurl'
  tables_in_use: SELECT option_value FROM {{table "options"}} WHERE option_name = 'woocommerce_custom_orders_table_enabled'
config: |
  {{- if eq (fact "tables_in_use") "no" -}}
  # WARNING: this site keeps its orders as posts, which this file does not read. Switch on High-Performance Order
  # Storage first, or reprise will miss orders.
  {{end -}}
  timezone: UTC

  providers:
    stripe:
      {{template "stripe"}}
      # Stripe holds the order's number, which is its id unless a plugin numbers the orders.
      reference: metadata.order_id
      # Other sites may share the account, with the same order numbers.
      only:
        {{set "metadata.site_url" (fact "site")}}

  flows:
    orders:
      effect: one payment per order
      provider: stripe
      sweep_every: 6h
      intentions:
        # A failed renewal stays open only while its subscription is on hold.
        query: |
          SELECT o.id AS {{quote "key"}}, o.total_amount AS amount_decimal, o.currency, o.billing_email,
                 o.date_created_gmt AS created_at, o.date_updated_gmt AS updated_at,
                 intent.meta_value AS external_id, customer.meta_value AS customer, renewal.meta_value AS {{quote "match"}},
                 CASE WHEN d.date_paid_gmt IS NOT NULL THEN 'paid'
                      WHEN o.status IN ('wc-cancelled', 'wc-refunded', 'trash') THEN 'closed'
                      WHEN s.status <> 'wc-on-hold' AND o.status = 'wc-failed' THEN 'closed'
                      WHEN s.id IS NOT NULL AND o.status = 'wc-failed' THEN 'renewal_failed'
                      WHEN o.status = 'wc-pending' AND (s.id IS NOT NULL OR intent.meta_value IS NOT NULL) THEN 'started'
                      ELSE 'not_paid' END AS state
          FROM {{table "wc_orders"}} o
          LEFT JOIN {{table "wc_order_operational_data"}} d ON d.order_id = o.id
          LEFT JOIN {{table "wc_orders_meta"}} intent ON intent.order_id = o.id AND intent.meta_key = '_stripe_intent_id'
          LEFT JOIN {{table "wc_orders_meta"}} customer ON customer.order_id = o.id AND customer.meta_key = '_stripe_customer_id'
          LEFT JOIN {{table "wc_orders_meta"}} renewal ON renewal.order_id = o.id AND renewal.meta_key = '_subscription_renewal'
          LEFT JOIN {{table "wc_orders"}} s ON s.id = renewal.meta_value
          WHERE o.type = 'shop_order' AND o.payment_method LIKE 'stripe%' AND o.total_amount > 0
        details: {email: billing_email}
        # Most unpaid orders are checkouts that the customer left. A sweep finds those that were paid after all.
        abandoned: state = 'not_paid'
        states: {in_progress: [started, not_paid], succeeded: paid, failed_retryable: renewal_failed, failed_final: closed}
      {{- if has "actionscheduler_actions" "hook"}}
      queues:
        {{queue "action_scheduler"}}
          # A renewal names its subscription, and a retry names its order.
          messages: [woocommerce_scheduled_subscription_payment, woocommerce_scheduled_subscription_payment_retry]
          fields: {match: subscription_id, key: order_id}
      {{- end}}
      # A replay charges the order that exists. Running the action again could make a second renewal order.
      {{off}}replay: {via: command, command: [wp, eval-file, reprise.php, charge, "{key}"], env: [HOME, WP_*, WORDPRESS_*]}
      {{off}}finish:
      {{off}}  via: command
      {{off}}  command: [wp, eval-file, reprise.php, record, "{key}", "{external_id}"]
      {{off}}  env: [HOME, WP_*, WORDPRESS_*]
files:
  - name: reprise.php
    purpose: >-
      finish and replay need WP-CLI, and this script beside this configuration. Keep both outside the web root, and
      give WordPress's path in a wp-cli.yml beside them.
    text: |
      <?php
      // Run by reprise, through WP-CLI. "record" is safe to run twice, and never moves money.
      $order = wc_get_order( (int) $args[1] );
      if ( ! $order ) {
          WP_CLI::error( 'There is no such order.' );
      }
      if ( $order->get_date_paid() ) {
          return;
      }

      if ( 'record' === $args[0] ) {
          $gateway = woocommerce_gateway_stripe()->get_main_stripe_gateway();
          $intent  = WC_Stripe_API::retrieve( 'payment_intents/' . $args[2] );
          if ( 'succeeded' !== ( $intent->status ?? null ) ) {
              WP_CLI::error( 'Stripe does not show this payment as succeeded.' );
          }
          $gateway->save_intent_to_order( $order, $intent );
          $gateway->process_response( $gateway->get_latest_charge_from_intent( $intent ), $order );
          return;
      }

      $subscriptions = function_exists( 'wcs_get_subscriptions_for_renewal_order' )
          ? wcs_get_subscriptions_for_renewal_order( $order )
          : array();
      if ( 'charge' !== $args[0] || ! $subscriptions || reset( $subscriptions )->is_manual() ) {
          WP_CLI::error( 'Only an automatic renewal can be charged without the customer.' );
      }
      WC_Subscriptions_Payment_Gateways::trigger_gateway_renewal_payment_hook( $order );
