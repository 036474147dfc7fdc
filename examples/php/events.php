<?php
declare(strict_types=1);

/** Applies what the relay delivers, which may come twice, and from the carrier in any order. */
function event(PDO $db): void
{
    $body = file_get_contents('php://input');
    $id = $_SERVER['HTTP_WEBHOOK_ID'] ?? '';
    if (!signed($id, $body)) {
        problem(401, 'The signature is wrong or too old.');
        return;
    }
    $event = json_decode($body, true);
    if (!isset($event['order'], $event['status'], $event['step'])) {
        problem(422, "This is not an order's event.");
        return;
    }

    // The inbox's row and the effect commit together, or not at all.
    $db->beginTransaction();
    if (row($db, "SELECT * FROM reprise_kit.inbox('shop', ?)", [$id])['first_delivery']) {
        if ($event['status'] === 'paid') {
            row($db, 'UPDATE stock SET quantity = quantity - 1 WHERE sku = (SELECT sku FROM orders WHERE ref = ?)', [$event['order']]);
        }
        if (row($db, 'SELECT * FROM reprise_kit.advance(?, ?, ?)', [$event['order'], $event['step'], $event['status']])['applied']) {
            row($db, 'UPDATE orders SET status = ? WHERE ref = ?', [$event['status'], $event['order']]);
        }
    }
    $db->commit();
    http_response_code(204);
}

/** Checks a Standard Webhooks signature. */
function signed(string $id, string $body): bool
{
    $timestamp = (int) ($_SERVER['HTTP_WEBHOOK_TIMESTAMP'] ?? 0);
    $secret = base64_decode(preg_replace('/^whsec_/', '', (string) getenv('EVENTS_SECRET')));
    $expected = 'v1,' . base64_encode(hash_hmac('sha256', "$id.$timestamp.$body", $secret, true));
    $matches = array_filter(explode(' ', $_SERVER['HTTP_WEBHOOK_SIGNATURE'] ?? ''), fn ($given) => hash_equals($expected, $given));
    return $secret !== '' && $matches !== [] && abs(time() - $timestamp) <= 300;
}
