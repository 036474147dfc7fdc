<?php
declare(strict_types=1);

/**
 * Says failed_retryable or failed_final only when the provider has said that it took nothing.
 * Every other failure is unknown.
 *
 * @return array{string, ?string, ?string} a state of the kit, the payment's id, and the cause of a failure
 */
function charge(string $key, string $order, int $amount): array
{
    $stream = @fopen(getenv('STRIPE_URL') . '/v1/payment_intents', 'r', false, stream_context_create(['http' => [
        'method' => 'POST',
        'header' => [
            'Authorization: Bearer ' . getenv('STRIPE_API_KEY'),
            'Content-Type: application/x-www-form-urlencoded',
            "Idempotency-Key: $key",
        ],
        'content' => http_build_query([
            'amount' => $amount, 'currency' => 'eur', 'metadata' => ['order' => $order],
            'confirm' => 'true', 'payment_method' => 'pm_card_visa', 'payment_method_types' => ['card'],
        ]),
        'timeout' => (int) getenv('STRIPE_TIMEOUT_SECONDS') ?: 30,
        'follow_location' => false,
        'ignore_errors' => true,
    ]]));
    if ($stream === false) {
        return ['unknown', null, 'no answer'];
    }
    $status = (int) substr(stream_get_meta_data($stream)['wrapper_data'][0] ?? '', 9, 3);
    $answer = json_decode((string) stream_get_contents($stream), true);
    $cause = trim("$status " . ($answer['error']['type'] ?? ''));
    return match (true) {
        ($answer['status'] ?? null) === 'succeeded' => ['succeeded', $answer['id'], null],
        $status === 402 => ['failed_final', null, $cause],
        $status === 429 => ['failed_retryable', null, $cause],
        default => ['unknown', $answer['id'] ?? null, $cause],
    };
}
