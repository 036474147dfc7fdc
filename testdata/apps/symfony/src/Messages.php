<?php

namespace App\Message;

use App\Payments;
use Symfony\Component\Console\Command\Command;
use Symfony\Component\Console\Input\InputArgument;
use Symfony\Component\Console\Input\InputInterface;
use Symfony\Component\Console\Output\OutputInterface;
use Symfony\Component\Messenger\MessageBusInterface;

final class Order
{
    public function __construct(public string $ref)
    {
    }
}

final class ChargeOrder
{
    // $billed is the same object as $order, so PHP serializes it as a reference that a hand-back must renumber.
    public function __construct(private string $idempotencyKey, public Order $order, public int $amount, public string $currency, public Order $billed)
    {
    }

    public function getIdempotencyKey(): string
    {
        return $this->idempotencyKey;
    }
}

final class ChargeOrderHandler
{
    public function __invoke(ChargeOrder $message): void
    {
        Payments::handle($message->getIdempotencyKey(), $message->billed->ref, $message->amount, $message->currency);
    }
}

final class DispatchCommand extends Command
{
    public function __construct(private MessageBusInterface $bus)
    {
        parent::__construct('app:dispatch');
    }

    protected function execute(InputInterface $input, OutputInterface $output): int
    {
        foreach (Payments::unpaid() as [$key, $reference, $amount, $currency]) {
            $order = new Order($reference);
            $this->bus->dispatch(new ChargeOrder($key, $order, $amount, $currency, $order));
        }

        return self::SUCCESS;
    }
}

final class CompleteCommand extends Command
{
    protected function configure(): void
    {
        $this->setName('app:complete')->addArgument('values', InputArgument::IS_ARRAY);
    }

    protected function execute(InputInterface $input, OutputInterface $output): int
    {
        Payments::complete(...$input->getArgument('values'));

        return self::SUCCESS;
    }
}
