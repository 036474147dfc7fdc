<?php

namespace App\Jobs;

use App\Payments;
use Illuminate\Bus\Batchable;
use Illuminate\Bus\Queueable;
use Illuminate\Contracts\Queue\ShouldBeEncrypted;
use Illuminate\Contracts\Queue\ShouldQueue;
use Illuminate\Database\Eloquent\Model;
use Illuminate\Queue\InteractsWithQueue;
use Illuminate\Queue\SerializesModels;

final class Order extends Model
{
    public $incrementing = false;
    protected $primaryKey = 'ref';
    protected $keyType = 'string';
}

class ChargeOrder implements ShouldQueue
{
    use Batchable;
    use InteractsWithQueue;
    use Queueable;
    use SerializesModels;

    public function __construct(protected string $idempotencyKey, public Order $order, public int $amount, public string $currency)
    {
    }

    public function handle(): void
    {
        Payments::handle($this->idempotencyKey, $this->order->ref, $this->amount, $this->currency);
    }
}

final class ChargeOrderEncrypted extends ChargeOrder implements ShouldBeEncrypted
{
}

// The next job of a chain, and also what a batch calls when it is done.
final class ShipOrder implements ShouldQueue
{
    use Queueable;

    public function __construct(public string $reference)
    {
    }

    public function __invoke(): void
    {
        Payments::ship($this->reference);
    }
}
