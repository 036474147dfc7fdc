title: Laravel Cashier
provider: stripe
no_intentions: true
tables:
  subscriptions: [stripe_id, stripe_status, stripe_price]
  subscription_items: [subscription_id, stripe_id, stripe_price]
  failed_jobs: [uuid, connection, payload, failed_at]
questions:
  object:
    title: What does the job make at Stripe?
    help: charge() makes a payment_intent. invoiceFor() and invoice() make an invoice, whose payment has no metadata.
    options: [payment_intent, invoice]
  reference:
    title: Where does it carry the job's reference?
    help: The metadata that the job passes to Cashier, as metadata.KEY. Cashier adds none by itself.
    example: metadata.order
    pattern: ^metadata\..+$
    wanted: metadata.KEY
config: |
  {{timezone "failed_jobs.failed_at"}}

  providers:
    stripe:
      {{template "stripe"}}
      {{ask "object" "object"}}
      {{ask "reference" "reference"}}

  flows:
    # Cashier keeps no record of a payment that it tries, so dossiers come from the failed jobs alone.
    payments:
      effect: one payment per key
      provider: stripe
      {{queues}}
      {{- if eq (answer "object") "invoice"}}
      # A failed invoiceFor() can leave its item on the customer's tab, and a retry then bills that item twice.
      # Switch this on only if the job first deletes the items that it left.
      # replay: {via: command, command: [php, artisan, "queue:retry", "{uuid}"], env: [HOME, APP_*, DB_*, REDIS_*]}
      {{- else}}
      {{off}}replay: {via: command, command: [php, artisan, "queue:retry", "{uuid}"], env: [HOME, APP_*, DB_*, REDIS_*]}
      {{- end}}
      {{off}}finish:
      {{off}}  via: command
      {{off}}  command: [php, artisan, "reprise:finish", "{reference}", "{external_id}"]
      {{off}}  env: [HOME, APP_*, DB_*, REDIS_*]
files:
  - name: console.php
    purpose: >-
      Before an outage, make each job pass its reference as metadata. finish needs a command of yours. This file shows
      both. Keep this configuration in the application's folder.
    text: |
      <?php
      // In the job, before any outage. Without this metadata, no payment can be found by its reference.
      //   $user->charge($cents, $method, ['metadata' => ['order' => $order->id]]);
      //   $user->invoiceFor($label, $cents, [], ['metadata' => ['order' => $order->id]]);

      // In routes/console.php.
      Illuminate\Support\Facades\Artisan::command('reprise:finish {reference} {stripeId}', function () {
          // Do here what the job does after the payment, then return 0. It must be safe to run twice, and never charge.
          $this->error('reprise:finish is not written yet.');

          return 1;
      });
