<?php

// An application with no framework: JSON messages on RabbitMQ, and a worker that rejects what fails.

require __DIR__.'/../payments.php';

use App\Payments;

$url = parse_url(getenv('AMQP_URL'));
$connection = new AMQPConnection(['host' => $url['host'], 'port' => $url['port'], 'login' => $url['user'], 'password' => $url['pass']]);
$connection->connect();
$channel = new AMQPChannel($connection);

if ('dispatch' === $argv[1]) {
    $exchange = new AMQPExchange($channel);
    foreach (Payments::unpaid() as [$key, $reference, $amount, $currency]) {
        $body = json_encode(['order' => $reference, 'amount' => $amount, 'currency' => $currency]);
        $exchange->publish($body, getenv('AMQP_QUEUE'), AMQP_NOPARAM, ['type' => 'charge', 'message_id' => $key, 'delivery_mode' => 2]);
    }
    exit;
}

$queue = new AMQPQueue($channel);
$queue->setName(getenv('AMQP_QUEUE'));
for ($end = time() + (int) $argv[2]; time() < $end;) {
    if (!$message = $queue->get()) {
        usleep(20_000);
        continue;
    }
    $order = json_decode($message->getBody());
    try {
        Payments::handle($message->getMessageId(), $order->order, $order->amount, $order->currency);
        $queue->ack($message->getDeliveryTag());
    } catch (RuntimeException) {
        $queue->reject($message->getDeliveryTag());
    }
}
