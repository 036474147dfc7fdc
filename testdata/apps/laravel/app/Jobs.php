<?php

namespace App\Jobs;

use App\Payments;
use Illuminate\Bus\Queueable;
use Illuminate\Contracts\Queue\ShouldBeEncrypted;
use Illuminate\Contracts\Queue\ShouldQueue;
use Illuminate\Database\Eloquent\Model;
use Illuminate\Queue\SerializesModels;

final class Order extends Model
{
    public $incrementing = false;
    protected $primaryKey = 'ref';
    protected $keyType = 'string';
}

class ChargeOrder implements ShouldQueue
{
    use Queueable;
    use SerializesModels;

    public function __construct(protected string $idempotencyKey, public Order $order, public int $amount, public string $currency)
    {
    }

    public function handle(): void
    {
        Payments::charge($this->idempotencyKey, $this->order->ref, $this->amount, $this->currency);
    }
}

final class ChargeOrderEncrypted extends ChargeOrder implements ShouldBeEncrypted
{
}
