title: Solidus with solidus_stripe
provider: stripe
tables:
  spree_payments: [id, amount, order_id, payment_method_id, state, response_code, created_at, updated_at]
  spree_orders: [id, number, email, currency, completed_at]
  spree_payment_methods: [id, type]
  spree_refunds: [id, payment_id, amount, transaction_id, created_at, updated_at]
  spree_log_entries: [source_type, source_id, details]
  solidus_stripe_payment_intents: [stripe_intent_id, order_id]
config: |
  {{- define "payment" -}}
  SELECT p.id AS {{quote "key"}}, o.number AS reference, p.response_code AS external_id,
                 p.amount AS amount_decimal, o.currency, o.email, p.created_at, p.updated_at,
  {{- end -}}
  {{- define "joins" -}}
  JOIN spree_orders o ON o.id = p.order_id
          JOIN spree_payment_methods m ON m.id = p.payment_method_id AND m.type = 'SolidusStripe::PaymentMethod'
  {{- end -}}
  {{- define "env"}}env: [HOME, RAILS_*, BUNDLE_*, GEM_*, DATABASE_URL, SECRET_KEY_BASE, SOLIDUS_*]{{end -}}
  # Rails stores its dates in UTC, unless active_record.default_timezone says otherwise.
  timezone: UTC

  providers:
    confirmations: &stripe
      {{template "stripe"}}
      action: confirm
      reference: metadata.solidus_order_number
    captures:
      <<: *stripe
      action: capture
    refunds:
      {{template "stripe"}}
      object: refund

  flows:
    # The customer's payment at checkout. It has no replay, because the customer has left.
    payments:
      effect: one confirmation per payment
      provider: confirmations
      # A second payment of an order needs a person, since a customer who saw an error may have paid again.
      per_reference: one
      sweep_every: 6h
      intentions:
        # solidus_stripe marks a payment as failed when Stripe's reply is lost. Only its log tells that from a decline.
        query: |
          {{template "payment"}}
                 CASE WHEN p.state = 'processing' AND o.completed_at IS NOT NULL THEN 'pending'
                      WHEN p.state = 'failed' AND EXISTS (
                        SELECT 1 FROM spree_log_entries l WHERE l.source_type = 'Spree::Payment' AND l.source_id = p.id
                        AND (l.details LIKE '%communicating%' OR l.details LIKE '%connect%')) THEN 'no_reply'
                      ELSE p.state END AS state
          FROM spree_payments p
          {{template "joins"}}
        details: {email: email}
        abandoned: state = 'checkout'
        states:
          in_progress: [processing, checkout]
          succeeded: [pending, completed]
          failed_final: [failed, void, invalid]
          unknown: no_reply
      {{off}}finish:
      {{off}}  via: command
      {{off}}  command: [bin/rails, runner, script/reprise.rb, record-payment, "{key}"]
      {{off}}  {{template "env"}}

    # The capture of an authorised payment. One that nobody has tried to capture is no dossier.
    captures:
      effect: one capture per payment
      provider: captures
      per_reference: many
      intentions:
        query: |
          {{template "payment"}} p.state
          FROM spree_payments p
          {{template "joins"}}
          WHERE o.completed_at IS NOT NULL AND p.response_code IS NOT NULL AND p.state <> 'checkout'
        details: {email: email}
        abandoned: state = 'pending'
        states:
          in_progress: [processing, pending]
          succeeded: completed
          failed_final: [failed, void, invalid]
      {{queuesHolding "key" "globalid:Spree::Payment" "Capture"}}
      {{off}}replay:
      {{off}}  via: command
      {{off}}  command: [bin/rails, runner, script/reprise.rb, capture, "{key}"]
      {{off}}  {{template "env"}}
      {{off}}finish:
      {{off}}  via: command
      {{off}}  command: [bin/rails, runner, script/reprise.rb, record-payment, "{key}"]
      {{off}}  {{template "env"}}

    # Solidus saves a refund before it calls Stripe, and stores the refund's id afterwards.
    refunds:
      effect: one refund per row
      provider: refunds
      intentions:
        query: |
          SELECT r.id AS {{quote "key"}}, p.response_code AS parent, r.transaction_id AS external_id,
                 r.amount AS amount_decimal, o.currency, o.email, r.created_at, r.updated_at,
                 CASE WHEN r.transaction_id IS NULL THEN 'unknown' ELSE 'succeeded' END AS state,
                 CASE WHEN EXISTS (SELECT 1 FROM spree_refunds later WHERE later.payment_id = r.payment_id
                                   AND later.amount = r.amount AND later.id > r.id)
                      THEN 'staff may have entered this refund again' END AS error
          FROM spree_refunds r JOIN spree_payments p ON p.id = r.payment_id
          {{template "joins"}}
        details: {email: email}
      errors: {indeterminate: [entered this refund again]}
      {{off}}replay:
      {{off}}  via: command
      {{off}}  command: [bin/rails, runner, script/reprise.rb, refund, "{key}"]
      {{off}}  {{template "env"}}
      {{off}}finish:
      {{off}}  via: command
      {{off}}  command: [bin/rails, runner, script/reprise.rb, record-refund, "{key}", "{external_id}"]
      {{off}}  {{template "env"}}
files:
  - name: reprise.rb
    purpose: >-
      finish and replay need this script, as script/reprise.rb. Keep this configuration in the application's folder.
    text: |
      # Run by reprise. The two "record" actions are safe to run twice, and never move money.
      action, id, stripe_id = ARGV

      case action
      when "record-payment"
        payment = Spree::Payment.find(id)
        intent = payment.payment_method.gateway.request { Stripe::PaymentIntent.retrieve(payment.response_code) }
        abort "the PaymentIntent is #{intent.status}" unless %w[succeeded requires_capture].include?(intent.status)
        payment.with_lock do
          # The state machine has no way out of "failed".
          payment.update!(state: "processing") if payment.failed?
          if intent.status == "succeeded"
            payment.complete! unless payment.completed?
          else
            payment.pend! unless payment.pending?
          end
        end
        order = payment.order.reload
        # Completing the order would charge that one too.
        abort "the order has another payment that waits" if !order.completed? && order.payments.checkout.any?
        order.next! if order.payment?
        order.complete! unless order.completed?
        order.recalculate
      when "record-refund"
        refund = Spree::Refund.find(id)
        refund.update!(transaction_id: stripe_id) if refund.transaction_id.blank?
        refund.payment.order.recalculate
      when "capture"
        Spree::Payment.find(id).capture!
      when "refund"
        Spree::Refund.find(id).perform!
      else
        abort "unknown action #{action}"
      end
