title: Sylius with its Stripe plugin
provider: stripe
tables:
  sylius_payment_request: [hash, method_id, payment_id, state, action, created_at, updated_at]
  sylius_payment: [id, amount, currency_code, state, details]
  sylius_payment_method: [id, gateway_config_id]
  sylius_gateway_config: [id, factory_name]
facts:
  checkout: SELECT factory_name FROM sylius_gateway_config WHERE factory_name = 'stripe_checkout'
  elements: SELECT factory_name FROM sylius_gateway_config WHERE factory_name = 'stripe_web_elements'
config: |
  {{- define "requests" -}}
  FROM sylius_payment_request r
          JOIN sylius_payment p ON p.id = r.payment_id
          JOIN sylius_payment_method m ON m.id = r.method_id
          JOIN sylius_gateway_config g ON g.id = m.gateway_config_id
  {{- end -}}
  {{- define "queue" -}}
  - type: symfony
          timezone: UTC
          failed: [payment_request_failed]
          transports: {payment_request: payment_request}
          fields: {key: hash}
  {{- end -}}
  {{- define "payments" -}}
  effect: one payment per payment request
      provider: {{.}}
      sweep_every: 6h
      intentions:
        # A payment has a request for each visit to Stripe. Its details name the request that paid it.
        query: |
          SELECT r.hash AS {{quote "key"}}, p.amount AS amount_minor, p.currency_code AS currency, r.created_at, r.updated_at,
                 CASE WHEN p.state IN ('completed', 'refunded') AND r.hash =
                        {{if mysql}}UNHEX(REPLACE(JSON_UNQUOTE(JSON_EXTRACT(p.details, '$.metadata.token_hash')), '-', ''))
                        {{- else}}CAST(jsonb_extract_path_text(CAST(p.details AS jsonb), 'metadata', 'token_hash') AS uuid)
                        {{- end}}
                      THEN 'succeeded'
                      WHEN r.state IN ('failed', 'cancelled') OR p.state NOT IN ('new', 'processing') THEN 'failed_final'
                      ELSE 'in_progress' END AS state,
                 EXISTS (SELECT 1 FROM sylius_payment_request n WHERE n.payment_id = p.id AND n.action = 'notify'
                         AND n.state IN ('new', 'processing')) AS webhook_waits
          {{template "requests"}}
          WHERE r.action = 'capture' AND g.factory_name = 'stripe_{{.}}'
        # With no failed message and no unhandled webhook, the customer has probably left. A sweep checks that.
        abandoned: NOT webhook_waits
      {{off}}replay: {via: queue}
      {{off}}finish:
      {{off}}  via: command
      {{off}}  command: [bin/console, "app:reprise:finish", "{key}", "{external_id}"]
      {{off}}  env: [HOME, APP_*, DATABASE_URL, SYLIUS_*]
      queues:
        {{template "queue"}}
  {{- end -}}
  {{- $checkout := or (fact "checkout") (not (fact "elements")) -}}
  {{timezone "sylius_payment_request.created_at"}}

  providers:
  {{- if $checkout}}
    checkout:
      {{template "stripe"}}
      object: checkout_session
      reference: metadata.token_hash
  {{- end}}
  {{- if fact "elements"}}
    web_elements:
      {{template "stripe"}}
      reference: metadata.token_hash
  {{- end}}
    refunds:
      {{template "stripe"}}
      object: refund
      reference: metadata.refund_token_hash

  flows:
  {{- if $checkout}}
    checkout:
      {{template "payments" "checkout"}}
          messages:
            - FluxSE\SyliusStripePlugin\Command\Checkout\CapturePaymentRequest
            - FluxSE\SyliusStripePlugin\Command\Checkout\CaptureEndPaymentRequest
  {{end}}
  {{- if fact "elements"}}
    web_elements:
      {{template "payments" "web_elements"}}
          messages:
            - FluxSE\SyliusStripePlugin\Command\WebElements\CapturePaymentRequest
            - FluxSE\SyliusStripePlugin\Command\WebElements\CaptureEndPaymentRequest
  {{end}}
    refunds:
      effect: one refund per payment request
      provider: refunds
      intentions:
        query: |
          SELECT r.hash AS {{quote "key"}}, r.hash, p.amount AS amount_minor, p.currency_code AS currency,
                 r.created_at, r.updated_at, r.state
          {{template "requests"}}
          WHERE r.action = 'refund' AND g.factory_name IN ('stripe_checkout', 'stripe_web_elements')
        states: {in_progress: [new, processing], succeeded: completed, failed_final: [failed, cancelled]}
        {{off}}lock: SELECT 1 FROM sylius_payment_request WHERE hash = @hash FOR UPDATE
        {{off}}writes:
        {{off}}  succeeded: ["UPDATE sylius_payment_request SET state = 'completed' WHERE hash = @hash"]
      {{off}}replay: {via: queue}
      # Sylius marks the payment as refunded before it sends the message, so nothing else is left to do.
      finish: none
      queues:
        {{template "queue"}}
          messages:
            - FluxSE\SyliusStripePlugin\Command\Checkout\RefundPaymentRequest
            - FluxSE\SyliusStripePlugin\Command\WebElements\RefundPaymentRequest
files:
  - name: RepriseFinishCommand.php
    purpose: >-
      finish needs this command, as src/Command/RepriseFinishCommand.php. Keep this configuration in the application's
      folder.
    text: |
      <?php

      declare(strict_types=1);

      namespace App\Command;

      use Doctrine\ORM\EntityManagerInterface;
      use Symfony\Component\Console\Attribute\AsCommand;
      use Symfony\Component\Console\Command\Command;
      use Symfony\Component\Console\Input\InputArgument;
      use Symfony\Component\Console\Input\InputInterface;
      use Symfony\Component\Console\Output\OutputInterface;
      use Symfony\Component\DependencyInjection\Attribute\Autowire;

      /** Reads a paid object from Stripe and runs the state machine. It is safe to run twice, and never moves money. */
      #[AsCommand('app:reprise:finish')]
      final class RepriseFinishCommand extends Command
      {
          public function __construct(
              private EntityManagerInterface $entities,
              #[Autowire(service: 'sylius.repository.payment_request')] private object $requests,
              #[Autowire(service: 'flux_se.sylius_stripe.manager.checkout.retrieve')] private object $sessions,
              #[Autowire(service: 'flux_se.sylius_stripe.manager.web_elements.retrieve')] private object $intents,
              #[Autowire(service: 'flux_se.sylius_stripe.processor.payment_transition.checkout')]
              private object $sessionTransitions,
              #[Autowire(service: 'flux_se.sylius_stripe.processor.payment_transition.web_elements')]
              private object $intentTransitions,
          ) {
              parent::__construct();
          }

          protected function configure(): void
          {
              $this->addArgument('hash', InputArgument::REQUIRED)->addArgument('stripe-id', InputArgument::REQUIRED);
          }

          protected function execute(InputInterface $input, OutputInterface $output): int
          {
              $request = $this->requests->find($input->getArgument('hash'));
              $id = $input->getArgument('stripe-id');
              $isSession = str_starts_with($id, 'cs_');

              $object = ($isSession ? $this->sessions : $this->intents)->retrieve($request, $id);
              $request->getPayment()->setDetails($object->toArray());
              ($isSession ? $this->sessionTransitions : $this->intentTransitions)->process($request);
              $request->setState('completed');
              $this->entities->flush();

              return Command::SUCCESS;
          }
      }
