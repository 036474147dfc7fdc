title: Medusa 2
provider: stripe
tables:
  payment: [id, amount, currency_code, provider_id, data, captured_at, canceled_at, payment_collection_id,
            payment_session_id]
  capture: [id, amount, raw_amount, payment_id]
  refund: [id, amount, raw_amount, payment_id]
  order: [id, status, email, canceled_at]
  order_payment_collection: [order_id, payment_collection_id]
  order_transaction: [order_id, amount, reference, reference_id]
  currency: [code, decimal_digits]
config: |
  {{- define "call" -}}
  {{off}}  via: http
      {{off}}  url: ${MEDUSA_URL}/admin/reprise/{{.}}
      {{off}}  headers: {Authorization: "Basic ${MEDUSA_API_KEY}"}
      {{off}}  body: {key: "{key}", payment_id: "{payment_id}"}
  {{- end -}}
  {{- define "payments" -}}
  payment p
          JOIN order_payment_collection link USING (payment_collection_id)
          JOIN "order" o ON o.id = link.order_id
          LEFT JOIN currency ON currency.code = p.currency_code
  {{- end -}}
  {{- define "ours" -}}
  p.provider_id LIKE 'pp\_stripe%' AND p.deleted_at IS NULL AND link.deleted_at IS NULL
  {{- end -}}
  {{- $trigger := has "reprise_deleted_call" "source" -}}
  providers:
    stripe-captures:
      {{template "stripe"}}
      action: capture
      reference: metadata.session_id
    stripe-refunds:
      {{template "stripe"}}
      object: refund
    stripe-cancellations:
      {{template "stripe"}}
      action: cancel
      reference: metadata.session_id

  {{if not $trigger -}}
  # THE TRIGGER IS NOT INSTALLED. Medusa deletes the row of a capture or a refund that fails, so these flows
  # cannot list it. Install trigger.sql (see the end of this file), then run init again.
  {{end -}}
  flows:
    captures:
      effect: one capture per payment
      provider: stripe-captures
      intentions:
        # A capture is done once the order has its transaction.
        query: |
          SELECT p.id AS key, p.id AS payment_id, o.id AS correlation_id, o.email,
                 p.payment_session_id AS reference,
                 p.data->>'id' AS external_id, upper(p.currency_code) AS currency,
                 round(p.amount, coalesce(currency.decimal_digits, 2)) AS amount_decimal,
                 coalesce(tries.first, p.created_at) AS created_at, coalesce(tries.last, p.created_at) AS updated_at,
                 tries.first IS NULL AS never_tried,
                 CASE WHEN tries.partial THEN 'a part was asked for, and Stripe would take the whole' END AS error,
                 CASE WHEN EXISTS (SELECT FROM capture c JOIN order_transaction t ON t.reference_id = c.id
                                   WHERE c.payment_id = p.id AND t.deleted_at IS NULL) THEN 'succeeded'
                      WHEN o.status = 'canceled' OR p.canceled_at IS NOT NULL THEN 'failed_final'
                      WHEN tries.running THEN 'in_progress'
                      ELSE 'unknown' END AS state
          FROM {{template "payments"}}
          CROSS JOIN LATERAL (
            SELECT min(created_at) AS first, max(ended_at) AS last, bool_or(running) AS running,
                   bool_or(round(amount, 2) < round(p.amount, 2)) AS partial
            FROM (
              SELECT amount, created_at, created_at AS ended_at, true AS running
              FROM capture WHERE payment_id = p.id AND deleted_at IS NULL
  {{- if $trigger}}
              UNION ALL
              SELECT amount, created_at, deleted_at, false
              FROM reprise_deleted_call WHERE payment_id = p.id AND source = 'capture'
  {{- end}}
            ) try
          ) tries
          WHERE {{template "ours"}}
        details: {email: email}
        # An authorisation that nobody has tried to capture is no dossier.
        abandoned: never_tried
      errors: {indeterminate: ["^a part was asked for"]}
      {{off}}finish:
      {{template "call" "record-capture"}}
      {{off}}replay:
      {{template "call" "capture"}}

    refunds:
      effect: one refund per request
      provider: stripe-refunds
      intentions:
        # Failed tries of one amount on one payment are one intention, until a refund of that amount is recorded.
        # The transaction of a refund names the refund, or the payment if the order was cancelled.
        query: |
          WITH try AS NOT MATERIALIZED (
            SELECT id, payment_id, amount, created_at AS first, created_at AS last, created_at AS recorded_at
            FROM refund WHERE deleted_at IS NULL
  {{- if $trigger}}
            UNION ALL
            SELECT min(id), payment_id, amount, min(created_at), max(deleted_at), NULL
            FROM reprise_deleted_call d WHERE source = 'refund'
            GROUP BY payment_id, amount,
              (SELECT count(*) FROM refund r
               WHERE r.payment_id = d.payment_id AND r.amount = d.amount AND r.created_at < d.created_at)
  {{- end}}
          ), request AS NOT MATERIALIZED (
            SELECT id, payment_id, amount, min(first) AS first, max(last) AS last, max(recorded_at) AS recorded_at,
                   (SELECT greatest(t.created_at, max(try.recorded_at)) FROM order_transaction t
                    WHERE t.reference = 'refund' AND t.deleted_at IS NULL AND max(try.recorded_at) IS NOT NULL
                      AND (t.reference_id = try.id OR t.reference_id = try.payment_id AND t.amount = -try.amount)
                    ORDER BY t.created_at LIMIT 1) AS booked_at
            FROM try GROUP BY id, payment_id, amount
          )
          SELECT r.id AS key, p.id AS payment_id, o.id AS correlation_id, o.email,
                 p.data->>'id' AS parent,
                 upper(p.currency_code) AS currency,
                 round(r.amount, coalesce(currency.decimal_digits, 2)) AS amount_decimal,
                 r.first AS created_at, greatest(r.last, r.booked_at) AS updated_at,
                 CASE WHEN r.booked_at IS NULL AND EXISTS (
                        SELECT FROM request other WHERE other.payment_id = r.payment_id AND other.id <> r.id
                          AND coalesce(other.booked_at, 'infinity') > r.first)
                      THEN 'another refund of this payment may have been meant to replace it' END AS error,
                 CASE WHEN r.booked_at IS NOT NULL THEN 'succeeded'
                      WHEN r.recorded_at IS NOT NULL THEN 'in_progress'
                      ELSE 'unknown' END AS state
          FROM {{template "payments"}}
          JOIN request r ON r.payment_id = p.id
          WHERE {{template "ours"}}
        details: {email: email}
      errors: {indeterminate: ["^another refund of this payment"]}
      {{off}}finish:
      {{template "call" "record-refund"}}
      {{off}}replay:
      {{template "call" "refund"}}

    cancellations:
      effect: a cancelled order releases its authorisation
      provider: stripe-cancellations
      intentions:
        # Medusa cancels the order even if Stripe fails. The payment then has no canceled_at.
        query: |
          SELECT p.id AS key, p.id AS payment_id, o.id AS correlation_id, o.email,
                 p.payment_session_id AS reference,
                 p.data->>'id' AS external_id, upper(p.currency_code) AS currency,
                 round(p.amount, coalesce(currency.decimal_digits, 2)) AS amount_decimal,
                 o.canceled_at AS created_at, o.canceled_at AS updated_at,
                 CASE WHEN p.canceled_at IS NULL THEN 'unknown' ELSE 'succeeded' END AS state
          FROM {{template "payments"}}
          WHERE {{template "ours"}}
            AND o.canceled_at IS NOT NULL
            AND NOT EXISTS (SELECT FROM capture WHERE payment_id = p.id AND deleted_at IS NULL)
        details: {email: email}
      {{off}}finish:
      {{template "call" "record-cancellation"}}
      {{off}}replay:
      {{template "call" "cancel"}}
files:
  - name: trigger.sql
    purpose: >-
      Run this in Medusa's database BEFORE an outage, as the role that Medusa uses. It keeps the captures and refunds
      that Medusa deletes when Stripe fails.
    text: |
      -- Medusa deletes the row of a capture or a refund when its call to Stripe fails. This keeps a copy for reprise.
      CREATE TABLE IF NOT EXISTS reprise_deleted_call (
        id text NOT NULL,
        source text NOT NULL,
        payment_id text NOT NULL,
        amount numeric NOT NULL,
        original jsonb NOT NULL,
        created_at timestamptz NOT NULL,
        deleted_at timestamptz NOT NULL DEFAULT clock_timestamp()
      );
      CREATE INDEX IF NOT EXISTS reprise_deleted_call_payment ON reprise_deleted_call (payment_id);

      CREATE OR REPLACE FUNCTION reprise_keep_deleted_call() RETURNS trigger
      LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
      BEGIN
        INSERT INTO reprise_deleted_call (id, source, payment_id, amount, original, created_at)
        VALUES (OLD.id, TG_TABLE_NAME, OLD.payment_id, OLD.amount, to_jsonb(OLD), OLD.created_at);
        RETURN NULL;
      END $$;

      CREATE OR REPLACE TRIGGER reprise_keep AFTER DELETE ON capture
        FOR EACH ROW EXECUTE FUNCTION reprise_keep_deleted_call();
      CREATE OR REPLACE TRIGGER reprise_keep AFTER DELETE ON refund
        FOR EACH ROW EXECUTE FUNCTION reprise_keep_deleted_call();
  - name: route.ts
    purpose: >-
      For finish and replay, save this in the Medusa project as src/api/admin/reprise/[step]/route.ts, and deploy it.
      It can be added after an outage. MEDUSA_URL is the server's address, and MEDUSA_API_KEY one of its secret keys.
    text: |
      // What reprise calls. Each "record" step only writes down what Stripe has done, and is safe to run twice.
      // Written for Medusa 2.21. It uses two undocumented methods of the payment module: check them after an upgrade.
      import type { MedusaRequest, MedusaResponse } from "@medusajs/framework/http"
      import { ContainerRegistrationKeys, MathBN, MedusaError, Modules, PaymentEvents } from "@medusajs/framework/utils"
      import { capturePaymentWorkflow, createOrderCreditLinesWorkflow } from "@medusajs/medusa/core-flows"

      type Request = MedusaRequest<{ key: string; payment_id: string }>

      const steps = new Map<string, (req: Request) => Promise<unknown>>([
        ["capture", (req) => capture(req, { is_captured: false })],
        ["record-capture", (req) => capture(req, { is_captured: true })],
        ["refund", refund],
        ["record-refund", recordRefund],
        ["cancel", (req) => payments(req).cancelPayment(req.body.payment_id)],
        ["record-cancellation", (req) => payments(req).updatePayment({ id: req.body.payment_id, canceled_at: new Date() })],
      ])

      export async function POST(req: Request, res: MedusaResponse) {
        const step = steps.get(req.params.step)
        if (!step || typeof req.body.key !== "string" || typeof req.body.payment_id !== "string") {
          throw new MedusaError(MedusaError.Types.INVALID_DATA, "A known step, a key and a payment_id are needed")
        }
        await step(req)
        res.json({})
      }

      const payments = (req: Request): any => req.scope.resolve(Modules.PAYMENT)

      async function read(req: Request, entity: string, id: string, fields: string[]): Promise<any> {
        const query = req.scope.resolve(ContainerRegistrationKeys.QUERY)
        const { data } = await query.graph({ entity, fields, filters: { id } }, { throwIfKeyNotFound: true })
        return data[0]
      }

      const readPayment = (req: Request) => read(req, "payment", req.body.payment_id, [
        "*", "captures.id", "payment_collection.order.id", "payment_collection.order.transactions.*",
      ])

      // With is_captured, Medusa does not call Stripe.
      async function capture(req: Request, options: { is_captured: boolean }) {
        const payment = await readPayment(req)
        const booked = payment.payment_collection.order.transactions.map((t) => t.reference_id)
        // The row of a call that was killed would make Medusa refuse a new capture.
        const killed = payment.captures.map((c) => c.id).filter((id) => !booked.includes(id))
        if (!payment.captured_at && killed.length > 0) {
          await payments(req).deleteCaptures(killed)
        }
        const input = { payment_id: payment.id, ...options }
        await capturePaymentWorkflow(req.scope).run({ input })
      }

      // The refund's row, or the trigger's copy of it.
      async function readRefund(req: Request): Promise<{ row: any; deleted: boolean }> {
        const sql = req.scope.resolve(ContainerRegistrationKeys.PG_CONNECTION)
        const where = { id: req.body.key, payment_id: req.body.payment_id }
        const live = await sql("refund").where(where).first()
        const row = live ?? (await sql("reprise_deleted_call").where({ ...where, source: "refund" }).first())?.original
        if (!row) {
          throw new MedusaError(MedusaError.Types.NOT_FOUND, "This payment has no such refund")
        }
        return { row, deleted: !live }
      }

      // Medusa's own endpoint would make a new refund with a new key. This sends the first one again.
      async function refund(req: Request) {
        const { row } = await readRefund(req)
        await payments(req).refundPaymentFromProvider_(await readPayment(req), row)
        await recordRefund(req)
      }

      async function recordRefund(req: Request) {
        const { row, deleted } = await readRefund(req)
        const { id, payment_id, created_by, note, refund_reason_id, metadata } = row
        const amount = row.raw_amount.value
        if (deleted) {
          await payments(req).createRefunds({ id, payment_id, amount, created_by, note, refund_reason_id, metadata })
        }
        const payment = await readPayment(req)
        const { order, id: collectionId } = payment.payment_collection
        const collection = await read(req, "payment_collection", collectionId, ["payments.refunds.*"])
        const refunded = collection.payments.flatMap((p) => p.refunds).map((r) => r.amount)
        await payments(req).updatePaymentCollections(collectionId, { refunded_amount: MathBN.sum(...refunded) })

        // Cancelling an order books its refund under the payment's id, even when Stripe has failed.
        const booksIt = (t) =>
          t.reference_id === id || (t.reference_id === payment_id && MathBN.eq(t.amount, MathBN.mult(amount, -1)))
        if (!order.transactions.some(booksIt)) {
          await req.scope.resolve(Modules.ORDER).addOrderTransactions({
            order_id: order.id, amount: MathBN.mult(amount, -1), currency_code: payment.currency_code,
            reference: "refund", reference_id: id,
          })
        }
        await credit(req, order.id, id, amount)
        await req.scope.resolve(Modules.EVENT_BUS).emit({ name: PaymentEvents.REFUNDED, data: { id: payment_id } })
      }

      // Without a credit line, the customer would seem to owe what was refunded.
      async function credit(req: Request, orderId: string, refundId: string, refunded: string) {
        const order = await read(req, "order", orderId, ["summary", "total", "credit_lines.*"])
        const amount = MathBN.min(refunded, order.summary.pending_difference)
        if (MathBN.gt(amount, 0) && !order.credit_lines.some((line) => line.reference_id === refundId)) {
          const line = { amount: amount.toNumber(), reference: "refund", reference_id: refundId }
          await createOrderCreditLinesWorkflow(req.scope).run({ input: { id: orderId, credit_lines: [line] } })
        }
      }
