<?php

namespace App;

// What both applications do with an order. The environment names the database and the provider.
final class Payments
{
    private static ?\PDO $db = null;

    // With APP_SHIPS=inline, the handler ships the order itself. That never runs if the charge throws.
    public static function handle(string $key, string $reference, int $amount, string $currency): void
    {
        self::charge($key, $reference, $amount, $currency);
        if ('inline' === getenv('APP_SHIPS')) {
            self::ship($reference);
        }
    }

    public static function ship(string $reference): void
    {
        self::sql('INSERT INTO parcels (order_ref) VALUES (?)', $reference);
    }

    // All that follows a payment which is known to exist.
    public static function complete(string $key, string $reference, string $id): void
    {
        self::record($key, 'succeeded', $id);
        self::sql('UPDATE orders SET paid = true WHERE ref = ?', $reference);
        self::ship($reference);
    }

    private static function charge(string $key, string $reference, int $amount, string $currency): void
    {
        // With no provider the handler does nothing, so that the framework alone can be timed.
        if (!getenv('PROVIDER_URL') || 'succeeded' === self::sql('SELECT status FROM idempotency_keys WHERE idempotency_key = ?', $key)->fetchColumn()) {
            return;
        }
        self::record($key, 'in_progress');
        try {
            $id = self::callProvider($key, ['amount' => $amount, 'currency' => strtolower($currency), 'confirm' => 'true', 'metadata' => ['order' => $reference]]);
        } catch (\RuntimeException $e) {
            self::record($key, 'unknown');
            throw $e;
        }
        self::$db->beginTransaction();
        self::record($key, 'succeeded', $id);
        self::sql('UPDATE orders SET paid = true WHERE ref = ?', $reference);
        self::$db->commit();
    }

    /** @return list<array{string, string, int, string}> the arguments of charge for each unpaid order */
    public static function unpaid(): array
    {
        return self::sql('SELECT idempotency_key, order_ref, amount_cents, currency FROM idempotency_keys JOIN orders ON ref = order_ref
            WHERE NOT paid ORDER BY order_ref')->fetchAll(\PDO::FETCH_NUM);
    }

    private static function callProvider(string $key, array $form): string
    {
        $body = @file_get_contents(getenv('PROVIDER_URL').'/v1/payment_intents', false, stream_context_create(['http' => [
            'method' => 'POST',
            'header' => ['Authorization: Bearer '.getenv('PROVIDER_KEY'), "Idempotency-Key: $key", 'Content-Type: application/x-www-form-urlencoded'],
            'content' => http_build_query($form),
            'ignore_errors' => true,
        ]]));
        $reply = json_decode((string) $body, true);
        if ('succeeded' !== ($reply['status'] ?? null)) {
            throw new \RuntimeException($body ? 'The provider answered '.($reply['error']['type'] ?? $reply['status'] ?? 'nonsense') : 'No reply from the provider');
        }

        return $reply['id'];
    }

    private static function record(string $key, string $status, ?string $id = null): void
    {
        self::sql('UPDATE idempotency_keys SET status = ?, psp_id = ?, updated_at = ? WHERE idempotency_key = ?', $status, $id, gmdate('Y-m-d H:i:s'), $key);
    }

    private static function sql(string $statement, ?string ...$values): \PDOStatement
    {
        $address = 'mysql' === getenv('DB_DRIVER') ? 'unix_socket' : 'host';
        self::$db ??= new \PDO(sprintf('%s:%s=%s;dbname=%s', getenv('DB_DRIVER'), $address, getenv('DB_SOCKET'), getenv('DB_NAME')), getenv('DB_USER'));
        $prepared = self::$db->prepare($statement);
        $prepared->execute($values);

        return $prepared;
    }
}
