<?php
// A shop that takes payments and applies events through reprise_kit. See examples/README.md.
declare(strict_types=1);

require __DIR__ . '/payments.php';
require __DIR__ . '/stripe.php';
require __DIR__ . '/events.php';

/** Runs a statement and returns its first row. */
function row(PDO $db, string $sql, array $arguments): ?array
{
    $statement = $db->prepare($sql);
    $statement->execute($arguments);
    return $statement->fetch(PDO::FETCH_ASSOC) ?: null;
}

function reply(int $status, array $body, string $type = 'application/json'): void
{
    header("Content-Type: $type", true, $status);
    echo json_encode($body), "\n";
}

function problem(int $status, string $title): void
{
    reply($status, ['title' => $title], 'application/problem+json');
}

// A customer who closes the page must not stop the result from being recorded.
ignore_user_abort(true);
$route = $_SERVER['REQUEST_METHOD'] . ' ' . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
try {
    $db = new PDO((string) getenv('DATABASE_DSN'));
    match (1) {
        preg_match('#^GET /orders/([^/]+)/pay$#', $route, $found) => form(rawurldecode($found[1])),
        preg_match('#^POST /payments$#', $route) => pay($db),
        preg_match('#^GET /payments/([^/]+)$#', $route, $found) => show($db, rawurldecode($found[1])),
        preg_match('#^POST /events$#', $route) => event($db),
        default => problem(404, 'There is no such page.'),
    };
} catch (Throwable $error) {
    // An open transaction is rolled back when the request ends.
    error_log($error->getMessage());
    problem(500, 'Something failed. Send the same request again.');
}
