<?php
declare(strict_types=1);

// A shop with accounts would add the customer's id, so that no one can read another's key.
const SCOPE = 'payments';

/** Issues the key before anything is sent: a double click, a reload and the back button all repeat it. */
function form(string $order): void
{
    printf('<!doctype html><title>Pay</title><form method="post" action="/payments">
<input type="hidden" name="key" value="%s"><input type="hidden" name="order" value="%s"><button>Pay</button></form>',
        bin2hex(random_bytes(16)), htmlspecialchars($order));
}

function pay(PDO $db): void
{
    $order = $_POST['order'] ?? json_decode(file_get_contents('php://input'), true)['order'] ?? '';
    $key = trim($_SERVER['HTTP_IDEMPOTENCY_KEY'] ?? $_POST['key'] ?? '', '"');
    if (!preg_match('/^[ -~]{1,255}$/D', $key)) {
        problem(400, 'Send an Idempotency-Key of up to 255 characters.');
        return;
    }
    $amount = row($db, 'SELECT amount_minor FROM orders WHERE ref = ?', [$order])['amount_minor'] ?? null;
    if ($amount === null) {
        problem(404, 'There is no such order.');
        return;
    }

    // 1. Reserve, and commit. The command is the body with which reprise can repeat this request.
    $correlationId = $_SERVER['HTTP_X_CORRELATION_ID'] ?? null;
    $reservation = row($db, "SELECT * FROM reprise_kit.reserve(:scope, :key, :fingerprint, flow => 'payments',
        reference => :order, aggregate => :order, amount_minor => :amount, currency => 'EUR', command => :command,
        correlation_id => :correlation_id, traceparent => :traceparent)", [
        'scope' => SCOPE, 'key' => $key, 'fingerprint' => "$order:$amount:EUR", 'order' => $order, 'amount' => $amount,
        'command' => json_encode(['order' => $order]), 'correlation_id' => $correlationId,
        'traceparent' => $_SERVER['HTTP_TRACEPARENT'] ?? null,
    ]);
    switch ($reservation['outcome']) {
        case 'conflict':
            problem(422, 'This key was used for another payment.');
            return;
        case 'in_progress':
            header('Location: /payments/' . rawurlencode($reservation['blocked_by'] ?? $key));
            problem(409, 'A payment for this order is still being processed.');
            return;
        case 'acquired':
            settle($db, $key, $reservation['holder'], $order, $amount, $correlationId);
    }
    show($db, $key, ['succeeded' => 201, 'processing' => 202, 'failed_final' => 402, 'failed_retryable' => 503]);
}

function settle(PDO $db, string $key, string $holder, string $order, int $amount, ?string $correlationId): void
{
    // Holding the aggregate, no other key can pay this order meanwhile. One may have done so before.
    $paid = row($db, 'SELECT paid FROM orders WHERE ref = ?', [$order])['paid'];

    // 2. Call the provider, in no transaction.
    [$state, $id, $cause] = $paid ? ['failed_final', null, 'already paid'] : charge($key, $order, $amount);

    // 3. Finish, together with what follows from the result.
    $db->beginTransaction();
    row($db, 'SELECT reprise_kit.finish(?, ?, ?, ?, object_ref => ?, external_id => ?, error => ?)',
        [SCOPE, $key, $holder, $state, $order, $id, $cause]);
    if ($state === 'succeeded') {
        row($db, 'SELECT order_paid(?, ?)', [$order, $correlationId]);
    }
    $db->commit();
}

/**
 * Answers from the stored row, so that the first request and its repeats get the same reply.
 * It is also what a client polls instead of paying again.
 */
function show(PDO $db, string $key, array $statuses = []): void
{
    $stored = row($db, 'SELECT state, reference, external_id FROM reprise_kit.intentions WHERE scope = ? AND key = ?', [SCOPE, $key]);
    if ($stored === null) {
        problem(404, 'There is no such payment.');
        return;
    }
    $state = $stored['state'];
    if ($state === 'in_progress' || $state === 'unknown') {
        $state = 'processing';
        header('Retry-After: 5');
    }
    header('Location: /payments/' . rawurlencode($key));
    reply($statuses[$state] ?? 200, ['order' => $stored['reference'], 'payment' => $stored['external_id'] ?? '', 'status' => $state]);
}
